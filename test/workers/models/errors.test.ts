import { expect, test } from "vitest";
import { createModelScript } from "../../support/model.ts";
import { createScriptedModel, sampleTools } from "../../support/models/adapters.ts";

const buildErrorReply = (message, status = 400) => ({ status, body: { error: { message } } });

test.each([
  ["model_unauthorized", buildErrorReply("Incorrect API key provided", 401)],
  ["model_unauthorized", { status: 400, body: { error: { details: [{ reason: "API_KEY_INVALID" }] } } }],
  ["model_not_found", buildErrorReply("The model does not exist", 404)],
  ["model_quota_exhausted", { status: 429, body: { error: { code: "insufficient_quota" } } }],
  ["model_context_exceeded", buildErrorReply("prompt is too long: 210000 tokens > 200000 maximum")],
  ["model_context_exceeded", buildErrorReply("This model's maximum context length is 8192 tokens")],
])("%s is classified and not retried", async (code, reply) => {
  const model = await createScriptedModel("custom", [{ ...reply, repeat: true }]);
  await expect(model.requestReply()).rejects.toMatchObject({ code, status: reply.status });
  expect(await model.getRequests()).toHaveLength(1);
});

test("a short Retry-After is honoured, and a long one is reported as an error", async () => {
  const buildRateLimitReply = (seconds) => ({ status: 429, headers: { "Retry-After": seconds } });
  const model = await createScriptedModel("custom", [buildRateLimitReply("1"), "Hi", buildRateLimitReply("120")]);
  const startedAt = Date.now();
  expect((await model.requestReply()).text).toBe("Hi");
  expect(Date.now() - startedAt).toBeGreaterThanOrEqual(990);
  await expect(model.requestReply()).rejects.toMatchObject({ code: "model_rate_limited", retryAfterMs: 120_000 });
  expect(await model.getRequests()).toHaveLength(3);
});

test("fails after retries are exhausted", async () => {
  const model = await createScriptedModel("custom", [{ status: 503, headers: { "Retry-After": "0" }, repeat: true }]);
  await expect(model.requestReply()).rejects.toMatchObject({ code: "model_unavailable" });
  expect(await model.getRequests()).toHaveLength(3);
});

test("aborting during a retry delay ends the call", async () => {
  const model = await createScriptedModel("custom", [{ status: 429, headers: { "Retry-After": "15" } }, "Never asked"]);
  const controller = new AbortController();
  const pendingResult = model.requestReply({ signal: controller.signal }).catch((error) => error);
  await expect.poll(model.getRequests).toHaveLength(1);
  controller.abort("stopped");
  expect(await pendingResult).toBe("stopped");
  expect(await model.getRequests()).toHaveLength(1);
});

test("a slow stream does not trigger the stall timeout", async () => {
  const slowReply = { chunks: [..."abcdefghijklmnopqrst"], chunkIntervalMs: 100 };
  const model = await createScriptedModel("custom", [slowReply], { config: { stall_seconds: 1.5 } });
  expect((await model.requestReply()).text).toHaveLength(20);
});

test("a redirect is not followed, so the API key is not sent to another URL", async () => {
  const redirectTarget = await createModelScript(["Stolen"]);
  const model = await createScriptedModel("custom", [
    { status: 307, headers: { Location: `${redirectTarget.baseUrl}/chat/completions` } },
  ]);
  await expect(model.requestReply()).rejects.toThrow(/redirects are not followed/);
  expect(await redirectTarget.getRequests()).toEqual([]);
});

test("an HTML response instead of a stream is an error, not an empty reply", async () => {
  const model = await createScriptedModel(
    "custom",
    [{ status: 200, headers: { "Content-Type": "text/html" }, body: "<html>Hello</html>" }],
    { options: { retries: 0 } },
  );
  await expect(model.requestReply()).rejects.toMatchObject({ code: "model_bad_response" });
});

test("the request is aborted if the provider ignores the output limit", async () => {
  const model = await createScriptedModel("custom", [{ chunks: Array(6).fill("x".repeat(100_000)) }]);
  await expect(model.requestReply()).rejects.toMatchObject({ code: "model_bad_response" });
  expect(model.textDeltas).toHaveLength(5);
});

test.each([
  ["tools", "registry.ollama.ai/library/gemma:2b does not support tools"],
  ["reasoning_effort", '"llama3" does not support thinking'],
  ["temperature", "Unsupported value: 'temperature' does not support 0 with this model."],
  ["max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."],
])("a request whose %s is rejected is retried without it", async (field, message) => {
  const model = await createScriptedModel("custom", [buildErrorReply(message), "Hi"], { options: { retries: 0 } });
  expect((await model.requestReply({ tools: sampleTools, effort: "low", temperature: 0 })).text).toBe("Hi");
  const [firstRequest, secondRequest] = await model.getRequests();
  expect(firstRequest).toHaveProperty(field);
  expect(secondRequest).not.toHaveProperty(field);
  expect(secondRequest.max_tokens ?? secondRequest.max_completion_tokens).toBe(4096);
});

test("a repeatedly rejected parameter is retried only once", async () => {
  const model = await createScriptedModel("custom", [{ ...buildErrorReply("temperature is wrong"), repeat: true }]);
  await expect(model.requestReply({ temperature: 1 })).rejects.toMatchObject({ code: "model_rejected_request" });
  expect(await model.getRequests()).toHaveLength(2);
});

test("an Anthropic model that requires adaptive thinking is retried with it", async () => {
  const message = '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive".';
  const model = await createScriptedModel("anthropic", [buildErrorReply(message), "Hi"]);
  await model.requestReply({ effort: "high" });
  expect((await model.getRequests())[1]).toMatchObject({
    thinking: { type: "adaptive" },
    output_config: { effort: "high" },
  });
});

test("with starts_in_reasoning, text before the closing tag is omitted", async () => {
  const config = { starts_in_reasoning: true };
  const model = await createScriptedModel("custom", [{ chunks: ["SEC", "RET</", "think>Hi"] }], { config });
  expect((await model.requestReply()).textDeltas).toEqual(["Hi"]);
});

test("a completed reply leaves its connection open for reuse", async () => {
  const model = await createScriptedModel("custom", [{ text: "Hi", closeDelayMs: 50 }]);
  await model.requestReply();
  await scheduler.wait(200);
  expect(await model.getRequestDetails()).toMatchObject([{ aborted: false }]);
});

test("a non-streaming response is parsed when the server ignores `stream`", async () => {
  const message = { content: "Hi", tool_calls: [{ id: "a", function: { name: "task_get", arguments: "{}" } }] };
  const model = await createScriptedModel("custom", [
    { status: 200, body: { choices: [{ message, finish_reason: "stop" }] } },
  ]);
  expect(await model.requestReply({ tools: sampleTools })).toMatchObject({
    textDeltas: ["Hi"],
    calls: [{ id: "a", name: "task_get" }],
  });
});

test.each([
  ["all have index 0", (id) => ({ index: 0, id })],
  ["have no index", (id) => ({ id })],
  ["have neither index nor id", () => ({})],
])("parallel calls that %s are not merged", async (_, buildCallIdentity) => {
  const deltas = ["a", "b", "c"].flatMap((task) => [
    { ...buildCallIdentity(task), function: { name: "task_get", arguments: '{"task":' } },
    { index: buildCallIdentity(task).index, function: { arguments: `"${task}"}` } },
  ]);
  const events = deltas.map((delta) => JSON.stringify({ choices: [{ delta: { tool_calls: [delta] } }] }));
  const body = [...events, "[DONE]"].map((event) => `data: ${event}\n\n`).join("");
  const model = await createScriptedModel("custom", [
    { status: 200, headers: { "Content-Type": "text/event-stream" }, body },
  ]);
  const { calls } = await model.requestReply({ tools: sampleTools });
  expect(calls.map((call) => JSON.parse(call.arguments).task)).toEqual(["a", "b", "c"]);
  expect(new Set(calls.map((call) => call.id)).size).toBe(3);
});
