import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { buildModelConfig } from "../../../shared/server/models/config.ts";
import { testConnection } from "../../../workers/routes/models/connection-test.ts";
import { listenOnLoopback } from "../../support/http.ts";

const buildError = (status, message, code = undefined) => ({ status, body: { error: { message, code } } });
const buildList = (...ids) => ({ status: 200, body: { data: ids.map((id) => ({ id })) } });

const routeMissing = { status: 404, body: "404 page not found" };
const modelMissing = buildError(404, "The model `qwen3` does not exist", "model_not_found");
const webPage = { status: 200, body: "<html>Choose a model</html>" };

/** Tests the model `qwen3` on a server that answers its model list with `list`, and each completion with `chat`. */
async function testServer({ list, chat, kind = "custom" }) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const isChat = /\/(completions|responses|messages|chat)$/.test(pathname);
    const { status, body } = isChat ? chat : pathname.endsWith("/models") ? list : routeMissing;
    const isText = typeof body === "string";
    response.writeHead(status, { "Content-Type": isText ? "text/html" : "application/json" });
    response.end(isText ? body : JSON.stringify(body));
  });
  const baseUrl = `${await listenOnLoopback(server)}/v1`;
  onTestFinished(() => server.close().closeAllConnections());
  return testConnection({}, buildModelConfig({ id: crypto.randomUUID(), kind, defaultModel: "qwen3", baseUrl }));
}

test.each([
  ["404, and the list lacks it", { list: buildList("gemma"), chat: routeMissing }],
  ["404, and there is no list", { list: routeMissing, chat: modelMissing }],
  ["404, and the key may not read the list", { list: buildError(403, "Missing scopes"), chat: modelMissing }],
  ["404 from an Anthropic gateway with no list", { kind: "anthropic", list: routeMissing, chat: modelMissing }],
  ["400, as from OpenRouter", { list: buildList("gemma"), chat: buildError(400, "qwen3 is not a valid model ID") }],
  ["403, as from a restricted key", { list: buildList("gemma"), chat: buildError(403, "No access") }],
  ["404 from Azure, which lists no deployments", { kind: "azure", list: buildList("qwen3"), chat: modelMissing }],
])("a wrong model name is not reported as a wrong address: %s", async (_, server) => {
  const { problem } = await testServer(server);
  expect(problem).toMatchObject({ field: "default_model", message: expect.stringContaining("named qwen3") });
  expect(problem.message).not.toContain("address");
});

test.each([
  ["404 for every path", routeMissing],
  ["404 that quotes the path", buildError(404, "Invalid URL (POST /v1/chat/completions)")],
  ["an HTML 404 page", { ...webPage, status: 404 }],
  ["405 for every path", { status: 405, body: "" }],
  ["a web page for every path", webPage],
])("a wrong address is not reported as a wrong model name: %s", async (_, response) => {
  const { problem } = await testServer({ list: response, chat: response });
  expect(problem).toMatchObject({ field: "base_url", message: expect.stringContaining("ends in /v1") });
  expect(problem.message).not.toContain("model");
});

test("a listed model whose endpoint is missing is reported as a wrong provider type", async () => {
  const { problem } = await testServer({ kind: "openai", list: buildList("qwen3"), chat: routeMissing });
  expect(problem).toMatchObject({ field: null, message: expect.stringContaining('choose "OpenAI-compatible"') });
});

test("a name without its :latest tag counts as listed", async () => {
  const { problem } = await testServer({ list: buildList("qwen3:latest"), chat: buildError(500, "Out of memory") });
  expect(problem).toMatchObject({ code: "model_unavailable", field: null });
});

test("the most similar names are suggested first", async () => {
  const list = buildList("a", "b", "c", "d", "e", "vendor/Qwen3-32B");
  const { problem } = await testServer({ list, chat: modelMissing });
  expect(problem.message).toBe("The provider has no model named qwen3. It has vendor/Qwen3-32B, a, b, c, d.");
});

test("the result has the context window and abilities that the provider reports", async () => {
  const entry = {
    id: "qwen3",
    context_length: 40_960,
    architecture: { input_modalities: ["text"] },
    supported_parameters: ["temperature"],
  };
  const chat = { status: 200, body: { choices: [{ message: { content: "Hello" }, finish_reason: "stop" }] } };
  expect(await testServer({ list: { status: 200, body: { data: [entry] } }, chat })).toMatchObject({
    ok: true,
    context_tokens: 40_960,
    supports_images: false,
    supports_tools: false,
    warning: expect.stringContaining("according to its provider"),
  });
});
