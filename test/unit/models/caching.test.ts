import { expect, test } from "vitest";
import { chatCompletionsProtocol } from "../../../shared/server/models/protocols/chat-completions.ts";
import { sampleTools as tools } from "../../support/models/adapters.ts";
import {
  buildAnthropicStream,
  buildChatStream,
  buildGeminiStream,
  buildResponsesStream,
  buildTextStream,
  sampleQuestion,
  startLoopbackProvider,
} from "../../support/models/loopback-provider.ts";

const cacheKey = "conversation-1";

async function getSentRequest(kind, options = {}, request = { cacheKey }) {
  const { requestReply, requests } = await startLoopbackProvider(kind, [buildTextStream(kind)], options);
  await requestReply({ system: "System", ...request });
  return requests[0];
}

test.each(["custom", "openai", "anthropic", "google", "workers-ai"])(
  "%s serializes a request so that it repeats the previous one up to the end of its messages",
  async (kind) => {
    const { requestReply, requests } = await startLoopbackProvider(kind, Array(2).fill(buildTextStream(kind)));
    const request = { system: "System", tools, cacheKey };
    await requestReply({ ...request, maxOutputTokens: 100, temperature: 0 });
    const messages = [sampleQuestion, { role: "assistant", text: "Hi" }, { role: "user", text: "Next" }];
    await requestReply({ ...request, messages, toolChoice: "none", effort: "low" });
    const [prefix] = /^.*"Question"(\}\])?\}/.exec(requests[0].json);
    expect(prefix).toMatch(/Read a Task.*System/);
    expect(requests[1].json.slice(0, prefix.length)).toBe(prefix);
  },
);

test("Anthropic gets cache breakpoints, except in a request that no other extends", async () => {
  const cache_control = { type: "ephemeral" };
  expect((await getSentRequest("anthropic")).body).toMatchObject({ cache_control, system: [{ cache_control }] });
  expect((await getSentRequest("anthropic", {}, {})).json).not.toContain("cache_control");
});

test.each([
  ["openai", {}, { body: { prompt_cache_key: cacheKey } }],
  ["azure", {}, { body: { prompt_cache_key: cacheKey } }],
  ["xai", {}, { headers: { "x-grok-conv-id": cacheKey } }],
  ["workers-ai", {}, { headers: { "x-session-affinity": cacheKey } }],
  [
    "gateway",
    { path: "/openrouter", model: "anthropic/claude" },
    { headers: { "x-session-id": cacheKey }, body: { cache_control: { type: "ephemeral" } } },
  ],
])("%s gets its cache controls", async (kind, options, expected) => {
  expect(await getSentRequest(kind, options)).toMatchObject(expected);
});

test("OpenAI gets prompt_cache_key through chat completions too", () => {
  const config = { model: "gpt", baseUrl: "https://api.openai.com/v1" };
  const json = chatCompletionsProtocol.buildBody({ config, messages: [], cacheKey, rejectedFeatures: new Set() });
  expect(JSON.parse(json).prompt_cache_key).toBe(cacheKey);
});

test.each(["custom", "groq", "bedrock", "google"])("%s gets no cache control", async (kind) => {
  expect(JSON.stringify(await getSentRequest(kind, { model: "anthropic/claude" }))).not.toMatch(
    /conversation-1|cache_control/,
  );
});

test("a cache key that exceeds OpenAI's limit is hashed", async () => {
  const { body } = await getSentRequest("openai", {}, { cacheKey: "k".repeat(65) });
  expect(body.prompt_cache_key).toMatch(/^[0-9a-f]{64}$/);
});

const buildChatUsage = (usage, fields = {}) =>
  buildChatStream([], "stop", { usage: usage && { prompt_tokens: 100, completion_tokens: 5, ...usage }, ...fields });
const timings = { cache_n: 80, prompt_n: 20, predicted_n: 5 };
const cacheDetails = { cached_tokens: 80, cache_write_tokens: 15 };

test.each([
  [
    "Anthropic",
    "anthropic",
    buildAnthropicStream([], "end_turn", {
      input_tokens: 5,
      cache_read_input_tokens: 80,
      cache_creation_input_tokens: 15,
    }),
    { cacheWriteTokens: 15 },
  ],
  [
    "OpenAI",
    "openai",
    buildResponsesStream([], { usage: { input_tokens: 100, output_tokens: 5, input_tokens_details: cacheDetails } }),
    { cacheWriteTokens: 15 },
  ],
  [
    "Gemini",
    "google",
    buildGeminiStream([], "STOP", { promptTokenCount: 100, cachedContentTokenCount: 80, candidatesTokenCount: 5 }),
    {},
  ],
  ["OpenRouter", "gateway", buildChatUsage({ prompt_tokens_details: cacheDetails }), { cacheWriteTokens: 15 }],
  [
    "xAI",
    "xai",
    buildChatUsage({ total_tokens: 150, prompt_tokens_details: { cached_tokens: 80 } }),
    { outputTokens: 50 },
  ],
  ["DeepSeek", "custom", buildChatUsage({ prompt_cache_hit_tokens: 80 }), {}],
  ["llama.cpp", "custom", buildChatUsage({}, { timings }), {}],
  ["llama.cpp without usage", "custom", buildChatUsage(undefined, { timings }), {}],
  ["Workers AI", "workers-ai", buildChatUsage({ prompt_tokens_details: { cached_tokens: 80 } }), {}],
  [
    "a server whose counts exceed the total",
    "custom",
    buildChatUsage({ prompt_tokens_details: { cached_tokens: 500, cache_write_tokens: -1 } }),
    { cachedInputTokens: 100 },
  ],
])("reads the cached token counts of %s", async (_, kind, response, expected) => {
  const { usage } = await (await startLoopbackProvider(kind, [response])).requestReply();
  expect(usage).toEqual({ inputTokens: 100, cachedInputTokens: 80, outputTokens: 5, ...expected });
});
