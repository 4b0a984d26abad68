import { describe, expect, test } from "vitest";
import { createModelScript } from "../../support/model.ts";
import { passingReplies, testToolCall } from "../../support/models/connection-test.ts";
import { createTeam } from "../../support/team.ts";

const PROVIDERS = ["custom", "ollama", "openai", "anthropic", "google"];

const buildErrorReply = (status, message) => ({ status, body: { error: { message } } });

async function runConnectionTest(replies, fields = {}) {
  const [owner, script] = await Promise.all([createTeam(), createModelScript(replies)]);
  const draft = { provider: "custom", default_model: "scripted", base_url: script.baseUrl, ...fields };
  return { result: await owner.requestOk("POST W/provider-checks/connection", draft), script };
}

describe("the connection test", () => {
  test.each(PROVIDERS)("%s passes by calling a tool and answering from its result", async (provider) => {
    const signedCall = { ...testToolCall, reasoning: "I need the code.", signature: "signature" };
    const { result, script } = await runConnectionTest([signedCall, passingReplies[1]], { provider, api_key: "key" });
    expect(result).toMatchObject({ ok: true, problem: null, failed_step: null, warning: null, supports_tools: true });
    const requests = await script.getRequests();
    expect(requests.map((request) => JSON.stringify(request).includes("K7Q4"))).toEqual([false, true]);
  });

  test.each([
    ["is rejected", { status: 400 }, /rejected the request. \(HTTP 400\)/],
    ["has an empty answer", { text: "" }, /answer was empty/],
    ["reaches the output limit", { text: "The co", finish: "length" }, /max_output_tokens/],
    ["only calls the tool again", { ...testToolCall, repeat: true }, /had to answer in text/],
  ])("fails at tool_result if that step %s", async (_, reply, message) => {
    const { result } = await runConnectionTest([testToolCall, reply]);
    expect(result).toMatchObject({ ok: false, failed_step: "tool_result", supports_tools: null });
    expect(result.problem.message).toMatch(/step after the tool's result failed/);
    expect(result.problem.message).toMatch(message);
  });

  test.each([
    ["rejects tools", [buildErrorReply(400, "gemma:2b does not support tools"), "OK"]],
    ["rejects tools in unknown words", [buildErrorReply(400, "Extra inputs are not permitted"), "OK"]],
    ["answers without a call", ["I have no way to do that."]],
  ])("a model that %s passes with supports_tools false", async (_, replies) => {
    const { result } = await runConnectionTest(replies);
    expect(result).toMatchObject({ ok: true, supports_tools: false, warning: expect.stringMatching(/cannot call/) });
  });

  test("warns if the answer ignores the tool's result", async () => {
    const { result } = await runConnectionTest([testToolCall, "The code is 1234."]);
    expect(result).toMatchObject({ ok: true, supports_tools: true, warning: expect.stringMatching(/ignored/) });
  });

  test("with tools disabled, a failure after the tool call is only a warning", async () => {
    const { result } = await runConnectionTest([testToolCall, { status: 400 }], { config: { supports_tools: false } });
    expect(result).toMatchObject({ ok: true, supports_tools: false, warning: expect.stringMatching(/HTTP 400/) });
  });

  test.each([
    ["a missing key", { status: 401 }, {}, "api_key", /needs an API key/],
    ["a wrong key", { status: 401 }, { api_key: "wrong" }, "api_key", /refused the API key/],
    ["a key with a line break", "OK", { api_key: "two\nlines" }, "api_key", /cannot be sent/],
    ["a wrong model", { status: 404 }, { default_model: "typo" }, "default_model", /named typo. It has scripted/],
    [
      "a model not pulled",
      { status: 404, repeat: true },
      { provider: "ollama", default_model: "q" },
      "default_model",
      /pull q/,
    ],
    ["a server that is down", { drop: true }, { provider: "ollama" }, "base_url", /Is Ollama running/],
    ["no credit", { status: 402 }, {}, null, /quota or credit/],
  ])("diagnoses %s", async (_, reply, fields, field, message) => {
    const { result } = await runConnectionTest([reply], fields);
    expect(result).toMatchObject({
      ok: false,
      failed_step: "first_request",
      problem: { field, message: expect.stringMatching(message) },
    });
  });
});

test("creating and updating a provider through the API calls no model", async () => {
  const [owner, script] = await Promise.all([createTeam(), createModelScript()]);
  const fields = { name: "House", provider: "custom", default_model: "scripted", base_url: script.baseUrl };
  const { id } = await owner.requestOk("POST /api/v1/ai-providers", fields);
  await owner.requestOk("PATCH /api/v1/ai-providers/{id}", { id, default_model: "scripted-small" });
  expect(await script.getRequests()).toEqual([]);
});

test.each(PROVIDERS)("%s lists its models", async (provider) => {
  const [owner, script] = await Promise.all([createTeam(), createModelScript()]);
  const listing = await owner.requestOk("POST W/provider-checks/models", { provider, base_url: script.baseUrl });
  expect(listing).toEqual({ models: ["scripted", "scripted-small"], problem: null });
});
