import { expect, test } from "vitest";
import { buildSignedCallReplies, createRawClient } from "../../support/models/raw-requests.ts";

const system = { role: "system", content: "Be brief" };
const user = { role: "user", content: "Where is the invoice?" };
const assistant = { role: "assistant", content: "Here" };
const buildCall = (fields = {}, id = "call00001") => ({
  role: "assistant",
  tool_calls: [{ id, type: "function", function: { name: "search", arguments: "{}" } }],
  ...fields,
});
const buildResult = (id = "call00001") => ({ role: "tool", tool_call_id: id, content: "None" });
const buildTools = (name = "search", parameters = { type: "object" }) => [
  { type: "function", function: { name, parameters } },
];

const createClient = (model, replies = undefined, options = {}) =>
  createRawClient("/chat/completions", { model, messages: [system, user] }, replies, options);

test.each([
  ["scripted", { maxTokens: 1 }, "Unknown parameter: 'maxTokens'"],
  ["scripted", { messages: [{ ...user, opaque: 1 }] }, "Unknown parameter: 'messages.0.opaque'"],
  ["scripted", { messages: [user, assistant, assistant, user] }, "roles must alternate"],
  ["scripted", { messages: [user, user] }, "roles must alternate"],
  ["scripted", { messages: [system, assistant, user] }, "roles must alternate"],
  ["scripted", { messages: [user, buildCall(), user] }, "did not have response messages: call00001"],
  ["scripted", { messages: [user, buildCall(), buildResult("other")] }, "must be a response to"],
  ["scripted", { tools: buildTools("task.get") }, "does not match pattern"],
  ["scripted", { tools: buildTools("search", { type: "object", required: true }) }, "invalid_function_parameters"],
  ["scripted", { tools: buildTools("search", { type: "object", anyOf: [{}] }) }, "'anyOf' at the top level"],
  ["scripted", { tools: Array(129).fill(buildTools()[0]) }, "array too long"],
  ["scripted", { tool_choice: "none" }, "only allowed when 'tools'"],
  [
    "scripted",
    { tools: buildTools(), tool_choice: { type: "function", function: { name: "x" } } },
    "no function named",
  ],
  ["gpt-5.6", { tools: buildTools() }, "Function tools with reasoning_effort"],
  ["gpt-5.6", { max_tokens: 9 }, "Use 'max_completion_tokens'"],
  ["gpt-5.6", { temperature: 0 }, "'temperature' is not supported"],
  ["gpt-5.6", { cache_control: {} }, "Unknown parameter: 'cache_control'"],
  ["gpt-6.3-astra", { reasoning_effort: "none" }, "does not support 'none'"],
  ["deepseek-v4-pro", { tools: buildTools(), tool_choice: "required" }, "does not support this tool_choice"],
  ["deepseek-v4-pro", { messages: [user, buildCall(), buildResult()] }, "must be passed back"],
  ["ministral-3", { messages: [user, buildCall({}, "call_1"), buildResult("call_1")] }, "with a length of 9"],
])("%s rejects invalid request %#, without consuming a reply", async (model, overrides, message) => {
  const { postRequest } = await createClient(model, ["Hi"]);
  expect(await postRequest(overrides)).toMatchObject({ status: 400, text: expect.stringContaining(message) });
  expect((await postRequest()).status).toBe(200);
});

test("GPT-5.6 accepts tools and a temperature at effort none", async () => {
  const { postRequest } = await createClient("gpt-5.6");
  expect((await postRequest({ tools: buildTools(), temperature: 0, reasoning_effort: "none" })).status).toBe(200);
});

test.each([
  ["scripted", { reasoning_content: "Think" }, { reasoning_content: "" }],
  ["deepseek-v4-pro", { reasoning_content: "Think" }, { reasoning_content: "" }],
  ["google/gemini-3.5-flash", { reasoning_details: [{ data: "SIGNED" }] }, { reasoning: "Think" }],
  [
    "anthropic/claude-opus-5.6",
    { reasoning_details: [{ signature: "SIGNED" }] },
    { reasoning_details: [{ signature: "X" }] },
  ],
])("%s requires the reasoning that it issued", async (model, validFields, invalidFields) => {
  const { postRequest } = await createClient(model, buildSignedCallReplies());
  await postRequest();
  expect((await postRequest({ messages: [system, user, buildCall(invalidFields), buildResult()] })).status).toBe(400);
  expect((await postRequest({ messages: [system, user, buildCall(validFields), buildResult()] })).status).toBe(200);
});

test("by default, the request after a tool call must extend or compact the one before it", async () => {
  const { postRequest, getRejections } = await createClient("scripted", buildSignedCallReplies());
  const step = [buildCall({ reasoning_content: "Think" }), buildResult()];
  await postRequest({ messages: [system, user, assistant, user] });
  await postRequest({ messages: [system, user, assistant, user, ...step], tools: buildTools() });
  await postRequest({ messages: [{ ...system, content: "09:01" }, user, assistant, user, ...step] });
  await postRequest({ messages: [system, user, { ...assistant, content: "Not here" }, user, ...step] });
  expect((await postRequest({ messages: [system, user, ...step] })).status).toBe(200);
  expect((await getRejections()).map((message) => message.split(": ")[1])).toEqual([
    "the tool list changed.",
    "the system text changed.",
    "an earlier message changed.",
  ]);
});

test.each([
  ["scripted", 400, "context_length_exceeded"],
  ["@cf/google/gemma-4", 413, "context window limit (100)"],
])("%s counts the output limit against the context window", async (model, status, message) => {
  const { postRequest } = await createClient(model, undefined, { contextTokens: 100 });
  expect((await postRequest({ max_tokens: 50 })).status).toBe(200);
  expect(await postRequest({ max_tokens: 99 })).toMatchObject({ status, text: expect.stringContaining(message) });
});

test("computed usage reports the shared prefix as cached, and a scripted usage overrides it", async () => {
  const replies = ["A", "B", "C", { text: "D", usage: { input: 3, output: 2 } }];
  const { postRequest } = await createClient("scripted", replies, { computesUsage: true });
  const requestUsage = async (...messages) => (await postRequest({ messages })).events.at(-1).usage;
  const { prompt_tokens: firstTokenCount } = await requestUsage(system, user);
  expect((await requestUsage(system, user, assistant, user)).prompt_tokens_details.cached_tokens).toBe(firstTokenCount);
  expect((await requestUsage({ ...system, content: "09:01" }, user)).prompt_tokens_details.cached_tokens).toBe(0);
  expect(await requestUsage(system, user)).toEqual({ prompt_tokens: 3, completion_tokens: 2 });
});

test("metadata requests consume no reply and are not recorded", async () => {
  const client = await createClient("scripted", ["Hi"], { routes: { "GET /props": { n_ctx: 512 } } });
  const origin = client.baseUrl.replace(/\/v1$/, "");
  expect(await (await fetch(`${origin}/props`)).json()).toEqual({ n_ctx: 512 });
  for (const path of ["/v1/models", "/v1/models/scripted", "/api/version"]) await (await fetch(origin + path)).text();
  await (await fetch(`${origin}/api/show`, { method: "POST", body: '{"model":"scripted"}' })).text();
  expect(await client.getRequests()).toEqual([]);
  expect((await client.postRequest()).events.at(-1).usage).toEqual({ prompt_tokens: 10, completion_tokens: 5 });
});
