import type * as Anthropic from "@anthropic-ai/sdk/resources/messages";
import {
  createToolSerializer,
  getOutputLimitWithThinking,
  mergeConsecutiveTurns,
  type ProviderProtocol,
  type ProviderRequest,
  parseToolCallArguments,
  type ReplyAccumulator,
  restoreOutputOrder,
  serializeRequestBody,
  thinkingBudgets,
} from "../adapter.ts";
import { createFinishReasonError, createStreamError } from "../errors.ts";
import { isForcedChoice } from "../tool-choice.ts";
import type { ModelMessage, ModelReply, ToolChoice } from "../types.ts";

/** The SDK's API version has no `temperature`; version 2023-06-01 accepts it for older models. */
type RequestBody = Anthropic.MessageCreateParamsStreaming & { temperature?: number };
type StreamEvent = Anthropic.RawMessageStreamEvent | { type: "error"; error: unknown };

/** The provider state: a reply's signed thinking blocks, with a placeholder for each other block to keep their order. */
type StoredBlock = Anthropic.ThinkingBlockParam | Anthropic.RedactedThinkingBlockParam | { type: "text" | "tool_use" };

const PLACEHOLDER_TYPES: Anthropic.ContentBlockParam["type"][] = ["text", "tool_use"];
const CACHE_CONTROL = { type: "ephemeral" } as const;

const finishReasons: Record<Anthropic.StopReason, ModelReply["finish"] | undefined> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "stop",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  pause_turn: "length",
  refusal: "filtered",
  schema_enforcement_failed: undefined,
};

const serializeTools = createToolSerializer(
  ({ name, description, parameters }): Anthropic.Tool => ({
    name,
    description,
    input_schema: { type: "object", ...parameters },
  }),
);

const getStoredBlocks = (source: { opaque?: unknown }) => (source.opaque as StoredBlock[] | undefined) ?? [];

function toContentBlocks(message: ModelMessage): Anthropic.ContentBlockParam[] {
  if (message.role === "tool")
    return [
      {
        type: "tool_result",
        tool_use_id: message.callId,
        content: message.text,
        is_error: message.failed || undefined,
      },
    ];
  const text: Anthropic.TextBlockParam[] = message.text.trim() ? [{ type: "text", text: message.text }] : [];
  if (message.role === "user") {
    const images = (message.images ?? []).map(
      ({ mediaType, base64 }): Anthropic.ImageBlockParam => ({
        type: "image",
        source: { type: "base64", media_type: mediaType as Anthropic.Base64ImageSource["media_type"], data: base64 },
      }),
    );
    return [...images, ...text];
  }
  const calls = (message.calls ?? []).map(
    (call): Anthropic.ToolUseBlockParam => ({
      type: "tool_use",
      id: call.id,
      name: call.name,
      input: parseToolCallArguments(call),
    }),
  );
  // A signature covers everything before its block, so a stale block would be rejected.
  const storedBlocks = message.isReasoningStale ? [] : getStoredBlocks(message);
  return restoreOutputOrder<Anthropic.ContentBlockParam>(storedBlocks, PLACEHOLDER_TYPES, [...text, ...calls]);
}

const toProviderMessages = (messages: ModelMessage[]): Anthropic.MessageParam[] =>
  mergeConsecutiveTurns(
    messages.map((message) => ({
      role: message.role === "assistant" ? "assistant" : "user",
      parts: toContentBlocks(message),
    })),
  ).map(({ role, parts }) => ({ role: role as "user" | "assistant", content: parts }));

const toProviderToolChoice = (choice: ToolChoice): Anthropic.ToolChoice =>
  typeof choice === "object" ? { type: "tool", name: choice.name } : { type: choice === "required" ? "any" : choice };

/** Thinking is incompatible with a temperature and with a forced tool, and it counts toward `max_tokens`. */
function buildSamplingParameters(
  request: ProviderRequest,
): Pick<RequestBody, "max_tokens" | "temperature" | "thinking" | "output_config"> {
  const { effort, toolChoice, temperature, maxOutputTokens, rejectedFeatures } = request;
  if (!effort || isForcedChoice(toolChoice))
    return { max_tokens: maxOutputTokens, temperature: temperature && Math.min(temperature, 1) };
  const max_tokens = getOutputLimitWithThinking(request);
  if (rejectedFeatures.has("thinking_format"))
    return { max_tokens, thinking: { type: "adaptive" }, output_config: { effort } };
  const budget_tokens = Math.min(thinkingBudgets[effort], Math.max(max_tokens - maxOutputTokens, max_tokens >> 1));
  return { max_tokens, thinking: { type: "enabled", budget_tokens } };
}

function buildBody(request: ProviderRequest): string {
  const { config, system, messages, tools, toolChoice, cacheKey, rejectedFeatures } = request;
  // A cache write costs more than plain input, so a request that no later one extends is not cached.
  const cache_control = (cacheKey || tools) && !rejectedFeatures.has("cache_control") ? CACHE_CONTROL : undefined;
  const body: RequestBody = {
    model: config.model,
    stream: true,
    // The top-level breakpoint follows the last message. The one on `system` is shared by all conversations.
    cache_control,
    system: system ? [{ type: "text", text: system, cache_control }] : undefined,
    messages: toProviderMessages(messages),
    tool_choice: toolChoice && toProviderToolChoice(toolChoice),
    ...buildSamplingParameters(request),
  };
  return serializeRequestBody(body, tools && serializeTools(tools));
}

function startBlock(index: number, block: Anthropic.ContentBlock, accumulator: ReplyAccumulator): void {
  const storeBlock = (storedBlock: StoredBlock) => {
    accumulator.opaque = [...getStoredBlocks(accumulator), storedBlock];
  };
  if (block.type === "thinking" || block.type === "redacted_thinking") storeBlock(block);
  else if (block.type === "text") {
    storeBlock({ type: "text" });
    accumulator.appendText(block.text);
  } else if (block.type === "tool_use") {
    storeBlock({ type: "tool_use" });
    accumulator.calls.set(index, { id: block.id, name: block.name, arguments: "" });
  }
}

function applyDelta(index: number, delta: Anthropic.RawContentBlockDelta, accumulator: ReplyAccumulator): void {
  if (delta.type === "text_delta") accumulator.appendText(delta.text);
  else if (delta.type === "input_json_delta") {
    const call = accumulator.calls.get(index);
    if (call) call.arguments += delta.partial_json;
  } else {
    const block = getStoredBlocks(accumulator).at(-1);
    if (block?.type !== "thinking") return;
    if (delta.type === "thinking_delta") block.thinking += delta.thinking;
    else if (delta.type === "signature_delta") block.signature = delta.signature;
  }
}

/** `input_tokens` excludes the tokens read from or written to the cache. `message_delta` may repeat any count. */
function applyUsage(reported: Partial<Anthropic.MessageDeltaUsage> | undefined, { usage }: ReplyAccumulator): void {
  if (!reported) return;
  const { inputTokens = 0, cachedInputTokens = 0, cacheWriteTokens = 0 } = usage;
  const uncachedTokens = reported.input_tokens || inputTokens - cachedInputTokens - cacheWriteTokens;
  usage.cachedInputTokens = reported.cache_read_input_tokens || cachedInputTokens;
  usage.cacheWriteTokens = reported.cache_creation_input_tokens || cacheWriteTokens;
  usage.inputTokens = uncachedTokens + usage.cachedInputTokens + usage.cacheWriteTokens;
  usage.outputTokens = reported.output_tokens;
}

export const anthropicProtocol: ProviderProtocol<StreamEvent> = {
  buildPath: () => "/messages",
  buildHeaders: (apiKey) => ({ "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) }),
  buildBody,
  handleEvent(event, accumulator) {
    if (event.type === "content_block_delta") applyDelta(event.index, event.delta, accumulator);
    else if (event.type === "content_block_start") startBlock(event.index, event.content_block, accumulator);
    else if (event.type === "message_start") applyUsage(event.message.usage, accumulator);
    else if (event.type === "message_delta") {
      accumulator.finishReason = finishReasons[event.delta.stop_reason ?? "end_turn"];
      if (!accumulator.finishReason) throw createFinishReasonError();
      applyUsage(event.usage, accumulator);
      if (getStoredBlocks(accumulator).every(({ type }) => PLACEHOLDER_TYPES.includes(type)))
        accumulator.opaque = undefined;
    } else if (event.type === "error") throw createStreamError(event.error);
    return event.type === "message_stop";
  },
};
