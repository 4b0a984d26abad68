import { describe, expect, test } from "vitest";
import {
  buildToolResultMessages,
  createScriptedModel,
  sampleTools,
  TEST_API_KEY,
} from "../../support/models/adapters.ts";

const httpProviderKinds = ["custom", "ollama", "openai", "anthropic", "google"];

describe.each([...httpProviderKinds, "workers-ai"])("%s", (kind) => {
  test("streams text in chunks, with the provider's token counts", async () => {
    const model = await createScriptedModel(kind, [
      { chunks: ["Szia ", "🌍", " 東京"], usage: { input: 31, output: 7 } },
    ]);
    expect(await model.requestReply({ system: "Be brief" })).toMatchObject({
      text: "Szia 🌍 東京",
      textDeltas: ["Szia ", "🌍", " 東京"],
      calls: [],
      finish: "stop",
      usage: { inputTokens: 31, outputTokens: 7 },
    });
    expect(await model.getRequestJson()).toContain("Be brief");
  });

  test("estimates tokens when the provider reports no usage", async () => {
    const model = await createScriptedModel(kind, [{ text: "x".repeat(400), usage: null }]);
    expect((await model.requestReply()).usage).toEqual({ inputTokens: 1, outputTokens: 100 });
  });

  test("returns complete parallel tool calls, and sends each result paired with its call", async () => {
    const calls = ["ASG-1", "ASG-2"].map((task) => ({ name: "task_get", arguments: { task } }));
    const model = await createScriptedModel(kind, [{ text: "Looking.", calls }, "Both are open."]);
    const reply = await model.requestReply({ tools: sampleTools });
    expect(reply.finish).toBe("tool_calls");
    expect(reply.calls.map((call) => ({ name: call.name, arguments: JSON.parse(call.arguments) }))).toEqual(calls);
    expect(new Set(reply.calls.map((call) => call.id)).size).toBe(2);
    expect((await model.requestReply({ tools: sampleTools, messages: buildToolResultMessages(reply) })).text).toBe(
      "Both are open.",
    );
    expect(await model.getRequestJson(1)).toMatch(/Result 0.*Result 1/);
    expect(await model.getRequestJson(1)).toContain("Read a Task");
  });

  test("every request has an output limit, and a tool call truncated by it is discarded", async () => {
    const truncatedReply = {
      text: "Let me",
      calls: [{ name: "task_get", arguments: '{"task":"AS' }],
      finish: "length",
    };
    const model = await createScriptedModel(kind, [truncatedReply], { config: { max_output_tokens: 777 } });
    expect(await model.requestReply({ tools: sampleTools })).toMatchObject({
      text: "Let me",
      calls: [],
      finish: "length",
    });
    expect(await model.getRequestJson()).toMatch(/"(max_?(output_?)?tokens|num_predict)":777/i);
  });

  test("omits both native and tagged reasoning", async () => {
    const model = await createScriptedModel(kind, [
      { reasoning: "SECRET", chunks: ["<thi", "nk>SECRET</th", "ink>\n\nHi"] },
    ]);
    const reply = await model.requestReply();
    expect(reply.textDeltas).toEqual(["Hi"]);
    expect(JSON.stringify(reply)).not.toContain("SECRET");
  });

  test("sends an image, or an omission notice if the model does not support images", async () => {
    const messages = [
      { role: "user", text: "What is this?", images: [{ mediaType: "image/png", base64: "iVBORw0K" }] },
    ];
    const visionModel = await createScriptedModel(kind, ["A cat"]);
    const textOnlyModel = await createScriptedModel(kind, ["No idea"], { config: { supports_images: false } });
    await Promise.all([visionModel.requestReply({ messages }), textOnlyModel.requestReply({ messages })]);
    expect(await visionModel.getRequestJson()).toContain("iVBORw0K");
    expect(await textOnlyModel.getRequestJson()).not.toContain("iVBORw0K");
    expect(await textOnlyModel.getRequestJson()).toContain("cannot see images");
  });

  test("retries after a transient error, but not after text has been streamed", async () => {
    const model = await createScriptedModel(kind, [
      { status: 500 },
      { chunks: ["a", "b"], cutAfter: 1 },
      "Never asked",
    ]);
    await expect(model.requestReply()).rejects.toMatchObject({ code: "model_bad_response" });
    expect(model.textDeltas).toEqual(["a"]);
    expect(await model.getRequests()).toHaveLength(2);
  });

  test("a 400 is not retried, and the provider's error text is not exposed", async () => {
    const model = await createScriptedModel(kind, [
      { status: 400, body: { error: { message: `Bad ${TEST_API_KEY}` } } },
      "Never asked",
    ]);
    const error = await model.requestReply().catch((error) => error);
    expect(error.code).toBe("model_rejected_request");
    expect(JSON.stringify([error, error.message, error.stack, error.cause])).not.toContain(TEST_API_KEY);
    expect(await model.getRequests()).toHaveLength(1);
  });

  test("a stalled request is aborted at the stall timeout", async () => {
    const model = await createScriptedModel(kind, [{ chunks: ["a", "b"], holdAfter: 1 }], {
      config: { stall_seconds: 0.5 },
    });
    await expect(model.requestReply()).rejects.toMatchObject({ code: "model_stalled" });
    await expect.poll(async () => (await model.getRequestDetails())[0].aborted).toBe(true);
  });

  test("aborting cancels the request, rejects with the abort reason and emits no more text", async () => {
    const model = await createScriptedModel(kind, [{ chunks: ["Hel", "lo"], holdAfter: 1 }]);
    const controller = new AbortController();
    const pendingResult = model.requestReply({ signal: controller.signal }).catch((error) => error);
    await expect.poll(() => model.textDeltas).toEqual(["Hel"]);
    controller.abort("stopped");
    expect(await pendingResult).toBe("stopped");
    await expect.poll(async () => (await model.getRequestDetails())[0].aborted).toBe(true);
    expect(model.textDeltas).toEqual(["Hel"]);
  });
});

describe.each(httpProviderKinds)("%s over HTTP", (kind) => {
  test("sends the API key only in a header", async () => {
    const model = await createScriptedModel(kind, ["Hi"]);
    await model.requestReply();
    const [{ headers, ...exchangeWithoutHeaders }] = await model.getRequestDetails();
    const headerName = { anthropic: "x-api-key", google: "x-goog-api-key" }[kind] ?? "authorization";
    expect(headers[headerName]).toContain(TEST_API_KEY);
    expect(JSON.stringify(exchangeWithoutHeaders)).not.toContain(TEST_API_KEY);
  });

  test("a signature is sent back unchanged, and is encrypted while stored", async () => {
    const signedReply = { reasoning: "SECRET", signature: "SIGNED/+=", calls: [{ name: "task_get" }] };
    const model = await createScriptedModel(kind, [signedReply, "Done"]);
    const storedReplyJson = JSON.stringify(await model.requestReply({ tools: sampleTools }));
    expect(storedReplyJson).not.toMatch(/SECRET|SIGNED/);
    await model.requestReply({ tools: sampleTools, messages: buildToolResultMessages(JSON.parse(storedReplyJson)) });
    expect(await model.getRequestJson(1)).toContain(kind === "ollama" ? '"thinking":"SECRET"' : '"SIGNED/+="');
  });

  test("an error in mid-stream fails the reply", async () => {
    const model = await createScriptedModel(kind, [{ chunks: ["a", "b"], errorAfter: 1 }]);
    await expect(model.requestReply()).rejects.toMatchObject({ code: "model_unavailable" });
  });

  // Ollama has no content filter.
  test.skipIf(kind === "ollama")("a filtered reply has the finish reason filtered", async () => {
    const model = await createScriptedModel(kind, [{ text: "I", finish: "filtered" }]);
    expect((await model.requestReply()).finish).toBe("filtered");
  });
});

test.each(["custom", "workers-ai"])("%s keeps digits that arrive as JSON numbers", async (kind) => {
  const model = await createScriptedModel(kind, [{ chunks: ["ASG-", 1, 0] }]);
  expect((await model.requestReply()).text).toBe("ASG-10");
});

test.each([
  ["custom", { reasoning_effort: "medium" }],
  ["workers-ai", { reasoning_effort: "medium" }],
  ["openai", { reasoning: { effort: "medium" }, store: false }],
  ["anthropic", { thinking: { type: "enabled", budget_tokens: 16_384 }, max_tokens: 16_384 + 31_000 }],
  ["google", { generationConfig: { thinkingConfig: { thinkingLevel: "MEDIUM" } } }],
])("%s receives effort in its own request format", async (kind, expected) => {
  const model = await createScriptedModel(kind, ["Hi"]);
  await model.requestReply({ effort: "medium", temperature: 0 });
  const [body] = await model.getRequests();
  expect(body).toMatchObject(expected);
  if (kind === "openai" || kind === "anthropic") expect(body).not.toHaveProperty("temperature");
});

test.each([
  ["custom", { tool_choice: { type: "function", function: { name: "task_get" } } }],
  ["openai", { tool_choice: { type: "function", name: "task_get" } }],
  ["anthropic", { tool_choice: { type: "tool", name: "task_get" } }],
  ["google", { toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: ["task_get"] } } }],
])("%s supports forcing one tool", async (kind, expected) => {
  const model = await createScriptedModel(kind, [{ calls: [{ name: "task_get" }] }]);
  await model.requestReply({ tools: sampleTools, toolChoice: { name: "task_get" } });
  expect((await model.getRequests())[0]).toMatchObject(expected);
});
