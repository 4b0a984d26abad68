import type { ProviderRequest, ReplyAccumulator } from "../adapter.ts";
import { createProviderError, createStreamError } from "../errors.ts";
import { readServerSentEvents } from "../http.ts";
import { buildChatFields, toChatTool } from "./chat-completions.ts";
import { applyChatChunk, type ChatChunk, type ToolCallDelta } from "./chat-stream.ts";

/** An event in the chat completions format, in Workers AI's native format, or in both. */
interface Chunk extends ChatChunk {
  response?: unknown;
  tool_calls?: (ToolCallDelta & NonNullable<ToolCallDelta["function"]>)[] | null;
  finish_reason?: string | null;
  errors?: unknown[];
}

/** The HTTP status of each of the binding's error codes. */
const errorStatuses: Record<string, number> = {
  3003: 400,
  3006: 413,
  3007: 408,
  3008: 408,
  3023: 403,
  3036: 402,
  3039: 400,
  3040: 429,
  3041: 403,
  3042: 404,
  5004: 400,
  5005: 405,
  5006: 400,
  5007: 404,
  5016: 403,
  5018: 403,
  5019: 405,
};

function convertBindingError(error: unknown) {
  const message = String(Object(error).message ?? error);
  const errorCode = /\b(\d{4}):/.exec(message)?.[1] ?? "";
  // Other codes can wrap the model server's own response.
  const defaultStatus = /BadRequestError|"code": ?400/.test(message) ? 400 : 500;
  return createProviderError(errorStatuses[errorCode] ?? defaultStatus, message);
}

function applyChunk(chunk: Chunk, accumulator: ReplyAccumulator): void {
  if (chunk.errors?.length) throw createStreamError(chunk.errors[0]);
  // Some models repeat the content of `choices` in the native fields.
  if (!chunk.choices?.length) {
    const tool_calls = chunk.tool_calls?.map((call) => ({ ...call, function: call.function ?? call }));
    chunk.choices = [{ delta: { content: chunk.response, tool_calls }, finish_reason: chunk.finish_reason }];
  }
  applyChatChunk(chunk, accumulator);
}

export async function streamWorkersAi(ai: Ai, request: ProviderRequest, accumulator: ReplyAccumulator): Promise<void> {
  const { config, tools, cacheKey, signal } = request;
  const inputs = { tools: tools?.map(toChatTool), stream: true, ...buildChatFields(request) };
  const options: AiOptions = { signal, ...(cacheKey && { extraHeaders: { "x-session-affinity": cacheKey } }) };
  const result: unknown = await ai.run(config.model, inputs, options).catch((error: unknown) => {
    throw convertBindingError(error);
  });
  // Some models ignore `stream` if the request has tools.
  if (!(result instanceof ReadableStream)) {
    applyChunk(result as Chunk, accumulator);
    accumulator.finishReason ??= "stop";
    return;
  }
  await readServerSentEvents(result, accumulator, (data) => {
    if (data === "[DONE]") accumulator.finishReason ??= "stop";
    else applyChunk(JSON.parse(data), accumulator);
    return data === "[DONE]";
  });
}
