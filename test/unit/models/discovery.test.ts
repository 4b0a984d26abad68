import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { modelLimits } from "../../../shared/api/models/limits.ts";
import { thinkingBudgets } from "../../../shared/server/models/adapter.ts";
import { buildModelConfig, getDeploymentModelConfig, getServerRootUrl } from "../../../shared/server/models/config.ts";
import { discoverModelConfig } from "../../../shared/server/models/discovery.ts";
import { encryptText } from "../../../shared/server/platform/crypto.ts";
import { listenOnLoopback } from "../../support/http.ts";

const env = { COLLOQUY_SECRET: "secret" };

/** `routes` maps `METHOD /path` to a JSON response, or to a function that writes the response. */
async function startProvider(kind, routes, settings = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const route = `${request.method} ${request.url}`;
    requests.push({ route, headers: request.headers, body: await text(request) });
    const reply = routes[route];
    if (typeof reply === "function") return reply(response);
    response.writeHead(reply ? 200 : 404, { "Content-Type": "application/json" }).end(JSON.stringify(reply ?? {}));
  });
  const baseUrl = `${await listenOnLoopback(server)}/v1`;
  onTestFinished(() => server.close().closeAllConnections());
  const provider = { id: "aip_1", kind, defaultModel: "m", baseUrl, config: settings };
  const config = buildModelConfig(provider, encryptText(env, "KEY"));
  return { baseUrl, config, requests, discover: () => discoverModelConfig(env, config) };
}

function advanceClock(durationMs) {
  const spy = vi.spyOn(Date, "now");
  spy.mockReturnValue(Date.now() + durationMs);
  onTestFinished(() => spy.mockRestore());
}

const buildListRoutes = (fields) => ({ "GET /v1/models": { data: [{ id: "other" }, { id: "m", ...fields }] } });

const buildOllamaRoutes = (trainedTokens, fields = {}) => ({
  ...buildListRoutes({ owned_by: "library" }),
  "GET /api/version": { version: "0.24.0" },
  "POST /api/show": {
    capabilities: ["completion", "tools"],
    model_info: { "general.architecture": "qwen3", "qwen3.context_length": trainedTokens },
    ...fields,
  },
});

test.each([
  ["vLLM", "custom", buildListRoutes({ max_model_len: 8192 }), { contextTokens: 8192, maxOutputTokens: 2048 }],
  [
    "Groq",
    "groq",
    buildListRoutes({ context_window: 131_072, max_completion_tokens: 16_384 }),
    { contextTokens: 131_072, maxOutputTokens: 16_384 },
  ],
  [
    "OpenRouter",
    "gateway",
    buildListRoutes({
      context_length: 163_840,
      top_provider: { context_length: 65_536, max_completion_tokens: null },
      architecture: { input_modalities: ["text"] },
      supported_parameters: ["temperature"],
    }),
    { contextTokens: 65_536, maxOutputTokens: 4096, supportsTools: false, supportsImages: false },
  ],
  [
    "llama.cpp",
    "custom",
    {
      "GET /v1/models": { data: [{ id: "file.gguf", owned_by: "llamacpp", meta: { n_ctx_train: 131_072 } }] },
      "GET /props?model=m": {
        default_generation_settings: { n_ctx: 8192 },
        modalities: { vision: false },
        chat_template_caps: { supports_tools: false, supports_tool_calls: true },
      },
    },
    { contextTokens: 8192, maxOutputTokens: 2048, supportsTools: false, supportsImages: false },
  ],
  [
    "Anthropic",
    "anthropic",
    {
      "GET /v1/models/m": {
        max_input_tokens: 1_000_000,
        max_tokens: 128_000,
        capabilities: { image_input: { supported: false } },
      },
    },
    { contextTokens: modelLimits.discoveredContextTokens, maxOutputTokens: 32_768, supportsImages: false },
  ],
  [
    "Gemini",
    "google",
    { "GET /v1/models/m": { inputTokenLimit: 131_072, outputTokenLimit: 8192 } },
    { contextTokens: 131_072, maxOutputTokens: 8192 },
  ],
  [
    "Ollama",
    "ollama",
    buildOllamaRoutes(40_960),
    { hasOllamaApi: true, contextTokens: 16_384, maxOutputTokens: 4096, supportsTools: true, supportsImages: false },
  ],
  ["Ollama with a small model", "ollama", buildOllamaRoutes(8192), { contextTokens: 8192 }],
  [
    "Ollama with a configured window",
    "ollama",
    buildOllamaRoutes(131_072, { serving_context_length: 65_536 }),
    { contextTokens: 65_536 },
  ],
  [
    "Ollama with a Modelfile's window",
    "ollama",
    buildOllamaRoutes(40_960, { parameters: "top_k    20\nnum_ctx    32768" }),
    { contextTokens: 32_768 },
  ],
  [
    "Ollama with a cloud model",
    "ollama",
    buildOllamaRoutes(131_072, { remote_host: "https://ollama.example" }),
    { contextTokens: 131_072 },
  ],
])("reads the model record of %s, and sends the key", async (_provider, kind, routes, expected) => {
  const { discover, requests } = await startProvider(kind, routes);
  expect(await discover()).toMatchObject(expected);
  for (const { headers } of requests)
    expect(headers.authorization ?? headers["x-api-key"] ?? headers["x-goog-api-key"]).toMatch(/KEY$/);
});

test("reads a Workers AI model's window from the catalog", async () => {
  const properties = [
    { property_id: "context_window", value: "24000" },
    { property_id: "function_calling", value: "true" },
  ];
  const models = async () => [
    { name: "@cf/llama-lora", properties: [] },
    { name: "@cf/llama", properties },
  ];
  const deployment = { AI: { models }, MODEL_NAME: "@cf/llama" };
  expect(await discoverModelConfig(deployment, getDeploymentModelConfig(deployment))).toMatchObject({
    contextTokens: 24_000,
    maxOutputTokens: 6000,
    supportsTools: true,
    supportsImages: false,
  });
});

test("the output limit leaves room for default reasoning, and for a thinking budget within the model's limit", async () => {
  const anthropic = await startProvider("anthropic", {
    "GET /v1/models/m": { max_input_tokens: 200_000, max_tokens: 64_000 },
  });
  for (const { maxOutputTokens } of [anthropic.config, await anthropic.discover()]) {
    expect(maxOutputTokens).toBeGreaterThan(30_000);
    expect(maxOutputTokens + thinkingBudgets.high).toBeLessThanOrEqual(64_000);
  }
  const gemini = await startProvider("google", {
    "GET /v1/models/m": { inputTokenLimit: 1_048_576, outputTokenLimit: 65_536 },
  });
  expect([gemini.config, await gemini.discover()]).toMatchObject(Array(2).fill({ maxOutputTokens: 32_768 }));
});

test("recognizes Ollama behind the deployment's MODEL_BASE_URL", async () => {
  const { baseUrl, requests } = await startProvider("custom", buildOllamaRoutes(40_960));
  const settings = { MODEL_BASE_URL: baseUrl, MODEL_NAME: "qwen3" };
  const config = await discoverModelConfig(settings, getDeploymentModelConfig(settings));
  expect(config).toMatchObject({ provider: "custom", hasOllamaApi: true, contextTokens: 16_384 });
  expect(requests.at(-1).body).toBe('{"model":"qwen3"}');
});

test("sends no POST to a server that is not Ollama", async () => {
  const { config, discover, requests } = await startProvider("custom", buildListRoutes({}));
  expect(await discover()).toEqual(config);
  expect(requests.map(({ route }) => route)).toEqual(["GET /v1/models", "GET /api/version"]);
});

test("explicit settings win", async () => {
  const settings = { context_tokens: 300_000, max_output_tokens: 9000, supports_tools: false, supports_images: true };
  const { config, discover } = await startProvider("ollama", buildOllamaRoutes(8192), settings);
  expect(await discover()).toEqual({ ...config, hasOllamaApi: true });
});

test("a snapshot stored without presetFields keeps its values", async () => {
  const { config } = await startProvider("custom", buildListRoutes({ max_model_len: 8192 }));
  const { presetFields: _presetFields, ...snapshot } = config;
  expect(await discoverModelConfig(env, snapshot)).toEqual(snapshot);
});

test("a host named v1 stays the origin of every request", () => {
  expect(getServerRootUrl({ baseUrl: "http://v1" })).toBe("http://v1");
  expect(getServerRootUrl({ baseUrl: "http://v1/proxy/v1" })).toBe("http://v1/proxy");
});

describe("the cache", () => {
  test("serves a result until it expires, and keeps it if the refresh fails", async () => {
    const routes = buildListRoutes({ max_model_len: 8192 });
    const { discover, requests } = await startProvider("custom", routes);
    const discoverWindow = async () => [(await discover()).contextTokens, requests.length];
    expect([await discoverWindow(), await discoverWindow()]).toEqual(Array(2).fill([8192, 1]));

    routes["GET /v1/models"] = (response) => response.writeHead(503).end();
    advanceClock(modelLimits.discoveryCacheMs);
    expect([await discoverWindow(), await discoverWindow()]).toEqual(Array(2).fill([8192, 2]));

    Object.assign(routes, buildListRoutes({ max_model_len: 16_384 }));
    advanceClock(modelLimits.discoveryRetryMs);
    expect(await discoverWindow()).toEqual([16_384, 3]);
  });

  test.each([
    ["an error", (response) => response.writeHead(500).end()],
    ["invalid JSON", (response) => response.end("{")],
    ["another shape", { data: "none" }],
    ["a redirect", (response) => response.writeHead(307, { Location: "/elsewhere" }).end()],
    ["no response", () => {}],
    ["a body that never ends", (response) => response.write("{")],
  ])("%s leaves the preset, and is not requested again at once", async (_failure, reply) => {
    const { config, discover, requests } = await startProvider("custom", { "GET /v1/models": reply });
    expect([await discover(), await discover()]).toEqual([config, config]);
    expect(requests).toHaveLength(1);
  });

  test.each([0, -1, 1.5, "8192", null])("ignores a window of %j", async (max_model_len) => {
    const { config, discover } = await startProvider("custom", buildListRoutes({ max_model_len }));
    expect(await discover()).toEqual(config);
  });

  test.each([
    ["starts", "GET /v1/models", (response) => response.destroy()],
    ["has pulled the model", "POST /api/show", undefined],
  ])("asks again soon, so that it notices when Ollama %s", async (_event, route, reply) => {
    const routes = { ...buildOllamaRoutes(8192), [route]: reply };
    const { discover } = await startProvider("custom", routes);
    expect((await discover()).contextTokens).not.toBe(8192);
    Object.assign(routes, buildOllamaRoutes(8192));
    advanceClock(modelLimits.discoveryReconnectMs);
    expect(await discover()).toMatchObject({ hasOllamaApi: true, contextTokens: 8192 });
  });
});
