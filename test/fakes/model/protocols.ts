import { anthropicProtocol } from "./anthropic.ts";
import { chatCompletionsProtocol } from "./chat-completions.ts";
import { googleProtocol } from "./google.ts";
import { ollamaProtocol } from "./ollama.ts";
import { responsesProtocol } from "./responses.ts";

/**
 * Each protocol follows its provider's sources, not Colloquy's adapter. Only `path` and the encoders are required.
 *
 * | Member | Meaning |
 * | --- | --- |
 * | `path` | Matches the path of a model request |
 * | `dialects` | Rule sets by name: `default`, and others with a `modelPattern` |
 * | `validateSchema(context)`, `validateRules(context)` | Call `rejectRequest` for an invalid request |
 * | `toSegments(body)` | The prompt, as `buildPrefixes` takes it |
 * | `formatRejection(rejection, context)` | The provider's error body |
 * | `contentType` | Of the stream; by default `text/event-stream` |
 * | `encodeStart(reply, context)`, `text(chunk, context)`, `encodeEnd(reply, context)`, `error(message)` | The stream |
 * | `handleDiscovery({method, path, body, options})` | The JSON response to a metadata request, or undefined |
 *
 * `context` is `{body, headers, model, options, dialect, contextTokens, prefixes, issuedReplies}`.
 */
export const fakeProtocols = [
  chatCompletionsProtocol,
  responsesProtocol,
  anthropicProtocol,
  googleProtocol,
  ollamaProtocol,
];

/** Returns the dialect named `dialectName`, or else the one whose pattern matches `model`. */
export const selectDialect = ({ dialects = { default: {} } }, model, dialectName) =>
  dialects[dialectName] ??
  Object.values(dialects).find(({ modelPattern }) => modelPattern?.test(model)) ??
  dialects.default;
