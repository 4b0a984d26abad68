import { expect, onTestFinished, test, vi } from "vitest";
import { modelLimits } from "../../../shared/api/models/limits.ts";
import { sampleTools as tools } from "../../support/models/adapters.ts";
import {
  buildChatStream,
  buildErrorResponse,
  buildStepMessages,
  buildTextStream,
  sampleQuestion,
  startLoopbackProvider,
} from "../../support/models/loopback-provider.ts";

const imageMessages = [{ ...sampleQuestion, images: [{ mediaType: "image/png", base64: "iVBORw0K" }] }];
const historyMessages = [sampleQuestion, { role: "assistant", text: "Answer" }, sampleQuestion];
const stepMessages = [
  sampleQuestion,
  ...buildStepMessages({ text: "", calls: [{ id: "call_1", name: "task_get", arguments: "{}" }] }),
];
const TOOLS_WITH_REASONING =
  "Function tools with reasoning_effort are not supported for gpt-6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";

test.each([
  ["custom", TOOLS_WITH_REASONING, 400, { tools }, /Read a Task.*"reasoning_effort":"none"/],
  ["custom", "No endpoints found that support tool use.", 404, { tools }, /^\{"model"/],
  ["custom", '"auto" tool choice requires --enable-auto-tool-choice', 400, { tools, toolChoice: "auto" }, /^\{"model"/],
  ["custom", "No endpoints found that support image input", 404, { messages: imageMessages }, /cannot see images/],
  ["custom", "qwen is not a multimodal model", 400, { messages: imageMessages }, /cannot see images/],
  [
    "custom",
    "At most 0 image(s) may be provided in one prompt.",
    400,
    { messages: imageMessages },
    /cannot see images/,
  ],
  [
    "custom",
    "image input is not supported - hint: provide the mmproj",
    500,
    { messages: imageMessages },
    /cannot see images/,
  ],
  ["custom", "Use 'max_completion_tokens' instead.", 400, {}, /include_usage.*"max_completion_tokens":4096/],
  ["custom", "Extra inputs are not permitted: stream_options", 422, {}, /true,"messages".*"max_tokens"/],
  ["custom", "This model supports at most 2048 completion tokens", 400, {}, /"max_tokens":2048/],
  [
    "groq",
    "`max_tokens` must be less than or equal to `2048`, which is less than the `context_window`",
    400,
    {},
    /"max_tokens":2048/,
  ],
  ["custom", "System role not supported", 400, { system: "System" }, /"user","content":"System\\n\\nQuestion"/],
  [
    "custom",
    "The `reasoning_content` in the thinking mode must be passed back to the API.",
    400,
    { messages: historyMessages },
    /"Answer","reasoning_content":""/,
  ],
  [
    "custom",
    "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.",
    400,
    { tools, messages: stepMessages },
    /"id":"(\w{9})".*"tool_call_id":"\1"/,
  ],
  ["anthropic", "`temperature` is deprecated for this model.", 400, { temperature: 0 }, /"max_tokens":\d+\}$/],
  [
    "anthropic",
    "This model does not support assistant message prefill.",
    400,
    { messages: historyMessages.slice(0, 2) },
    /Answer.*"user".*Continue/,
  ],
  ["anthropic", "cache_control: Extra inputs are not permitted", 400, { tools }, /"stream":true,"messages"/],
  [
    "anthropic",
    "max_tokens: 63768 > 32000, which is the maximum allowed number of output tokens for claude",
    400,
    { effort: "high" },
    /"max_tokens":32000.*"budget_tokens":16000/,
  ],
  ["azure", "Encrypted content is not supported with this model.", 400, { tools }, /"store":false,"input"/],
  ["google", "Thinking level is not supported for this model.", 400, { effort: "high" }, /"thinkingBudget":24576/],
])("%s: the rejection %j costs one request", async (kind, message, status, request, expected) => {
  const responses = [buildErrorResponse(message, status), buildTextStream(kind), buildTextStream(kind)];
  const { requestReply, requests } = await startLoopbackProvider(kind, responses);
  await requestReply(request);
  await requestReply(request);
  expect(requests.map(({ json }) => expected.test(json))).toEqual([false, true, true]);
});

const temperatureRejection = buildErrorResponse("`temperature` is deprecated for this model.");
const textResponse = buildTextStream("custom");

test.each([
  ["for another API key", () => ({ apiKey: "other" })],
  ["in a connection test", () => ({ onFeatureRejected() {} })],
  ["after it expires", () => void vi.setSystemTime(Date.now() + modelLimits.rejectionCacheMs + 1)],
])("a rejection does not apply %s", async (_, prepareOptions) => {
  onTestFinished(() => vi.useRealTimers());
  const { requestReply, requests } = await startLoopbackProvider("custom", [
    temperatureRejection,
    textResponse,
    textResponse,
  ]);
  await requestReply({ temperature: 0 });
  await requestReply({ temperature: 0 }, prepareOptions());
  expect(requests.map(({ body }) => body.temperature)).toEqual([0, undefined, 0]);
});

test("a fallback that did not help is not remembered", async () => {
  const { requestReply, requests } = await startLoopbackProvider("custom", [
    temperatureRejection,
    temperatureRejection,
    textResponse,
  ]);
  await expect(requestReply({ temperature: 0 })).rejects.toMatchObject({ code: "model_rejected_request" });
  await requestReply({ temperature: 0 });
  expect(requests[2].body.temperature).toBe(0);
});

test.each([
  ["image exceeds 5 MB maximum", "too large"],
  ["Image type image/heic is not supported", "cannot read its format"],
])("the rejection of one image, %j, is not remembered", async (message, expected) => {
  const { requestReply, requests } = await startLoopbackProvider("custom", [
    buildErrorResponse(message),
    textResponse,
    textResponse,
  ]);
  await requestReply({ messages: imageMessages });
  await requestReply({ messages: imageMessages });
  expect(requests[1].json).toContain(expected);
  expect(requests[2].json).toContain("iVBORw0K");
});

test("a rejection of a feature that the request does not use causes no retry", async () => {
  const { requestReply, requests } = await startLoopbackProvider("custom", [temperatureRejection, textResponse]);
  await expect(requestReply()).rejects.toMatchObject({ code: "model_rejected_request" });
  expect(requests).toHaveLength(1);
});

test("a model that accepts tools only in the Responses API fails with that advice", async () => {
  const messages = [
    TOOLS_WITH_REASONING,
    "Unsupported value: 'reasoning_effort' does not support 'none' with this model.",
  ];
  const { requestReply } = await startLoopbackProvider(
    "custom",
    messages.map((message) => buildErrorResponse(message)),
  );
  await expect(requestReply({ tools })).rejects.toThrow("needs the Responses API");
});

test.each([
  ["gemini-helium", { thinkingLevel: "HIGH" }],
  ["gemini-2.5-flash", { thinkingBudget: 24_576 }],
])("%s gets effort as %j", async (model, expected) => {
  const { requestReply, requests } = await startLoopbackProvider("google", [buildTextStream("google")], { model });
  await requestReply({ effort: "high" });
  expect(requests[0].body.generationConfig.thinkingConfig).toEqual(expected);
});

test.each(["custom", "workers-ai"])("%s gets alternating roles that start with a user message", async (kind) => {
  const { requestReply, requests } = await startLoopbackProvider(kind, [textResponse]);
  const turns = [
    ["assistant", "Brief"],
    ["user", "A"],
    ["assistant", "B"],
    ["assistant", "Reminder"],
    ["user", "C"],
    ["assistant", ""],
    ["user", "D"],
  ];
  await requestReply({ messages: turns.map(([role, text]) => ({ role, text })) });
  const { messages } = requests[0].body;
  expect(messages.map(({ role }) => role)).toEqual(["user", "assistant", "user", "assistant", "user"]);
  expect(messages.slice(1).map(({ content }) => content)).toEqual(["Brief", "A", "B\n\nReminder", "C\n\nD"]);
});

const exhaustedResponse = buildChatStream([{ reasoning_content: "SECRET" }], "length", {
  usage: { prompt_tokens: 1000, completion_tokens: 4096 },
});

test("a default output limit that reasoning exhausted is raised once, within the context window", async () => {
  const { requestReply, requests } = await startLoopbackProvider("custom", [exhaustedResponse, textResponse]);
  expect(await requestReply()).toMatchObject({ text: "Hi", usage: { outputTokens: 4097 } });
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([4096, 31_000]);
});

test.each([
  ["an admin set", { config: { max_output_tokens: 4096 } }, {}],
  ["the caller lowered", {}, { maxOutputTokens: 1000 }],
])("an output limit that %s is not raised", async (_, options, request) => {
  const { requestReply } = await startLoopbackProvider("custom", [exhaustedResponse, textResponse], options);
  expect((await requestReply(request)).finish).toBe("length");
});
