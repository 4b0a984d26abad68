import { expect, test } from "vitest";
import { sampleTools as tools } from "../../support/models/adapters.ts";
import {
  buildAnthropicStream,
  buildChatCallDelta,
  buildChatStream,
  buildErrorResponse,
  buildStepMessages,
  buildTextStream,
  sampleQuestion,
  startLoopbackProvider,
} from "../../support/models/loopback-provider.ts";

const CLAUDE_REJECTION = buildErrorResponse('tool_choice: type "tool" and "any" are not supported for this model.');
const callResponse = buildChatStream([buildChatCallDelta()], "tool_calls");
const textResponse = buildTextStream("custom", "Answer");
const forcedRequest = { tools, toolChoice: { name: "task_get" } };

test("a forced tool that Claude rejects becomes an instruction, which later requests repeat", async () => {
  const step = buildAnthropicStream([{ type: "tool_use", id: "a", name: "task_get" }], "tool_use");
  const { requestReply, requests } = await startLoopbackProvider("anthropic", [CLAUDE_REJECTION, step, step]);
  const question = { ...sampleQuestion, nextToolChoice: forcedRequest.toolChoice };
  const reply = await requestReply({ ...forcedRequest, messages: [question] });
  await requestReply({ tools, toolChoice: "required", messages: [question, ...buildStepMessages(reply)] });
  const [, first, second] = requests.map(({ body }) => body);
  expect(first).toMatchObject({ tool_choice: { type: "auto" }, tools: [{ name: "task_get" }] });
  expect(first.messages[0].content[0].text).toMatch(/^Question\n\n.*must call the tool task_get/);
  expect(second.messages[0]).toEqual(first.messages[0]);
  expect(second.messages[2].content).toEqual([
    { type: "tool_result", tool_use_id: "a", content: "Result" },
    { type: "text", text: expect.stringContaining("must call one of the tools") },
  ]);
});

test("fails, and emits no text, if the model ignores the instruction", async () => {
  const { requestReply, textDeltas } = await startLoopbackProvider("anthropic", [
    CLAUDE_REJECTION,
    buildTextStream("anthropic"),
  ]);
  await expect(requestReply(forcedRequest)).rejects.toMatchObject({ code: "model_ignored_tool_choice" });
  expect(textDeltas).toEqual([]);
});

test("a server that ignores a named tool is asked again with `required` and an instruction", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 2 };
  const responses = [[{ content: "Answer" }], [{ content: "Looking" }, buildChatCallDelta()]].map((deltas) =>
    buildChatStream(deltas, "stop", { usage }),
  );
  const { requestReply, requests, textDeltas } = await startLoopbackProvider("custom", responses);
  expect(await requestReply(forcedRequest)).toMatchObject({
    calls: [{ id: "a" }],
    usage: { inputTokens: 20, outputTokens: 4 },
  });
  expect(requests[1].body).toMatchObject({
    tool_choice: "required",
    messages: [{ content: expect.stringContaining("task_get") }],
  });
  expect(textDeltas).toEqual(["Looking"]);
});

test("a call of another tool does not satisfy a named tool choice", async () => {
  const { requestReply } = await startLoopbackProvider(
    "custom",
    Array(2).fill(buildChatStream([buildChatCallDelta("search")])),
  );
  await expect(requestReply(forcedRequest)).rejects.toMatchObject({ code: "model_ignored_tool_choice" });
});

test("a server that rejects every tool_choice keeps the tools", async () => {
  const rejection = buildErrorResponse("Thinking mode does not support this tool_choice");
  const { requestReply, requests } = await startLoopbackProvider("custom", [rejection, textResponse]);
  await requestReply({ tools, toolChoice: "none" });
  expect(requests[1].body).not.toHaveProperty("tool_choice");
  expect(requests[1].json).toMatch(/Read a Task.*Do not call a tool/);
});

test("a call under `none` is never returned", async () => {
  const { requestReply, requests } = await startLoopbackProvider("custom", [callResponse, textResponse, callResponse]);
  expect((await requestReply({ tools, toolChoice: "none" })).text).toBe("Answer");
  await expect(requestReply({ tools, toolChoice: "none" })).rejects.toMatchObject({
    code: "model_ignored_tool_choice",
  });
  expect(requests.map(({ json }) => json.includes("Do not call a tool"))).toEqual([false, true, true]);
});

test("a forced call fails if the model has no tools", async () => {
  const { requestReply } = await startLoopbackProvider("custom", [
    buildErrorResponse("gemma does not support tools"),
    textResponse,
  ]);
  await expect(requestReply(forcedRequest)).rejects.toThrow("this model cannot call tools");
});
