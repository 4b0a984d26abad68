import { expect, test } from "vitest";
import { sampleTools as tools } from "../../support/models/adapters.ts";
import {
  buildAnthropicStream,
  buildChatStream,
  buildEventStream,
  buildGeminiStream,
  buildResponsesStream,
  buildTextStream,
  startLoopbackProvider,
} from "../../support/models/loopback-provider.ts";

async function requestSingleReply(kind, response, request = {}) {
  return (await startLoopbackProvider(kind, [response])).requestReply(request);
}

test.each(["custom", "workers-ai"])("%s reads content that is an array, without its thinking parts", async (kind) => {
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "hidden" }] };
  const deltas = [
    { content: [thinking] },
    { content: [thinking, { type: "text", text: "Do not" }] },
    { content: " ship on Friday." },
  ];
  expect((await requestSingleReply(kind, buildChatStream(deltas))).text).toBe("Do not ship on Friday.");
});

test("a refusal is text", async () => {
  expect((await requestSingleReply("custom", buildChatStream([{ refusal: "I cannot." }]))).text).toBe("I cannot.");
});

test("two messages of one Responses reply are separate paragraphs", async () => {
  const response = buildResponsesStream(["Checking.", "Done."].map((text) => ({ type: "message", text })));
  expect((await requestSingleReply("openai", response)).text).toBe("Checking.\n\nDone.");
});

const partialChunk = { choices: [{ delta: { content: "Half" } }] };

test.each([
  ...["error", "abort", "insufficient_system_resource", "network_error"].flatMap((reason) =>
    ["custom", "workers-ai"].map((kind) => [kind, reason, buildChatStream([{ content: "Half" }], reason)]),
  ),
  ...["MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "OTHER", "MISSING_THOUGHT_SIGNATURE"].map((reason) => [
    "google",
    reason,
    buildGeminiStream([{ text: "Half" }], reason),
  ]),
  [
    "anthropic",
    "schema_enforcement_failed",
    buildAnthropicStream([{ type: "text", text: "Half" }], "schema_enforcement_failed"),
  ],
  ["openai", "status cancelled", buildResponsesStream([{ type: "message", text: "Half" }], { status: "cancelled" })],
  ["openai", "[DONE] alone", buildEventStream({ type: "response.output_text.delta", delta: "Half" }, "[DONE]")],
  [
    "workers-ai",
    "a native finish_reason",
    buildEventStream({ response: "Half" }, { finish_reason: "error" }, "[DONE]"),
  ],
])("%s fails a reply that ends with %s", async (kind, _, response) => {
  await expect(requestSingleReply(kind, response)).rejects.toMatchObject({ code: "model_bad_response" });
});

test.each([
  ["workers-ai", "an error event", buildEventStream({ response: "Half" }, { error: { message: "Failed" } }, "[DONE]")],
  ["custom", "an error in a choice", buildEventStream(partialChunk, { choices: [{ error: { code: 502 } }] }, "[DONE]")],
  ["custom", "an error object", buildEventStream(partialChunk, { object: "error", message: "Failed" }, "[DONE]")],
  ["custom", "an error field", { status: 200, body: 'error: {"code":503}\n\ndata: [DONE]\n\n' }],
])("%s fails a reply with %s", async (kind, _, response) => {
  await expect(requestSingleReply(kind, response)).rejects.toMatchObject({ code: "model_unavailable" });
});

test.each([
  ["custom", "eos", "stop", buildChatStream],
  ["custom", "model_length", "length", buildChatStream],
  ["custom", "sensitive", "filtered", buildChatStream],
  ["anthropic", "pause_turn", "length", buildAnthropicStream],
  ["google", "CONTINUATION", "length", buildGeminiStream],
  ["google", "ESCALATION", "filtered", buildGeminiStream],
])("%s maps the finish reason %s to %s", async (kind, reason, expected, buildStream) => {
  expect((await requestSingleReply(kind, buildStream([], reason))).finish).toBe(expected);
});

test("Workers AI content that is in both formats is read once", async () => {
  const call = { name: "task_get", arguments: "{}" };
  const response = buildEventStream(
    ...["Hello", " world"].map((content) => ({ response: content, choices: [{ delta: { content } }] })),
    { tool_calls: [call], choices: [{ delta: { tool_calls: [{ index: 0, id: "a", function: call }] } }] },
    { choices: [{ delta: { tool_calls: [{ index: 1, id: null, function: { name: null, arguments: "" } }] } }] },
    "[DONE]",
  );
  expect(await requestSingleReply("workers-ai", response, { tools })).toMatchObject({
    text: "Hello world",
    calls: [{ id: "a", ...call }],
  });
});

test("a reasoning tag that the answer only names is preserved", async () => {
  const text = "Wrap the steps in a <reasoning> tag. Then answer.";
  expect((await requestSingleReply("custom", buildTextStream("custom", text))).text).toBe(text);
});

test("long native reasoning does not count toward the size of a final answer", async () => {
  const response = buildChatStream([{ reasoning_content: "x".repeat(600_000) }, { content: "Hi" }]);
  expect(await requestSingleReply("custom", response)).toMatchObject({ text: "Hi", opaque: undefined });
});

test("a Workers AI reply that is not a stream is read", async () => {
  const { env, requestReply } = await startLoopbackProvider("workers-ai", []);
  const call = { name: "task_get", arguments: { task: "ASG-1" } };
  env.AI.run = async () => ({ response: "Looking", tool_calls: [call, call] });
  const expectedCall = { name: "task_get", arguments: '{"task":"ASG-1"}' };
  expect(await requestReply({ tools })).toMatchObject({ text: "Looking", calls: [expectedCall, expectedCall] });
});
