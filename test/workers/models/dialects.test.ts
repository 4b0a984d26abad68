import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test } from "vitest";
import { getMessageReceipts, sendAndWaitForResponse, submitDecisionAndWait } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createFakeAiBinding } from "../../support/models/workers-ai.ts";
import { buildParticipants } from "../../support/panels.ts";
import { createTeam } from "../../support/team.ts";
import { getMemberConversationStub } from "../support/durable-objects.ts";
import { waitForMessagesOfKind } from "../support/messages.ts";
import { advanceClockTo, createMemberReminder, setClock } from "../support/scheduling.ts";
import { buildToolCallReply } from "../support/scripted-model.ts";

const MINUTE = 60_000;

/** Creates a sample team whose default model is `modelName`, which selects the fake's dialect. */
async function createDialectTeam(provider, modelName, replies, config = undefined) {
  const member = await createTeam({ sampleData: true });
  const fields = {
    provider,
    default_model: modelName,
    config,
    api_key: ["workers-ai", "ollama"].includes(provider) ? undefined : "key",
  };
  const model = await setUpScriptedModel(member, replies, fields, { computesUsage: true });
  if (provider === "gateway") {
    await member.requestOk(`PATCH /api/v1/ai-providers/${model.providerId}`, {
      base_url: `${model.baseUrl}/openrouter`,
      api_key: "key",
    });
  }
  if (provider === "workers-ai") {
    const originalBinding = env.AI;
    env.AI = createFakeAiBinding(model.baseUrl);
    onTestFinished(() => {
      env.AI = originalBinding;
    });
  }
  return { member, model };
}

const getAcceptedRequests = async (model) => (await model.getRequestDetails()).filter(({ rejection }) => !rejection);

/** Asserts that the provider rejected nothing, and that its cache held all of the last request's predecessor. */
async function expectCachedContinuation(model) {
  expect(await model.getRejections()).toEqual([]);
  const [previousRequest, lastRequest] = (await model.getRequestDetails()).slice(-2);
  expect(lastRequest.usage.cached).toBe(previousRequest.usage.input);
}

async function createPanel({ member, model }, fields) {
  const project = await member.requestOk("POST /api/v1/projects", { name: "Platform" });
  const baseFields = { project_id: project.id, name: "Review", ai_provider_id: model.providerId };
  return member.requestOk("POST /api/v1/discussions", { ...baseFields, ...fields });
}

const FIRST_SIGNATURE = btoa("signature 1");

// The last column is what the provider needs back after its first tool call.
describe.each([
  ["anthropic", "claude-opus-5-6", FIRST_SIGNATURE],
  ["openai", "gpt-5.6", FIRST_SIGNATURE],
  ["azure", "gpt-6.3-astra", FIRST_SIGNATURE],
  ["google", "gemini-4-argon", FIRST_SIGNATURE],
  ["custom", "deepseek-v4-pro", "Reasoning 1."],
  ["gateway", "google/gemini-3.5-flash", FIRST_SIGNATURE],
  ["gateway", "anthropic/claude-opus-5.6", FIRST_SIGNATURE],
  ["custom", "mistralai/Ministral-3-14B", "call00001"],
  ["ollama", "qwen3", "call_1"],
  ["workers-ai", "@cf/meta/llama-3.3-70b-instruct-fp8-fast", "call_1"],
])("%s with %s", (provider, modelName, replayedValue) => {
  const createModelTeam = (replies, config = undefined) => createDialectTeam(provider, modelName, replies, config);

  test("answers after parallel and consecutive tool calls", async () => {
    const calls = ["ASG-1", "ASG-2"].map((task) => ({ name: "task_get", arguments: { task } }));
    const { member, model } = await createModelTeam([
      { calls },
      buildToolCallReply("search", { q: "launch" }),
      { chunks: ["It is", " blocked."] },
    ]);
    const response = await sendAndWaitForResponse(member, "Why is the launch late?");
    await expectCachedContinuation(model);
    expect(response.content).toBe("It is blocked.");
    expect(JSON.stringify(response)).not.toContain("Reasoning");
    expect(JSON.stringify((await model.getRequests()).at(-1))).toContain(replayedValue);
  });

  test("continues after an approval and a restart", async () => {
    const { member, model } = await createModelTeam([
      buildToolCallReply("task_comment_create", { task: "ASG-1", body: "Needs work" }),
      "Commented.",
    ]);
    const approvalResponse = await sendAndWaitForResponse(member, "Leave a remark");
    await evictDurableObject(getMemberConversationStub(member));
    const response = await submitDecisionAndWait(member, approvalResponse, "approve");
    await expectCachedContinuation(model);
    expect(response.content).toContain("Commented.");
    expect(getMessageReceipts(response)).toHaveLength(1);
  });

  test("continues after an ask_member answer that arrives two minutes later", async () => {
    const { member, model } = await createModelTeam([
      buildToolCallReply("ask_member", { question: "Which day?" }),
      "Booked.",
    ]);
    const questionResponse = await sendAndWaitForResponse(member, "plan the review");
    setClock(Date.now() + 2 * MINUTE);
    const response = await submitDecisionAndWait(member, questionResponse, "Friday");
    await expectCachedContinuation(model);
    expect(response.content).toBe("Booked.");
  });

  test("answers after a reminder between two turns", async () => {
    const { member, model } = await createModelTeam(["Hello.", "Fine."]);
    await sendAndWaitForResponse(member, "hello there");
    const dueAt = Date.now() + 2 * MINUTE;
    await createMemberReminder(member, dueAt);
    await advanceClockTo(member, dueAt);
    await waitForMessagesOfKind(member, "reminder");
    const response = await sendAndWaitForResponse(member, "what next");
    await expectCachedContinuation(model);
    expect(response.content).toBe("Fine.");
    expect(JSON.stringify((await model.getRequests()).at(-1))).toContain("Call Ana");
  });

  test("answers after its turn is compacted to fit the context window", async () => {
    const { member, model } = await createModelTeam([], { context_tokens: 12_000 });
    const { id } = await member.requestOk("POST W/documents", { title: "Plan", content: "word ".repeat(10_000) });
    await model.add(...Array(4).fill(buildToolCallReply("document_get", { document_id: id })), "Compared.");
    const response = await sendAndWaitForResponse(member, "compare the versions");
    expect(await model.getRejections()).toEqual([]);
    expect(response.content).toBe("Compared.");
    const usages = (await model.getRequestDetails()).map(({ usage }) => usage);
    expect(usages.some(({ cached }, index) => cached < usages[index - 1]?.input)).toBe(true);
  });

  test("an Agent that must consult its panel keeps the tool", async () => {
    const team = await createModelTeam([buildToolCallReply("ask", { topic: "Kafka?" }), "Outcome", "Migrate."]);
    const { member, model } = team;
    const { id: discussion_id, project_id } = await createPanel(team, { participants: buildParticipants("Ann") });
    const tool = await member.requestOk("POST /api/v1/tools", {
      project_id,
      name: "ask",
      type: "discussion",
      discussion: { discussion_id },
    });
    const agent = await member.requestOk("POST /api/v1/agents", {
      project_id,
      ai_provider_id: model.providerId,
      tool_ids: [tool.id],
      tool_choice: "required",
    });
    const { body } = await member.request(`POST /api/v1/agents/${agent.id}/generate`, {
      messages: [{ role: "user", content: "Decide" }],
    });
    expect(body, String(await model.getRejections())).toMatchObject({ text: "Migrate." });
    const [firstRequest, , lastRequest] = (await getAcceptedRequests(model)).map((request) => request.body);
    expect(JSON.stringify(firstRequest.tools)).toContain('"ask"');
    expect(lastRequest.tools).toEqual(firstRequest.tools);
    expect(JSON.stringify(lastRequest)).toContain("Outcome");
    expect((await model.getRejections()).join()).not.toMatch(/signature|passed back/);
  });

  test("a panel completes two rounds, and repeats no rejected parameter", async () => {
    const team = await createModelTeam(["a1", "b1", "a2", "b2", "Outcome"]);
    const panel = await createPanel(team, { participants: buildParticipants("Ann", "Bob"), max_rounds: 2 });
    const run = await team.member.requestOk(`POST /api/v1/discussions/${panel.id}/runs`, { topic: "Kafka?" });
    const rejections = await team.model.getRejections();
    expect(run, String(rejections)).toMatchObject({ status: "completed", outcome: "Outcome", degraded: false });
    expect(rejections).toEqual([...new Set(rejections)]);
  });
});

describe("a chat completions server", () => {
  test("GPT-5.6 gets tools with reasoning disabled", async () => {
    const replies = [buildToolCallReply("search", { q: "invoice" }), "Found."];
    const { member, model } = await createDialectTeam("custom", "gpt-5.6", replies);
    const response = await sendAndWaitForResponse(member, "Where is the invoice?");
    expect(response.content, String(await model.getRejections())).toBe("Found.");
    for (const { body } of await getAcceptedRequests(model)) {
      expect(body).toMatchObject({ reasoning_effort: "none", tools: expect.any(Array) });
    }
  });

  test("text that arrives in a content array is saved, and the thinking in it is not", async () => {
    const thinking = { type: "thinking", thinking: [{ type: "text", text: "hidden" }] };
    const chunks = [
      { content: [thinking] },
      { content: [thinking, { type: "text", text: "Do not" }] },
      { content: " ship on Friday." },
    ];
    const { member } = await createDialectTeam("custom", "magistral-medium", [{ chunks }]);
    const response = await sendAndWaitForResponse(member, "Should we ship on Friday?");
    expect(response.content).toBe("Do not ship on Friday.");
    expect(JSON.stringify(response)).not.toContain("hidden");
  });

  test("reasoning_content is sent back with its tool call", async () => {
    const { member, model } = await createDialectTeam("custom", "deepseek-v4-pro", [
      { reasoning: "I should search first.", ...buildToolCallReply("search", { q: "invoice" }) },
      "Found.",
    ]);
    expect((await sendAndWaitForResponse(member, "Where is the invoice?")).content).toBe("Found.");
    expect((await model.getRequests())[1].messages.at(-2).reasoning_content).toBe("I should search first.");
  });

  test("roles alternate when a reminder precedes the first message", async () => {
    const { member, model } = await createDialectTeam("custom", "mistral-small", ["Fine."]);
    await createMemberReminder(member, Date.now() + 100);
    await waitForMessagesOfKind(member, "reminder");
    expect((await sendAndWaitForResponse(member, "what next")).content).toBe("Fine.");
    expect(await model.getRejections()).toEqual([]);
  });
});
