import { LLMock } from "@copilotkit/aimock";
import { afterAll, beforeAll, expect, test } from "vitest";
import { buildModelConfig } from "../../../shared/server/models/config.ts";
import { connectModel } from "../../../shared/server/models/connect.ts";
import { buildToolResultMessages, sampleTools } from "../../support/models/adapters.ts";

// Our fake model server could share a misreading of an API with the adapters, so this test uses a third-party mock.
const mock = new LLMock({ port: 0, host: "127.0.0.1" });

beforeAll(async () => {
  mock.on({ hasToolResult: true }, { content: "It is in progress, and due today.", reasoning: "SECRET" });
  mock.onMessage("Hi", { toolCalls: [{ name: "task_get", arguments: { task: "ASG-1" } }] });
  await mock.start();
});
afterAll(() => mock.stop());

test.each([
  ["custom", "/v1"],
  ["openai", "/v1"],
  ["anthropic", "/v1"],
  ["google", "/v1beta"],
])("%s completes a tool call and its answer against aimock", async (kind, path) => {
  const config = buildModelConfig({ id: "aip_1", kind, defaultModel: "any", baseUrl: mock.url + path });
  const model = connectModel({ COLLOQUY_SECRET: "secret" }, config);
  const requestReply = (messages) =>
    model.stream({ messages, tools: sampleTools, signal: new AbortController().signal }, () => {});
  const firstReply = await requestReply([{ role: "user", text: "Hi" }]);
  expect(firstReply.calls).toMatchObject([{ name: "task_get", arguments: '{"task":"ASG-1"}' }]);
  expect(await requestReply(buildToolResultMessages(firstReply))).toMatchObject({
    text: "It is in progress, and due today.",
    finish: "stop",
  });
});
