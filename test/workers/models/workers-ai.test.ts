import { expect, test } from "vitest";
import { createScriptedModel, sampleTools } from "../../support/models/adapters.ts";

const buildStreamReply = (...events) => ({
  status: 200,
  headers: { "Content-Type": "text/event-stream" },
  body: `${events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")}data: [DONE]\n\n`,
});

test("the native Workers AI stream format yields text, tool calls and the final token counts", async () => {
  const call = { name: "task_get", arguments: { task: "ASG-1" } };
  const usage = { prompt_tokens: 31, completion_tokens: 7 };
  const model = await createScriptedModel("workers-ai", [
    buildStreamReply(
      { response: "ASG-", tool_calls: [] },
      { response: 1 },
      { tool_calls: [call] },
      { response: "", usage },
    ),
  ]);
  expect(await model.requestReply({ tools: sampleTools })).toMatchObject({
    textDeltas: ["ASG-", "1"],
    calls: [{ name: "task_get", arguments: '{"task":"ASG-1"}' }],
    usage: { inputTokens: 31, outputTokens: 7 },
  });
});

test("a forced tool call that the model emits as text is parsed as a tool call", async () => {
  const model = await createScriptedModel("workers-ai", [
    { chunks: ['{"name":"task_get",', '"arguments":{"task":"ASG-1"}}'] },
  ]);
  expect(await model.requestReply({ tools: sampleTools, toolChoice: { name: "task_get" } })).toMatchObject({
    text: "",
    calls: [{ name: "task_get", arguments: '{"task":"ASG-1"}' }],
  });
});
