import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "../../test/support/http.ts";

const CHUNKS = Array.from({ length: 400 }, (_, index) => `w${String(index).padStart(3, "0")} `);
const CHUNK_INTERVAL_MS = 7;

/** The answer that every system must deliver for each turn, ignoring the trailing space. */
export const EXPECTED_ANSWER = CHUNKS.join("").trim();

const formatOpenAiEvent = (choices, extraFields = {}) =>
  `data: ${JSON.stringify({ id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "bench", choices, ...extraFields })}\n\n`;

const openAiChunks = CHUNKS.map((content) =>
  Buffer.from(formatOpenAiEvent([{ index: 0, delta: { content }, finish_reason: null }])),
);
const openAiTrailer = `${formatOpenAiEvent([{ index: 0, delta: {}, finish_reason: "stop" }])}${formatOpenAiEvent([], { usage: { prompt_tokens: 100, completion_tokens: 400 } })}data: [DONE]\n\n`;

function formatToolCallResponse({ id, name, arguments: input }) {
  const toolCall = { index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return `${formatOpenAiEvent([{ index: 0, delta: { tool_calls: [toolCall] }, finish_reason: "tool_calls" }])}data: [DONE]\n\n`;
}

const toolCallResponse = formatToolCallResponse({ id: "call_1", name: "task_get", arguments: { task: "ASG-1" } });

const formatScriptedResponse = ({ text, call }) =>
  call
    ? formatToolCallResponse(call)
    : formatOpenAiEvent([{ index: 0, delta: { content: text }, finish_reason: null }]) + openAiTrailer;

const formatAnthropicEvent = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const anthropicStream = {
  chunks: CHUNKS.map((text) =>
    Buffer.from(formatAnthropicEvent("content_block_delta", { index: 0, delta: { type: "text_delta", text } })),
  ),
  trailer:
    formatAnthropicEvent("message_delta", { delta: { stop_reason: "end_turn" }, usage: { output_tokens: 400 } }) +
    formatAnthropicEvent("message_stop"),
};

/**
 * Starts a fake model server on loopback that serves chat completions, or Anthropic's API at `/messages`. If `paced` is
 * set, it sends 143 chunks per second. If `callsToolFirst` is set, it calls `task_get` before each answer. If
 * `getReply` is set, it receives each raw request body and returns the reply, as `{text}` or `{call}`.
 */
export async function startBenchModel() {
  const model = {
    paced: false,
    latencyMs: 0,
    callsToolFirst: false,
    getReply: undefined,
    requestCount: 0,
    url: "",
    stop: () => server.close().closeAllConnections(),
  };
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const body = await buffer(request);
    // Discovery finds nothing, so the provider's presets apply.
    if (!/\/(completions|messages)$/.test(request.url)) return void response.writeHead(404).end();
    model.requestCount++;
    if (model.latencyMs > 0) await sleep(model.latencyMs);
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    if (model.getReply) return void response.end(formatScriptedResponse(model.getReply(body)));
    if (model.callsToolFirst && JSON.parse(body).messages.at(-1).role !== "tool")
      return void response.end(toolCallResponse);
    const stream = request.url.endsWith("/messages")
      ? anthropicStream
      : { chunks: openAiChunks, trailer: openAiTrailer };
    const startedAt = performance.now();
    const { paced } = model;
    for (const [index, chunk] of stream.chunks.entries()) {
      const delayMs = startedAt + index * CHUNK_INTERVAL_MS - performance.now();
      if (paced && delayMs > 0) await sleep(delayMs);
      if (response.destroyed) return;
      response.write(chunk);
    }
    response.end(stream.trailer);
  });
  model.url = `${await listenOnLoopback(server)}/v1`;
  return model;
}
