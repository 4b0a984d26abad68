import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { buildModelConfig } from "../../../shared/server/models/config.ts";
import { connectModel } from "../../../shared/server/models/connect.ts";
import { encryptText } from "../../../shared/server/platform/crypto.ts";
import { listenOnLoopback } from "../http.ts";

// A loopback server that returns raw responses in order, for tests of one adapter in Node.

export const buildEventStream = (...events) => ({
  status: 200,
  body: events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""),
});

export const buildErrorResponse = (message, status = 400) => ({ status, body: JSON.stringify({ error: { message } }) });

export const buildChatStream = (deltas, finish_reason = "stop", finalFields = {}) =>
  buildEventStream(
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason }], ...finalFields },
    "[DONE]",
  );

export const buildChatCallDelta = (name = "task_get") => ({
  tool_calls: [{ index: 0, id: "a", function: { name, arguments: "{}" } }],
});

export const buildAnthropicStream = (blocks, stop_reason = "end_turn", usage = {}) =>
  buildEventStream(
    { type: "message_start", message: { usage } },
    ...blocks.map((content_block, index) => ({ type: "content_block_start", index, content_block })),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  );

export const buildResponsesStream = (items, response = {}) =>
  buildEventStream(
    ...items.flatMap(({ text: delta, ...item }) => [
      { type: "response.output_item.added", item },
      ...(delta ? [{ type: "response.output_text.delta", delta }] : []),
      { type: "response.output_item.done", item },
    ]),
    { type: "response.completed", response },
  );

export const buildGeminiStream = (parts, finishReason = "STOP", usageMetadata = undefined) =>
  buildEventStream({ candidates: [{ content: { parts } }] }, { candidates: [{ finishReason }], usageMetadata });

/** Returns a response that contains only `text`, in the protocol of the provider `kind`. */
export function buildTextStream(kind, text = "Hi") {
  if (kind === "anthropic") return buildAnthropicStream([{ type: "text", text }]);
  if (kind === "openai" || kind === "azure") return buildResponsesStream([{ type: "message", text }]);
  return kind === "google" ? buildGeminiStream([{ text }]) : buildChatStream([{ content: text }]);
}

/** Returns the messages of `reply` and of a result for each of its calls, after a JSON round trip as in storage. */
export const buildStepMessages = ({ text, calls, opaque }, assistantFields = {}) =>
  JSON.parse(
    JSON.stringify([
      { role: "assistant", text, calls, opaque, ...assistantFields },
      ...calls.map(({ id, name }) => ({ role: "tool", callId: id, name, text: "Result" })),
    ]),
  );

export const sampleQuestion = { role: "user", text: "Question" };

/** Each `requestReply` makes a new connection, as each turn does. `requests` holds what the server received. */
export async function startLoopbackProvider(kind, responses, { model = "scripted", path = "", config = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const json = await text(request);
    requests.push({ headers: request.headers, json, body: JSON.parse(json) });
    const { status, body } = responses[requests.length - 1] ?? buildErrorResponse("No response is left", 418);
    response.writeHead(status, { "Content-Type": status === 200 ? "text/event-stream" : "application/json" }).end(body);
  });
  // A port can be reused, so the path keeps each test's remembered rejections separate.
  const baseUrl = `${await listenOnLoopback(server)}/${crypto.randomUUID()}${path}`;
  onTestFinished(() => server.close().closeAllConnections());
  const AI = {
    async run(_, inputs, { signal, extraHeaders: headers }) {
      const response = await fetch(baseUrl, { method: "POST", body: JSON.stringify(inputs), headers, signal });
      if (response.ok) return response.body;
      throw new Error(await response.text());
    },
  };
  const env = { COLLOQUY_SECRET: "secret", AI };
  const textDeltas = [];
  function requestReply(request = {}, { apiKey = baseUrl, ...options } = {}) {
    const provider = { id: "aip_1", kind, defaultModel: model, baseUrl, config };
    const connection = connectModel(env, buildModelConfig(provider, encryptText(env, apiKey)), {
      retries: 0,
      ...options,
    });
    const defaults = { messages: [sampleQuestion], signal: new AbortController().signal };
    return connection.stream({ ...defaults, ...request }, (delta) => textDeltas.push(delta));
  }
  return { env, requests, requestReply, textDeltas };
}
