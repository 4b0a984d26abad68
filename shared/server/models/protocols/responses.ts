import type * as OpenAI from "openai/resources/responses/responses";
import {
  buildBearerHeaders,
  createToolSerializer,
  getOutputLimitWithThinking,
  type ProviderProtocol,
  type ProviderRequest,
  parseToolCallArguments,
  type ReplyAccumulator,
  restoreOutputOrder,
  serializeRequestBody,
} from "../adapter.ts";
import { createFinishReasonError, createStreamError } from "../errors.ts";
import type { ModelMessage } from "../types.ts";

/** The provider state: a reply's encrypted reasoning, with a placeholder for each other item to keep their order. */
type StoredItem =
  | OpenAI.ResponseReasoningItem
  | { type: "message"; phase?: OpenAI.EasyInputMessage["phase"] }
  | { type: "function_call" };

const getStoredItems = (source: { opaque?: unknown }) => (source.opaque as StoredItem[] | undefined) ?? [];

/** Strict mode, this API's default, would make every optional parameter required. */
const serializeTools = createToolSerializer(
  (tool): OpenAI.FunctionTool => ({ type: "function", ...tool, strict: false }),
);

function toInputItems(message: ModelMessage, hasPhase: boolean): OpenAI.ResponseInputItem[] {
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  if (message.role === "user") {
    const images = (message.images ?? []).map(
      ({ mediaType, base64 }): OpenAI.ResponseInputImage => ({
        type: "input_image",
        image_url: `data:${mediaType};base64,${base64}`,
        detail: "auto",
      }),
    );
    return [{ role: "user", content: [{ type: "input_text", text: message.text }, ...images] }];
  }
  const calls = (message.calls ?? []).map(
    (call): OpenAI.ResponseFunctionToolCall => ({
      type: "function_call",
      call_id: call.id,
      name: call.name,
      arguments: JSON.stringify(parseToolCallArguments(call)),
    }),
  );
  // Only a reply with tool calls has a provider state. Any other reply was a final answer.
  const phase = hasPhase && calls.length === 0 ? "final_answer" : undefined;
  const text: OpenAI.EasyInputMessage[] = message.text
    ? [{ type: "message", role: "assistant", content: message.text, phase }]
    : [];
  // Encrypted reasoning is not bound to the preceding input, so it is sent even if it is stale.
  const storedItems = getStoredItems(message).map((item) =>
    item.type === "message" && !hasPhase ? { type: item.type } : item,
  );
  return restoreOutputOrder<OpenAI.ResponseInputItem>(storedItems, ["message", "function_call"], [...text, ...calls]);
}

function buildBody(request: ProviderRequest): string {
  const { config, system, messages, tools, toolChoice, temperature, effort, cacheKey, rejectedFeatures } = request;
  const hasPhase = !rejectedFeatures.has("phase");
  const body: OpenAI.ResponseCreateParamsStreaming = {
    model: config.model,
    stream: true,
    store: false,
    // Models reason without `effort` too, and their reasoning is needed only to continue after a tool call.
    include: tools && !rejectedFeatures.has("encrypted_reasoning") ? ["reasoning.encrypted_content"] : undefined,
    prompt_cache_key: cacheKey,
    instructions: system,
    input: messages.flatMap((message) => toInputItems(message, hasPhase)),
    tool_choice: typeof toolChoice === "object" ? { type: "function", name: toolChoice.name } : toolChoice,
    max_output_tokens: getOutputLimitWithThinking(request),
    reasoning: effort && { effort },
    temperature: effort ? undefined : temperature,
  };
  return serializeRequestBody(body, tools && serializeTools(tools));
}

function addOutputItem(item: OpenAI.ResponseOutputItem, accumulator: ReplyAccumulator): void {
  const storeItem = (storedItem: StoredItem) => {
    accumulator.opaque = [...getStoredItems(accumulator), storedItem];
  };
  if (item.type === "reasoning" && item.encrypted_content) storeItem(item);
  else if (item.type === "message") storeItem({ type: "message", phase: item.phase ?? undefined });
  else if (item.type === "function_call") {
    storeItem({ type: "function_call" });
    accumulator.calls.set(accumulator.calls.size, { id: item.call_id, name: item.name, arguments: item.arguments });
  }
}

function finishReply(response: OpenAI.Response, isIncomplete: boolean, accumulator: ReplyAccumulator): void {
  const { status, error, usage, incomplete_details } = response;
  if (error) throw createStreamError(error);
  if (status === "failed" || status === "cancelled") throw createFinishReasonError();
  const incompleteReason = incomplete_details?.reason === "content_filter" ? "filtered" : "length";
  accumulator.finishReason = isIncomplete || status === "incomplete" ? incompleteReason : "stop";
  accumulator.usage = {
    inputTokens: usage?.input_tokens,
    cachedInputTokens: usage?.input_tokens_details?.cached_tokens,
    cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
    outputTokens: usage?.output_tokens,
  };
  if (!getStoredItems(accumulator).some((item) => item.type === "reasoning" || (item.type === "message" && item.phase)))
    accumulator.opaque = undefined;
}

/** The Responses API of OpenAI and Azure, with provider-side storage disabled. */
export const responsesProtocol: ProviderProtocol<OpenAI.ResponseStreamEvent> = {
  buildPath: () => "/responses",
  buildHeaders: buildBearerHeaders,
  buildBody,
  handleEvent(event, accumulator) {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        accumulator.appendText(event.delta);
        return false;
      case "response.output_item.added":
        // A reply can hold several messages, such as commentary and then the answer.
        if (event.item.type === "message" && getStoredItems(accumulator).some(({ type }) => type === "message"))
          accumulator.appendText("\n\n");
        return false;
      case "response.output_item.done":
        addOutputItem(event.item, accumulator);
        return false;
      case "response.completed":
      case "response.incomplete":
        finishReply(event.response, event.type === "response.incomplete", accumulator);
        return true;
      case "response.failed":
        throw createStreamError(event.response.error);
      case "error":
        // Azure nests the details, which OpenAI puts in the event itself.
        throw createStreamError("error" in event ? event.error : event);
      default:
        return false;
    }
  },
};
