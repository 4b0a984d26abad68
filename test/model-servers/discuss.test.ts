import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { fetchMessage, listMessages, sendAndWaitForResponse, sendMessage } from "../support/discuss.ts";
import { createRemoteTeam } from "../support/remote-team.ts";
import { startTestServer } from "../support/server.ts";
import { startLlamaCpp, startOllama, startRecordingProxy } from "./servers.ts";
import { GO_WITH_TOOLS, GO_WITHOUT_TOOLS, JINJA_WITH_TOOLS, JINJA_WITHOUT_TOOLS } from "./templates.ts";
import { TOOL_CALL, TOOL_TRIGGER } from "./tiny-model.ts";

/** Takes 15,000 of the tiny model's tokens, which is three times Colloquy's estimate. */
const OVERFLOWING_TEXT = "é".repeat(7500);

let colloquy: Awaited<ReturnType<typeof startTestServer>>;
let ollama: Awaited<ReturnType<typeof startOllama>>;

beforeAll(async () => {
  ollama = await startOllama({
    tools: { template: GO_WITH_TOOLS },
    configured: { template: GO_WITH_TOOLS, parameters: { num_ctx: 16_384 } },
    plain: { template: GO_WITHOUT_TOOLS },
    endless: { template: GO_WITH_TOOLS, isEndless: true },
    small: { template: GO_WITHOUT_TOOLS, contextTokens: 8192 },
  });
  colloquy = await startTestServer();
});
afterAll(() => Promise.all([colloquy?.stop(), ollama?.stop()]));

/** Creates a Workspace whose default model is `model` at `serverUrl`, with no setting but its address. */
async function setUpWorkspace(serverUrl, provider, model, pathPrefix = "/") {
  const { url, exchanges, stop } = await startRecordingProxy(serverUrl, pathPrefix);
  onTestFinished(stop);
  const member = await createRemoteTeam(colloquy);
  const fields = { name: "Tiny", provider, default_model: model, base_url: `${url}/v1` };
  const { id } = await member.requestOk("POST /api/v1/ai-providers", fields);
  await member.requestOk("PUT W/default-model", { ai_provider_id: id });
  exchanges.length = 0;
  return { member, exchanges };
}

async function setUpLlamaCpp(options = {}) {
  const server = await startLlamaCpp({ template: JINJA_WITH_TOOLS, contextTokens: 16_384, ...options });
  onTestFinished(server.stop);
  return setUpWorkspace(server.url, "custom", "tiny");
}

const setUpOllama = (model) => setUpWorkspace(ollama.url, "ollama", model);

async function expectCompleteAnswer(member, question) {
  const { state, content, parts } = await sendAndWaitForResponse(member, question);
  expect({ state, content }, JSON.stringify(parts)).toEqual({
    state: "final",
    content: expect.stringMatching(/end\.$/),
  });
}

async function deliverReminder(member) {
  const due_at = new Date(Date.now() + 2000).toISOString();
  await member.requestOk("POST W/discuss/reminders", { title: "Call Ana", due_at, timezone: "UTC" });
  await expect.poll(async () => (await listMessages(member)).map(({ kind }) => kind)).toContain("reminder");
}

/** Returns the sum of every `field` count that the server reported. */
const sumReportedTokens = (exchanges, field) =>
  exchanges
    .flatMap(({ responseText }) => [...responseText.matchAll(new RegExp(`"${field}":(\\d+)`, "g"))])
    .reduce((total, [, count]) => total + Number(count), 0);

async function getRecordedUsage(member) {
  const { items } = await member.requestOk("GET W/usage");
  const sumField = (field) => items.reduce((total, item) => total + item[field], 0);
  return { inputTokens: sumField("input_tokens"), cachedTokens: sumField("cached_input_tokens") };
}

describe.each([
  {
    server: "llama.cpp",
    setUp: () => setUpLlamaCpp(),
    setUpEndless: () => setUpLlamaCpp({ isEndless: true }),
    usageFields: { input: "prompt_tokens", cached: "cached_tokens" },
  },
  {
    server: "Ollama",
    setUp: () => setUpOllama("tools"),
    setUpEndless: () => setUpOllama("endless"),
    usageFields: { input: "prompt_eval_count", cached: "prompt_eval_cached_count" },
  },
])("$server", ({ setUp, setUpEndless, usageFields }) => {
  test("accepts Discuss's tools, and continues after a tool call", async () => {
    const { member, exchanges } = await setUp();
    await expectCompleteAnswer(member, `Why is it late? ${TOOL_TRIGGER}`);
    expect(exchanges.map(({ status }) => status)).toEqual([200, 200]);
    const [{ body: first }, { body: second }] = exchanges;
    expect(first.tools.map((tool) => tool.function.name)).toContain(TOOL_CALL.name);
    expect(second.tools).toEqual(first.tools);
    expect(second.messages).toMatchObject([
      ...first.messages,
      { tool_calls: [{ function: { name: TOOL_CALL.name } }] },
      { role: "tool", content: expect.not.stringContaining("invalid_request") },
    ]);
  });

  test("the token counts that it reports are recorded as usage", async () => {
    const { member, exchanges } = await setUp();
    for (const question of ["Why is it late?", "Who decided that?", "What should we do?"])
      await expectCompleteAnswer(member, question);
    await expect
      .poll(() => getRecordedUsage(member))
      .toEqual({
        inputTokens: sumReportedTokens(exchanges, usageFields.input),
        cachedTokens: sumReportedTokens(exchanges, usageFields.cached),
      });
  });

  test("a prompt that overflows the context window fails the turn, and the next turn works", async () => {
    const { member, exchanges } = await setUp();
    const response = await sendAndWaitForResponse(member, OVERFLOWING_TEXT);
    expect(exchanges.at(-1).status).toBe(400);
    expect(response.state).toBe("failed");
    expect(JSON.stringify(response.parts)).toContain("model_context_exceeded");
    await expectCompleteAnswer(member, "Why is it late?");
  });

  test("Stop closes the request, and the server takes the next one", async () => {
    const { member, exchanges } = await setUpEndless();
    for (const turnIndex of [0, 1]) {
      const { response } = await sendMessage(member, "Tell me a long story");
      await expect.poll(() => exchanges[turnIndex]?.responseText ?? "").toMatch(/"content":" [a-z]"/);
      await member.requestOk(`POST W/discuss/messages/${response.id}/cancel`, {}, { key: crypto.randomUUID() });
      await expect.poll(() => exchanges[turnIndex].isAborted).toBe(true);
      expect((await fetchMessage(member, response)).state).toBe("cancelled");
    }
  });
});

test.each([
  ["llama.cpp, alternating roles with tools", () => setUpLlamaCpp(), true],
  ["llama.cpp, alternating roles without tools", () => setUpLlamaCpp({ template: JINJA_WITHOUT_TOOLS }), false],
  ["llama.cpp, built-in gemma", () => setUpLlamaCpp({ template: "gemma" }), false],
  ["llama.cpp, built-in mistral-v7", () => setUpLlamaCpp({ template: "mistral-v7" }), false],
  ["llama.cpp, built-in llama3", () => setUpLlamaCpp({ template: "llama3" }), false],
  ["Ollama, with tools", () => setUpOllama("tools"), true],
  ["Ollama, without tools", () => setUpOllama("plain"), false],
])("a reminder between turns causes no rejected request: %s", async (_template, setUp, supportsTools) => {
  const { member, exchanges } = await setUp();
  await expectCompleteAnswer(member, "Why is it late?");
  await deliverReminder(member);
  await expectCompleteAnswer(member, "What should we do?");
  expect(exchanges.map(({ status, body }) => [status, "tools" in body])).toEqual(Array(2).fill([200, supportsTools]));
});

test("Ollama: the connection test reports the window, and a model that has not been pulled", async () => {
  const member = await createRemoteTeam(colloquy);
  const testConnection = (default_model) =>
    member.requestOk("POST W/provider-checks/connection", { provider: "ollama", base_url: ollama.url, default_model });
  expect(await testConnection("small")).toMatchObject({ ok: true, context_tokens: 8192, supports_tools: false });
  expect((await testConnection("absent")).problem).toMatchObject({
    field: "default_model",
    message: expect.stringContaining("ollama pull absent"),
  });
});

test("Ollama behind a proxy that forwards only /v1 parses tool calls from the second one on", async () => {
  const { member, exchanges } = await setUpWorkspace(ollama.url, "ollama", "configured", "/v1/");
  for (const question of ["Why is it late?", "Who decided that?"])
    await expectCompleteAnswer(member, `${question} ${TOOL_TRIGGER}`);
  expect(exchanges.at(-1).body.messages.at(-2).tool_calls).toMatchObject([{ function: { name: TOOL_CALL.name } }]);
});

test("llama.cpp reads at least 90% of each later prompt from its cache", async () => {
  const { member, exchanges } = await setUpLlamaCpp();
  for (const question of ["Hello there", `Why is it late? ${TOOL_TRIGGER}`, "Who decided that?", "What next?"])
    await expectCompleteAnswer(member, question);
  const cachedTokens = sumReportedTokens(exchanges.slice(1), "cached_tokens");
  const inputTokens = sumReportedTokens(exchanges.slice(1), "prompt_tokens");
  console.info(`llama.cpp read ${cachedTokens} of ${inputTokens} prompt tokens from its cache.`);
  expect(cachedTokens / inputTokens).toBeGreaterThanOrEqual(0.9);
});

test.each([
  ["llama.cpp", () => setUpLlamaCpp({ template: JINJA_WITHOUT_TOOLS, contextTokens: 8192 })],
  ["Ollama", () => setUpOllama("small")],
])("%s: a conversation that outgrows a small discovered window keeps working", async (_server, setUp) => {
  const { member } = await setUp();
  for (let turnIndex = 0; turnIndex < 12; turnIndex++) {
    const question = `Part ${turnIndex}. ${"We ship the launch on Friday. ".repeat(70)}`;
    await expectCompleteAnswer(member, question);
  }
});

test("the README's settings use Ollama's native API, with a window above its default", async () => {
  const { url, exchanges, stop } = await startRecordingProxy(ollama.url);
  onTestFinished(stop);
  const deployment = await startTestServer({ MODEL_BASE_URL: `${url}/v1`, MODEL_NAME: "tools" });
  onTestFinished(deployment.stop);
  const member = await createRemoteTeam(deployment);
  await expectCompleteAnswer(member, `Why is it late? ${TOOL_TRIGGER}`);
  expect(exchanges.map(({ path }) => path)).toEqual(["/api/chat", "/api/chat"]);
  expect(sumReportedTokens(exchanges.slice(0, 1), "prompt_eval_count")).toBeGreaterThan(4096);
  const { models } = await (await fetch(`${ollama.url}/api/ps`)).json();
  expect(models).toContainEqual(expect.objectContaining({ name: "tools:latest", context_length: 16_384 }));
});
