import type * as OpenAI from "openai/resources/chat/completions";
import {
  buildBearerHeaders,
  createToolSerializer,
  type ProviderProtocol,
  type ProviderRequest,
  parseToolCallArguments,
  serializeRequestBody,
} from "../adapter.ts";
import type { AssistantMessage, ModelMessage, ToolSpec } from "../types.ts";
import { applyChatChunk, type ChatChunk, type ChatProviderState, type ReasoningDetail } from "./chat-stream.ts";

// The SDK's types, with the extensions of other servers. Each extension is sent only to a server that uses it.
type ChatToolCall = OpenAI.ChatCompletionMessageFunctionToolCall & { extra_content?: unknown };
type ChatAssistantMessage = OpenAI.ChatCompletionAssistantMessageParam & {
  reasoning_content?: string;
  reasoning_details?: ReasoningDetail[];
};
type RequestBody = OpenAI.ChatCompletionCreateParamsStreaming & { cache_control?: { type: "ephemeral" } };

export const toChatTool = ({ name, description, parameters }: ToolSpec): OpenAI.ChatCompletionFunctionTool => ({
  type: "function",
  function: { name, description, parameters },
});

const serializeTools = createToolSerializer(toChatTool);

/** Claude and Gemini reject reasoning text without a signature, and Claude's signature covers the preceding messages. */
function isReplayableDetail({ type, format = "", signature }: ReasoningDetail, { isReasoningStale }: AssistantMessage) {
  if (isReasoningStale && format.startsWith("anthropic")) return false;
  return type !== "reasoning.text" || !/^(anthropic|google)/.test(format) || Boolean(signature);
}

function toAssistantMessage(message: AssistantMessage, { rejectedFeatures }: ProviderRequest): ChatAssistantMessage {
  // Release 0.1.0 stored each call's `extra_content` under its id.
  const state = (message.opaque ?? {}) as ChatProviderState & Record<string, unknown>;
  const { reasoningContent, reasoningDetails } = rejectedFeatures.has("reasoning_replay")
    ? ({} as ChatProviderState)
    : state;
  const calls = message.calls?.map(
    (call, index): ChatToolCall => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: JSON.stringify(parseToolCallArguments(call)) },
      extra_content: state.extraContents?.[index] ?? state[call.id],
    }),
  );
  return {
    role: "assistant",
    content: message.text,
    reasoning_content: reasoningContent ?? (rejectedFeatures.has("omitted_reasoning") ? "" : undefined),
    reasoning_details: reasoningDetails?.filter((detail) => isReplayableDetail(detail, message)),
    tool_calls: calls?.length ? calls : undefined,
  };
}

function toProviderMessage(message: ModelMessage, request: ProviderRequest): OpenAI.ChatCompletionMessageParam {
  if (message.role === "assistant") return toAssistantMessage(message, request);
  if (message.role === "tool") {
    // The chat templates of Workers AI read the tool's name.
    const nameField = request.config.provider === "workers-ai" && { name: message.name };
    return { role: "tool", tool_call_id: message.callId, content: message.text, ...nameField };
  }
  const images = message.images?.map(
    ({ mediaType, base64 }): OpenAI.ChatCompletionContentPartImage => ({
      type: "image_url",
      image_url: { url: `data:${mediaType};base64,${base64}` },
    }),
  );
  return { role: "user", content: images?.length ? [{ type: "text", text: message.text }, ...images] : message.text };
}

/** Returns the fields that Workers AI's binding shares with this API, in serialization order. */
export function buildChatFields(request: ProviderRequest) {
  const { system, messages, tools, toolChoice, temperature, effort, maxOutputTokens, rejectedFeatures } = request;
  const systemMessages: OpenAI.ChatCompletionMessageParam[] = system ? [{ role: "system", content: system }] : [];
  return {
    messages: [...systemMessages, ...messages.map((message) => toProviderMessage(message, request))],
    tool_choice:
      typeof toolChoice === "object" ? { type: "function", function: { name: toolChoice.name } } : toolChoice,
    max_tokens: rejectedFeatures.has("max_tokens") ? undefined : maxOutputTokens,
    max_completion_tokens: rejectedFeatures.has("max_tokens") ? maxOutputTokens : undefined,
    temperature,
    // OpenAI's current models accept function tools in this API only with reasoning disabled.
    reasoning_effort: tools && rejectedFeatures.has("reasoning_with_tools") ? "none" : effort,
  } satisfies Partial<RequestBody>;
}

/** Matches a service's own address, and a gateway's path for it, such as `/openrouter` on Cloudflare's AI Gateway. */
const OPENROUTER_URL_PATTERN = /\/openrouter(\.ai)?(\/|$)|\.openrouter\.ai\//;
const OPENAI_URL_PATTERN = /[/.]api\.openai\.com\/|\.openai\.azure\.com\//;
const XAI_URL_PATTERN = /[/.]api\.x\.ai\//;

function buildBody(request: ProviderRequest): string {
  const { config, tools, cacheKey, rejectedFeatures } = request;
  const { model, baseUrl = "" } = config;
  // OpenRouter caches Claude's prompts only on request.
  const hasCacheControl =
    (cacheKey || tools) &&
    !rejectedFeatures.has("cache_control") &&
    /^~?anthropic\//.test(model) &&
    OPENROUTER_URL_PATTERN.test(baseUrl);
  const body: RequestBody = {
    model,
    stream: true,
    stream_options: rejectedFeatures.has("stream_options") ? undefined : { include_usage: true },
    cache_control: hasCacheControl ? { type: "ephemeral" } : undefined,
    prompt_cache_key: OPENAI_URL_PATTERN.test(baseUrl) ? cacheKey : undefined,
    ...buildChatFields(request),
  };
  return serializeRequestBody(body, tools && serializeTools(tools));
}

export const chatCompletionsProtocol: ProviderProtocol<ChatChunk> = {
  buildPath: ({ provider }) => (provider === "ollama" ? "/v1/chat/completions" : "/chat/completions"),
  buildHeaders: buildBearerHeaders,
  buildCacheHeaders({ config: { provider, baseUrl = "" }, cacheKey }): Record<string, string> | undefined {
    if (!cacheKey) return undefined;
    if (provider === "xai" || XAI_URL_PATTERN.test(baseUrl)) return { "x-grok-conv-id": cacheKey };
    return OPENROUTER_URL_PATTERN.test(baseUrl) ? { "x-session-id": cacheKey } : undefined;
  },
  buildBody,
  handleEvent(chunk, accumulator) {
    applyChatChunk(chunk, accumulator);
    return false;
  },
  isCompleteAtDone: true,
};
