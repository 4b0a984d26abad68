import { expect, test } from "vitest";
import { encryptText } from "../../../shared/server/platform/crypto.ts";
import { sampleTools as tools } from "../../support/models/adapters.ts";
import {
  buildAnthropicStream,
  buildChatCallDelta,
  buildChatStream,
  buildErrorResponse,
  buildGeminiStream,
  buildResponsesStream,
  buildStepMessages,
  buildTextStream,
  sampleQuestion,
  startLoopbackProvider,
} from "../../support/models/loopback-provider.ts";

const buildThinking = (signature) => ({ type: "thinking", thinking: "SECRET", signature });
const buildToolUse = (id) => ({ type: "tool_use", id, name: "task_get", input: {} });
const buildSignedStep = (id) => buildAnthropicStream([buildThinking(`signature-${id}`), buildToolUse(id)], "tool_use");
const listSignatures = ({ json }) => json.match(/signature-\w/g) ?? [];

/** Requests a reply with tool calls, then the next step. Returns the body of the second request. */
async function getSecondRequestBody(kind, response, assistantFields = {}) {
  const { requestReply, requests } = await startLoopbackProvider(kind, [response, buildTextStream(kind)]);
  const reply = await requestReply({ tools });
  expect(JSON.stringify(reply)).not.toContain("SECRET");
  await requestReply({ tools, messages: [sampleQuestion, ...buildStepMessages(reply, assistantFields)] });
  return requests[1].body;
}

test("Anthropic gets a reply's blocks back in their original order", async () => {
  const blocks = [
    buildThinking("1"),
    { type: "text", text: "Looking" },
    buildToolUse("a"),
    buildThinking("2"),
    buildToolUse("b"),
  ];
  const body = await getSecondRequestBody("anthropic", buildAnthropicStream(blocks, "tool_use"));
  expect(body.messages[1].content).toEqual(blocks);
});

test("Anthropic gets no thinking block that is stale", async () => {
  const body = await getSecondRequestBody("anthropic", buildSignedStep("a"), { isReasoningStale: true });
  expect(body.messages[1].content).toEqual([buildToolUse("a")]);
});

test("after Anthropic rejects a signature, the earlier thinking stays omitted and the later thinking is kept", async () => {
  const rejection = buildErrorResponse(
    "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
  );
  const responses = [buildSignedStep("a"), rejection, buildSignedStep("b"), buildTextStream("anthropic")];
  const { requestReply, requests } = await startLoopbackProvider("anthropic", responses);
  const messages = [sampleQuestion];
  for (let step = 0; step < 3; step++) messages.push(...buildStepMessages(await requestReply({ tools, messages })));
  expect(requests.map(listSignatures)).toEqual([[], ["signature-a"], [], ["signature-b"]]);
  expect(requests[2].body.tools).toHaveLength(1);
});

test("Gemini gets its call ids and stale signatures back, but no generated id", async () => {
  const parts = [
    { functionCall: { id: "call_7", name: "task_get", args: {} }, thoughtSignature: "SIGNED" },
    { functionCall: { name: "task_get", args: {} } },
  ];
  const { contents } = await getSecondRequestBody("google", buildGeminiStream(parts), { isReasoningStale: true });
  expect(contents[1].parts).toEqual(parts);
  expect(contents[2].parts.map(({ functionResponse }) => functionResponse.id)).toEqual(["call_7", undefined]);
});

test("Gemini gets the placeholder signature for a call that another model made", async () => {
  const step = buildGeminiStream([{ functionCall: { name: "task_get" } }]);
  const { contents } = await getSecondRequestBody("google", step, { opaque: { model: "google other", sealed: "x" } });
  expect(contents[1].parts[0].thoughtSignature).toBe("skip_thought_signature_validator");
});

test.each(["openai", "azure"])("%s gets reasoning and each message's phase back", async (kind) => {
  const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SECRET" };
  const call = { type: "function_call", call_id: "a", name: "task_get", arguments: "{}" };
  const step = buildResponsesStream([reasoning, { type: "message", phase: "commentary", text: "Looking" }, call]);
  const { input, include } = await getSecondRequestBody(kind, step);
  expect(include).toEqual(["reasoning.encrypted_content"]);
  expect(input.slice(1, 4)).toEqual([
    reasoning,
    { type: "message", role: "assistant", content: "Looking", phase: "commentary" },
    call,
  ]);
});

test("an earlier answer has the phase final_answer, unless the server rejects the field", async () => {
  const responses = [buildErrorResponse("Unknown parameter: 'input[1].phase'."), buildTextStream("openai")];
  const { requestReply, requests } = await startLoopbackProvider("openai", responses);
  await requestReply({ messages: [sampleQuestion, { role: "assistant", text: "Answer" }, sampleQuestion] });
  expect(requests.map(({ body }) => body.input[1].phase)).toEqual(["final_answer", undefined]);
});

test.each(["custom", "workers-ai"])("%s gets reasoning_content back, also if it is stale", async (kind) => {
  const step = buildChatStream([{ reasoning_content: "SECRET " }, { reasoning_content: "plan" }, buildChatCallDelta()]);
  const { messages } = await getSecondRequestBody(kind, step, { isReasoningStale: true });
  expect(messages[1].reasoning_content).toBe("SECRET plan");
});

test("a server that sent no reasoning gets no reasoning field", async () => {
  const { messages } = await getSecondRequestBody("custom", buildChatStream([buildChatCallDelta()]));
  expect(Object.keys(messages[1])).toEqual(["role", "content", "tool_calls"]);
});

test("OpenRouter gets reasoning_details back joined, without unsigned or stale entries", async () => {
  const claudeText = { type: "reasoning.text", format: "anthropic-claude-v1" };
  const encrypted = { type: "reasoning.encrypted", format: "google-gemini-v1", data: "SECRET" };
  const fragments = [
    { ...claudeText, text: "SEC" },
    { ...claudeText, text: "RET" },
    { ...claudeText, signature: "SIGNED" },
    { type: "reasoning.text", format: "google-gemini-v1", text: "Unsigned" },
    encrypted,
  ];
  const step = buildChatStream([
    ...fragments.map((fragment) => ({ reasoning_details: [fragment] })),
    buildChatCallDelta(),
  ]);
  const getDetails = async (fields) =>
    (await getSecondRequestBody("gateway", step, fields)).messages[1].reasoning_details;
  expect(await getDetails({})).toEqual([{ ...claudeText, text: "SECRET", signature: "SIGNED" }, encrypted]);
  expect(await getDetails({ isReasoningStale: true })).toEqual([encrypted]);
});

test("a call without an id gets its extra_content back", async () => {
  const step = buildChatStream([{ tool_calls: [{ function: { name: "task_get" }, extra_content: "SIGNED" }] }]);
  expect((await getSecondRequestBody("custom", step)).messages[1].tool_calls[0].extra_content).toBe("SIGNED");
});

test.each([
  ["custom", { a: { google: { thought_signature: "SIGNED" } } }],
  ["anthropic", [buildThinking("SIGNED")]],
  ["openai", [{ type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SIGNED" }]],
  ["google", { 0: "SIGNED" }],
])("%s gets a provider state in the format of release 0.1.0 back", async (kind, state) => {
  const { env, requestReply, requests } = await startLoopbackProvider(kind, [buildTextStream(kind)]);
  const opaque = { model: `${kind} scripted`, sealed: encryptText(env, JSON.stringify(state)) };
  const step = { text: "Looking", calls: [{ id: "a", name: "task_get", arguments: "{}" }], opaque };
  await requestReply({ tools, messages: [sampleQuestion, ...buildStepMessages(step)] });
  expect(requests[0].json).toMatch(/Looking.*Result/);
  expect(requests[0].json).toContain('"SIGNED"');
});
