import type { ModelConfig } from "../../api/models/config.ts";
import { hashSha256 } from "../platform/crypto.ts";
import type { ProviderRequest } from "./adapter.ts";
import { discardProviderState } from "./provider-state.ts";
import type { Rejections } from "./rejections.ts";
import { formatToolChoiceInstruction, getAcceptedToolChoice, isInstructedChoice } from "./tool-choice.ts";
import type { ModelMessage, ModelRequest } from "./types.ts";

const imageOmissionReasons = [
  ["images", "this model cannot see images"],
  ["image_size", "it is too large for this model. Say so, and ask for a smaller one"],
  ["image_format", "this model cannot read its format. Say so, and ask for a PNG or JPEG"],
] as const;

const joinTexts = (first: string, second: string) => (first && second ? `${first}\n\n${second}` : first || second);

function removeImages(message: ModelMessage, omissionReason: string): ModelMessage {
  if (message.role !== "user" || !message.images?.length) return message;
  const text = joinTexts(message.text, `[An attached image was left out: ${omissionReason}.]`);
  return { ...message, text, images: undefined };
}

/** Mistral's tokenizers and chat templates accept only call ids of nine alphanumeric characters. */
function shortenCallIds(message: ModelMessage): ModelMessage {
  const shortenId = (callId: string) => hashSha256(callId).slice(0, 9);
  if (message.role === "tool") return { ...message, callId: shortenId(message.callId) };
  if (message.role === "user") return message;
  return { ...message, calls: message.calls?.map((call) => ({ ...call, id: shortenId(call.id) })) };
}

/** Appends an instruction to every message whose `nextToolChoice` the provider rejects or ignores. */
function addToolChoiceInstructions({ provider }: ModelConfig, request: ModelRequest, { features }: Rejections) {
  return request.messages.flatMap((message, index, messages): ModelMessage | ModelMessage[] => {
    const choice = index === messages.length - 1 ? request.toolChoice : message.nextToolChoice;
    if (!choice || !isInstructedChoice(choice, features)) return message;
    const instruction = formatToolChoiceInstruction(choice);
    // Claude distrusts instructions inside a tool result. Its protocol merges both into one message of two blocks.
    if (message.role === "assistant" || (message.role === "tool" && provider === "anthropic"))
      return [message, { role: "user", text: instruction }];
    return { ...message, text: joinTexts(message.text, instruction) };
  });
}

/** Many chat templates require user and assistant messages to alternate, starting with a user message. */
function alternateRoles(messages: ModelMessage[]): ModelMessage[] {
  const joinedMessages: ModelMessage[] = [];
  for (const message of messages) {
    const previous = joinedMessages.at(-1);
    if (message.role === "assistant" && !message.text.trim() && !message.calls?.length) continue;
    if (message.role === "user" && previous?.role === "user") {
      const images = [...(previous.images ?? []), ...(message.images ?? [])];
      joinedMessages[joinedMessages.length - 1] = { ...message, text: joinTexts(previous.text, message.text), images };
    } else if (message.role === "assistant" && previous?.role === "assistant") {
      joinedMessages[joinedMessages.length - 1] = { ...message, text: joinTexts(previous.text, message.text) };
    } else {
      if (!previous && message.role === "assistant")
        joinedMessages.push({ role: "user", text: "[The conversation starts.]" });
      joinedMessages.push(message);
    }
  }
  return joinedMessages;
}

/** OpenAI accepts at most 64 characters, and other providers take the key in a header. */
const toValidCacheKey = (cacheKey: string) => (/^[\w.:-]{1,64}$/.test(cacheKey) ? cacheKey : hashSha256(cacheKey));

/** Applies the fallbacks that all protocols share. The provider states in `request` must be decrypted. */
export function buildProviderRequest(
  config: ModelConfig,
  apiKey: string | undefined,
  request: ModelRequest,
  rejections: Rejections,
): ProviderRequest {
  const { features, outputTokenCeiling } = rejections;
  const tools = request.tools?.length && !features.has("tools") ? request.tools : undefined;
  const omissionReason = imageOmissionReasons.find(([feature]) => features.has(feature))?.[1];
  let messages = tools ? addToolChoiceInstructions(config, request, rejections) : request.messages;
  if (omissionReason) messages = messages.map((message) => removeImages(message, omissionReason));
  if (features.has("signed_reasoning")) messages = messages.map(discardProviderState);
  if (features.has("call_id_format")) messages = messages.map(shortenCallIds);
  if (features.has("system_role") && request.system) messages = [{ role: "user", text: request.system }, ...messages];
  if (features.has("prefill") && messages.at(-1)?.role === "assistant")
    messages = [...messages, { role: "user", text: "[Continue.]" }];
  return {
    config,
    apiKey,
    signal: request.signal,
    system: features.has("system_role") ? undefined : request.system,
    messages: alternateRoles(messages),
    tools,
    toolChoice: tools && getAcceptedToolChoice(request.toolChoice, features),
    effort: features.has("effort") ? undefined : request.effort,
    temperature: features.has("temperature") || features.has("temperature_value") ? undefined : request.temperature,
    maxOutputTokens: Math.min(request.maxOutputTokens ?? config.maxOutputTokens, outputTokenCeiling ?? Infinity),
    outputTokenCeiling,
    cacheKey: request.cacheKey && !features.has("cache_control") ? toValidCacheKey(request.cacheKey) : undefined,
    rejectedFeatures: features,
  };
}
