import { expect, inject } from "vitest";
import { postJson } from "./http.ts";

let fakeServerPromise: Promise<{ url: string }> | undefined;

/** The workers project shares one fake model server. A test that runs in Node starts its own. */
async function getFakeModelUrl() {
  const sharedUrl = inject("fakeSettings")?.FAKE_MODEL_URL;
  if (sharedUrl) return sharedUrl;
  fakeServerPromise ??= import("../fakes/model.ts").then((fakeModule) => fakeModule.startFakeModel());
  return (await fakeServerPromise).url;
}

/**
 * Creates a scripted model with its own URL. A request that violates its provider's rules gets that provider's error.
 * Any other consumes the first matching reply, or gets a 400 if none is left. A reply is a string, or an object with any of:
 *
 * | Field | Meaning |
 * | --- | --- |
 * | `text`, `chunks` | The reply text, as one string or as chunks. In chat completions, an object chunk is a raw delta |
 * | `calls` | Tool calls: `[{name, arguments}]` |
 * | `when`, `repeat` | Match only requests whose JSON contains this text; do not consume the reply |
 * | `holdAfter`, `cutAfter`, `errorAfter` | After that many chunks: wait for `release()`, end early, or send an error |
 * | `status`, `headers`, `body` | Send this HTTP response instead of a stream |
 * | `drop` | Close the connection without a response |
 * | `delayMs`, `chunkIntervalMs`, `closeDelayMs` | The delay before the response, between chunks, and after the last event |
 * | `finish` | `length`, `filtered`, or the provider's own finish reason |
 * | `reasoning`, `signature` | Native reasoning, and the opaque value that goes with it |
 * | `usage` | `{input, output, cached, cacheWrite}`; by default 10 input and 5 output tokens, and null reports none |
 *
 * | Option | Meaning |
 * | --- | --- |
 * | `dialect` | The name of a rule set in `test/fakes/model`. By default the model name selects it |
 * | `contextTokens` | The context window; unlimited by default |
 * | `computesUsage` | Count tokens, and report the prefix shared with earlier requests as cached |
 * | `allowsPrefixChanges` | Accept changed tools, system text or messages between a tool call and its result |
 * | `routes` | JSON responses to metadata requests, such as `{"GET /props": {}}`. These requests are not recorded |
 */
export async function createModelScript(replies = [], options = {}) {
  const fakeUrl = await getFakeModelUrl();
  const origin = `${fakeUrl}/${(await postJson(`${fakeUrl}/scripts`)).id}`;
  const sendControlCommand = (command) => postJson(`${origin}/control`, command);
  await sendControlCommand({ add: replies, options });
  return {
    baseUrl: `${origin}/v1`,
    add: (...extraReplies) => sendControlCommand({ add: extraReplies }),
    /** Returns the body of each request received so far. */
    getRequests: async () => (await sendControlCommand()).recordedRequests.map((request) => request.body),
    /** Returns each request as `{path, headers, body, aborted, rejection, usage}`. */
    getRequestDetails: async () => (await sendControlCommand()).recordedRequests,
    /** Returns the provider's error message for each request that violated a rule. */
    getRejections: async () =>
      (await sendControlCommand()).recordedRequests.flatMap((request) => request.rejection ?? []),
    /** Waits until `count` streams are paused at their `holdAfter`. */
    waitUntilHeld: (count = 1) =>
      expect.poll(async () => (await sendControlCommand()).heldCount).toBeGreaterThanOrEqual(count),
    release: () => sendControlCommand({ release: true }),
  };
}

/**
 * Makes a scripted model the Workspace's default. `member` must be the operator, since the URL is private.
 * `fields` go to the provider, such as `{config: {context_tokens: 8000, stall_seconds: 1}}` or `{provider: "anthropic"}`.
 * The fake enforces that `context_tokens`.
 */
export async function setUpScriptedModel(member, replies = [], fields = {}, scriptOptions = {}) {
  const script = await createModelScript(replies, { contextTokens: fields.config?.context_tokens, ...scriptOptions });
  const provider = { name: "Scripted", provider: "custom", default_model: "scripted", base_url: script.baseUrl };
  const { id } = await member.requestOk("POST /api/v1/ai-providers", { ...provider, ...fields });
  await member.requestOk("PUT W/default-model", { ai_provider_id: id });
  return { ...script, providerId: id };
}
