import { expect, test } from "vitest";
import { buildSignedCallReplies, createRawClient } from "../../support/models/raw-requests.ts";

const CURRENT_MODEL = "claude-opus-5-6";
const cache_control = { type: "ephemeral" };
const user = { role: "user", content: "Hi" };
const toolUse = { type: "tool_use", id: "call00001", name: "search", input: {} };
const toolResult = { type: "tool_result", tool_use_id: "call00001", content: "None" };
const thinking = { type: "thinking", thinking: "Think", signature: "SIGNED" };
const tool = { name: "search", input_schema: { type: "object" } };
const buildText = (text, fields = {}) => ({ type: "text", text, ...fields });
const buildStep = (callBlocks = [toolUse], resultBlocks = [toolResult]) => [
  { role: "assistant", content: callBlocks },
  { role: "user", content: resultBlocks },
];

const createClient = (model, replies = undefined, options = {}) =>
  createRawClient(
    "/messages",
    { model, max_tokens: 4096, system: "Be brief", tools: [tool], messages: [user] },
    replies,
    options,
  );

const thinkingBudget = { type: "enabled", budget_tokens: 1024 };

test.each([
  [CURRENT_MODEL, { effort: "low" }, "effort: Extra inputs are not permitted"],
  [CURRENT_MODEL, { temperature: 0 }, "`temperature`"],
  [CURRENT_MODEL, { thinking: thinkingBudget }, '"thinking.type.enabled" is not supported'],
  [CURRENT_MODEL, { tool_choice: { type: "any" } }, 'type "tool" and "any" are not supported'],
  [CURRENT_MODEL, { messages: [user, { role: "assistant", content: "I" }] }, "prefill"],
  [CURRENT_MODEL, { messages: [user, ...buildStep([thinking, toolUse])] }, "Invalid `signature`"],
  [CURRENT_MODEL, { messages: [{ role: "assistant", content: "I" }, user] }, "first message"],
  [CURRENT_MODEL, { messages: [{ role: "user", content: [buildText(" ")] }] }, "non-whitespace"],
  [CURRENT_MODEL, { messages: [user, ...buildStep([toolUse], [buildText("Go"), toolResult])] }, "immediately after"],
  [CURRENT_MODEL, { messages: [user, ...buildStep([buildText("I")])] }, "unexpected `tool_use_id`"],
  [CURRENT_MODEL, { messages: [user, ...buildStep(), ...buildStep()] }, "ids must be unique"],
  [CURRENT_MODEL, { tools: [tool, tool] }, "names must be unique"],
  [CURRENT_MODEL, { tools: [{ ...tool, name: "task.get" }] }, "tools.0.name"],
  [CURRENT_MODEL, { tools: [{ ...tool, input_schema: { type: "string" } }] }, "JSON schema is invalid"],
  [CURRENT_MODEL, { system: Array(5).fill(buildText("A", { cache_control })) }, "A maximum of 4"],
  [CURRENT_MODEL, { system: "A".repeat(4000) }, "prompt is too long"],
  ["claude-haiku-4-5", { thinking: thinkingBudget, max_tokens: 1024 }, "must be greater than"],
  ["claude-haiku-4-5", { thinking: thinkingBudget, tool_choice: { type: "any" } }, "forces tool use"],
  ["claude-haiku-4-5", { thinking: thinkingBudget, temperature: 0 }, "may only be set to 1"],
  ["claude-haiku-4-5", { tool_choice: { type: "tool", name: "other" } }, "not found in provided tools"],
])("%s rejects invalid request %#", async (model, overrides, message) => {
  const { postRequest } = await createClient(model, undefined, { contextTokens: 1000 });
  const { status, text } = await postRequest(overrides);
  expect([status, JSON.parse(text)]).toMatchObject([
    400,
    { type: "error", error: { type: "invalid_request_error", message: expect.stringContaining(message) } },
  ]);
  expect((await postRequest()).status).toBe(200);
});

test.each([CURRENT_MODEL, "scripted"])(
  "%s binds a signature to the prefix, but not to its cache controls",
  async (model) => {
    const { postRequest } = await createClient(model, buildSignedCallReplies());
    await postRequest();
    const step = buildStep([thinking, toolUse]);
    for (const change of [
      { system: "09:01" },
      { tools: [tool, { ...tool, name: "other" }] },
      { messages: [{ ...user, content: "Hello" }, ...step] },
    ]) {
      expect((await postRequest({ messages: [user, ...step], ...change })).text).toContain(
        "bound to a different conversation",
      );
    }
    const cachedUser = { role: "user", content: [buildText("Hi", { cache_control })] };
    expect((await postRequest({ messages: [cachedUser, ...step] })).status).toBe(200);
    expect((await postRequest({ system: "09:01", messages: [user, ...buildStep()] })).status).toBe(200);
  },
);

test("only a prefix that ends at a cache control and reaches the minimum size is cached", async () => {
  const { postRequest } = await createClient(CURRENT_MODEL, undefined, { computesUsage: true });
  const requestUsage = async (overrides) => (await postRequest(overrides)).events[0].message.usage;
  const system = "A".repeat(4000);
  const uncachedUsage = { cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
  expect(await requestUsage({ cache_control })).toMatchObject(uncachedUsage);
  const { input_tokens: tokenCount } = await requestUsage({ system });
  expect(await requestUsage({ system })).toMatchObject(uncachedUsage);
  expect(await requestUsage({ system, cache_control })).toEqual({
    input_tokens: 0,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: tokenCount,
  });
  expect(await requestUsage({ system, cache_control, messages: [user, ...buildStep()] })).toMatchObject({
    cache_read_input_tokens: tokenCount,
  });
});
