import { modelLimits } from "../../../api/models/limits.ts";
import {
  buildBearerHeaders,
  createToolSerializer,
  type ModelAdapter,
  type ProviderRequest,
  parseToolCallArguments,
  type ReplyAccumulator,
  serializeRequestBody,
} from "../adapter.ts";
import { getServerRootUrl } from "../config.ts";
import { createModelError, createStreamError } from "../errors.ts";
import { requestProvider } from "../http.ts";
import { ModelError, type ModelMessage } from "../types.ts";
import { toChatTool } from "./chat-completions.ts";
import { withToolAlias, withToolAliasAfterMisparse } from "./ollama-alias.ts";

// Ollama's native API. Unlike its chat completions API, it can set the context window and turn truncation off.

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: object | null } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  prompt_eval_cached_count?: number;
  eval_count?: number;
  error?: unknown;
}

/** Chat templates render the reasoning that led to a tool call, so it is sent back. */
type ProviderState = { thinking?: string } | undefined;

/** What a server or proxy answers if it does not serve `/api/chat`. */
const MISSING_ROUTE_STATUSES = [403, 404, 405, 501];

const serializeTools = createToolSerializer(toChatTool);

function toProviderMessage(message: ModelMessage): object {
  const { role, text: content } = message;
  if (role === "tool") return { role, content, tool_name: message.name, tool_call_id: message.callId };
  if (role === "user") return { role, content, images: message.images?.map((image) => image.base64) };
  return {
    role,
    content,
    thinking: (message.opaque as ProviderState)?.thinking,
    tool_calls: message.calls?.map((call) => ({
      id: call.id,
      function: { name: call.name, arguments: parseToolCallArguments(call) },
    })),
  };
}

const buildBody = ({ config, system, messages, tools, temperature, effort, maxOutputTokens }: ProviderRequest) =>
  serializeRequestBody(
    {
      model: config.model,
      stream: true,
      // By default, Ollama silently drops the oldest messages and tokens that do not fit.
      truncate: false,
      shift: false,
      // A different `num_ctx` reloads the model, so it does not depend on the prompt.
      options: { num_ctx: config.contextTokens, num_predict: maxOutputTokens, temperature },
      think: effort,
      messages: [...(system ? [{ role: "system", content: system }] : []), ...messages.map(toProviderMessage)],
    },
    tools && serializeTools(tools),
  );

function handleLine(line: string, accumulator: ReplyAccumulator): void {
  if (!line.trim()) return;
  const chunk: Chunk = JSON.parse(line);
  if (chunk.error) throw createStreamError(chunk.error);
  const { content, thinking, tool_calls } = chunk.message ?? {};
  if (thinking) accumulator.opaque = { thinking: ((accumulator.opaque as ProviderState)?.thinking ?? "") + thinking };
  if (content) accumulator.appendText(content);
  for (const { id = "", function: call } of tool_calls ?? [])
    accumulator.calls.set(accumulator.calls.size, {
      id,
      name: call.name,
      arguments: JSON.stringify(call.arguments ?? {}),
    });
  // Any other reason, or none, means that generation was interrupted.
  if (!chunk.done || (chunk.done_reason !== "stop" && chunk.done_reason !== "length")) return;
  accumulator.finishReason = chunk.done_reason;
  accumulator.usage = {
    inputTokens: chunk.prompt_eval_count,
    cachedInputTokens: chunk.prompt_eval_cached_count,
    outputTokens: chunk.eval_count,
  };
}

/** Reads newline-delimited JSON. */
async function readReply({ body }: Response, accumulator: ReplyAccumulator): Promise<void> {
  const decoder = new TextDecoder();
  let partialLine = "";
  for await (const bytes of body ?? []) {
    const text = decoder.decode(bytes, { stream: true });
    accumulator.recordReceived(text.length);
    const lines = text.split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? "";
    if (partialLine.length > modelLimits.eventChars) throw createModelError("model_bad_response");
    for (const line of lines) handleLine(line, accumulator);
    if (accumulator.finishReason) return;
  }
  handleLine(partialLine, accumulator);
}

const streamNativeReply = withToolAlias(async (request, accumulator) => {
  const response = await requestProvider(`${getServerRootUrl(request.config)}/api/chat`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...buildBearerHeaders(request.apiKey) },
    body: buildBody(request),
    signal: request.signal,
  });
  await readReply(response, accumulator);
});

/** Uses `chatCompletionsAdapter` if the server does not serve `/api/chat`, as behind a proxy that forwards only `/v1`. */
export function createOllamaAdapter(chatCompletionsAdapter: ModelAdapter): ModelAdapter {
  const streamFallbackReply = withToolAliasAfterMisparse(chatCompletionsAdapter);
  let isRouteMissing = false;
  return async (request, accumulator) => {
    try {
      if (!isRouteMissing) return await streamNativeReply(request, accumulator);
    } catch (error) {
      if (!(error instanceof ModelError && MISSING_ROUTE_STATUSES.includes(error.status ?? 0))) throw error;
    }
    await streamFallbackReply(request, accumulator);
    isRouteMissing = true;
  };
}
