import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { buildModelConfig, getDeploymentModelConfig } from "../../../shared/server/models/config.ts";
import { connectModel } from "../../../shared/server/models/connect.ts";
import { discoverModelConfig } from "../../../shared/server/models/discovery.ts";
import { listenOnLoopback } from "../../support/http.ts";
import { createModelScript } from "../../support/model.ts";
import { buildToolResultMessages, createScriptedModel, sampleTools } from "../../support/models/adapters.ts";

const buildQuestion = (tokenCount) => ({
  messages: [{ role: "user", text: "word".repeat(tokenCount) }],
  signal: new AbortController().signal,
});

const buildRawReply = (...chunks) => ({
  status: 200,
  headers: { "Content-Type": "application/x-ndjson" },
  body: chunks.map((chunk) => JSON.stringify(chunk)).join("\n"),
});

const toolsWithWrapper = [
  ...sampleTools,
  { name: "tool_call", description: "Run a further tool", parameters: { type: "object", properties: {} } },
];

test("the README's settings get a constant window above Ollama's default, and an error on overflow", async () => {
  const script = await createModelScript(["Short", "Long"], { dialect: "ollama" });
  const env = { MODEL_BASE_URL: script.baseUrl, MODEL_NAME: "qwen3" };
  const model = connectModel(env, await discoverModelConfig(env, getDeploymentModelConfig(env)));
  const requestReply = (tokenCount) => model.stream(buildQuestion(tokenCount), () => {});
  expect([await requestReply(10), await requestReply(10_000)]).toMatchObject([{ text: "Short" }, { text: "Long" }]);
  await expect(requestReply(20_000)).rejects.toMatchObject({ code: "model_context_exceeded" });
  const body = { truncate: false, shift: false, options: { num_ctx: 16_384, num_predict: 4096 } };
  expect(await script.getRequestDetails()).toMatchObject(Array(3).fill({ path: "/api/chat", body }));
});

test("sends reasoning back with its tool call, and reads cached tokens", async () => {
  const usage = { input: 100, cached: 90, output: 5 };
  const model = await createScriptedModel("ollama", [
    { reasoning: "Look it up.", calls: [{ name: "task_get", arguments: { task: "ASG-1" } }] },
    { text: "Done", usage },
  ]);
  const firstReply = await model.requestReply({ tools: sampleTools });
  const reply = await model.requestReply({ tools: sampleTools, messages: buildToolResultMessages(firstReply) });
  expect(reply.usage).toMatchObject({ inputTokens: 100, cachedInputTokens: 90 });
  expect((await model.getRequests())[1].messages.slice(1)).toMatchObject([
    { thinking: "Look it up.", tool_calls: [{ function: { name: "task_get", arguments: { task: "ASG-1" } } }] },
    { role: "tool", tool_name: "task_get" },
  ]);
});

test("a tool named tool_call receives only its own calls", async () => {
  const calls = [{ name: "task_get" }, { name: "call_tool", arguments: { name: "reminder_list" } }];
  const model = await createScriptedModel("ollama", [{ calls }, "Done"]);
  const request = { system: "Use tool_call for the rest.", tools: toolsWithWrapper };
  const reply = await model.requestReply(request);
  expect(reply.calls.map(({ name }) => name)).toEqual(["task_get", "tool_call"]);
  await model.requestReply({ ...request, messages: buildToolResultMessages(reply) });
  expect(await model.getRequestJson(1)).not.toMatch(/\btool_call\b/);
});

test("reads a last line that has no newline", async () => {
  const model = await createScriptedModel("ollama", [
    buildRawReply({ message: { content: "Hé" } }, { message: { content: "llo" }, done: true, done_reason: "length" }),
  ]);
  expect(await model.requestReply()).toMatchObject({ text: "Héllo", finish: "length" });
});

test("an interrupted generation is not a complete answer", async () => {
  const model = await createScriptedModel("ollama", [buildRawReply({ message: { content: "Half" } }, { done: true })]);
  await expect(model.requestReply()).rejects.toMatchObject({ code: "model_bad_response" });
});

describe("a server that speaks only chat completions", () => {
  async function connectToServer(missingRouteStatus, message) {
    const requests = [];
    const server = createServer(async (request, response) => {
      requests.push({ path: request.url, body: await json(request) });
      if (request.url !== "/v1/chat/completions") return response.writeHead(missingRouteStatus).end();
      response.writeHead(200, { "Content-Type": "application/json" });
      response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
    });
    const baseUrl = await listenOnLoopback(server);
    onTestFinished(() => server.close().closeAllConnections());
    const model = connectModel({}, buildModelConfig({ id: "aip_1", kind: "ollama", defaultModel: "m", baseUrl }));
    const requestReply = () => model.stream({ ...buildQuestion(1), tools: toolsWithWrapper }, () => {});
    return { requests, replies: [await requestReply(), await requestReply()] };
  }

  const listWrapperNames = (requests) => requests.slice(1).map(({ body }) => body.tools[1].function.name);

  test.each([403, 404, 405, 501])("is used after /api/chat has returned %i once", async (status) => {
    const { requests, replies } = await connectToServer(status, { content: "Hello" });
    expect(replies).toMatchObject([{ text: "Hello" }, { text: "Hello" }]);
    expect(requests.map(({ path }) => path)).toEqual(["/api/chat", "/v1/chat/completions", "/v1/chat/completions"]);
    expect(listWrapperNames(requests)).toEqual(["tool_call", "tool_call"]);
  });

  test("gets the alias once it has misparsed a call", async () => {
    const tool_calls = [{ id: "call_1", function: { name: "tool_call", arguments: '{"task":"ASG-1"}' } }];
    const { requests } = await connectToServer(404, { tool_calls });
    expect(listWrapperNames(requests)).toEqual(["tool_call", "call_tool"]);
  });
});
