import { afterEach, describe, expect, test, vi } from "vitest";
import { HOUR, MINUTE } from "../../../shared/utilities/time.ts";
import { crashAndRecover, queryConversation, seedMessages } from "../../support/conversation.ts";
import {
  findPart,
  getMessageReceipts,
  sendAndWaitForResponse,
  sendMessage,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { setClock } from "../support/scheduling.ts";
import {
  buildToolCallReply,
  createSampleTeamWithModel,
  getLastModelRequest,
  getToolResults,
} from "../support/scripted-model.ts";

afterEach(() => vi.useRealTimers());

const okReply = { text: "OK", repeat: true };
const commentReply = buildToolCallReply("task_comment_create", { task: "ASG-7", body: "Ready" });
const advanceClock = (durationMs) => setClock(Date.now() + durationMs);
const referTo = (kind, id) => ({ entity_references: [{ kind, id }] });
const getLastRequestJson = async (model) => JSON.stringify(await getLastModelRequest(model));
const listSourceLabels = (response) => findPart(response, "knowledge_answer")?.sources.map(({ label }) => label) ?? [];

const serializePrompt = ({ tools, messages }) => JSON.stringify([tools, ...messages]).slice(0, -1);
const isExtension = (request, previous) => serializePrompt(request).startsWith(serializePrompt(previous));

function expectAppendOnly(requests) {
  for (const [index, request] of requests.slice(1).entries()) {
    const previousPrompt = serializePrompt(requests[index]);
    expect(serializePrompt(request).slice(0, previousPrompt.length), `request ${index + 1}`).toBe(previousPrompt);
  }
}

describe("a request extends the previous one", () => {
  test("whatever the message says, and as the clock, the locale and the notes change", async () => {
    const { member, model } = await createSampleTeamWithModel([okReply]);
    await sendAndWaitForResponse(member, "Why is the launch late?");
    advanceClock(7 * MINUTE);
    await sendAndWaitForResponse(member, "Draft a doc, investigate all these tasks, and do not remind anyone");
    await sendAndWaitForResponse(member, "/remember I review on Fridays");
    advanceClock(3 * HOUR);
    const preferences = { type: "turn_preferences", locale: "de-DE", timezone: "Europe/Berlin" };
    await sendAndWaitForResponse(member, "Wie geht es?", { parts: [preferences], ...referTo("task", "ASG-1") });
    await sendAndWaitForResponse(member, "Thanks");

    const requests = await model.getRequests();
    expect(requests).toHaveLength(4);
    expectAppendOnly(requests);
    expect(requests[0].tools.length).toBeLessThanOrEqual(20);
    const clockLines = requests.map(({ messages }) => /^It is .*/m.exec(messages.at(-1).content)[0]);
    expect(new Set(clockLines).size).toBe(4);
    expect(serializePrompt(requests[3]).match(/newest first:\\n- I review on Fridays/g)).toHaveLength(1);
  });

  test("across tool calls, a question, an approval and a restart", async () => {
    const { member, model } = await createSampleTeamWithModel([
      buildToolCallReply("search", { q: "launch" }),
      buildToolCallReply("ask_member", { question: "Which Task?" }),
      commentReply,
      { text: "Interrupted", holdAfter: 0 },
      "Posted.",
    ]);
    const question = await sendAndWaitForResponse(member, "tell the team", referTo("task", "ASG-7"));
    advanceClock(2 * MINUTE);
    await member.requestOk("PATCH W/tasks/ASG-7", { description: "Edited meanwhile" });
    await sendAndWaitForResponse(member, "/remember Something new");
    const approval = await submitDecisionAndWait(member, question, "The copy review");
    advanceClock(HOUR);
    const finalResponse = submitDecisionAndWait(member, approval, "approve");
    await model.waitUntilHeld();
    advanceClock(MINUTE);
    await crashAndRecover(member);

    expect((await finalResponse).content).toBe("Posted.");
    const requests = await model.getRequests();
    expect(requests).toHaveLength(5);
    expectAppendOnly(requests);
  });

  test("when a restart interrupts the turn's first request", async () => {
    const { member, model } = await createSampleTeamWithModel([{ text: "Interrupted", holdAfter: 0 }, "Done"]);
    const { response } = await sendMessage(member, "hello");
    await model.waitUntilHeld();
    advanceClock(5 * MINUTE);
    await crashAndRecover(member);
    await waitUntilFinished(member, response);
    const [firstRequest, secondRequest] = await model.getRequests();
    expect(secondRequest).toEqual(firstRequest);
  });

  test("when an earlier approval expires", async () => {
    const { member, model } = await createSampleTeamWithModel([commentReply, okReply]);
    await sendAndWaitForResponse(member, "tell the team");
    await sendAndWaitForResponse(member, "is it posted?");
    advanceClock(25 * HOUR);
    await sendAndWaitForResponse(member, "and now?");
    const requests = await model.getRequests();
    expectAppendOnly(requests);
    expect(requests[1].messages.at(-1).content).toContain("it still awaits approval");
    expect(requests[2].messages.at(-1).content).toContain("its approval expired");
  });

  test("except at a compaction, which is rare, bounds the history and resends the notes", async () => {
    const { member, model } = await createSampleTeamWithModel([okReply]);
    await seedMessages(member, 200);
    await sendAndWaitForResponse(member, "/remember I review on Fridays");
    for (let index = 0; index < 45; index++) await sendAndWaitForResponse(member, `Question ${index}`);
    const requests = await model.getRequests();
    const compactionIndexes = [...requests.keys()].filter(
      (index) => index > 0 && !isExtension(requests[index], requests[index - 1]),
    );
    expect(compactionIndexes).toEqual([41]);
    expect(Math.max(...requests.map(({ messages }) => messages.length))).toBeLessThanOrEqual(102);
    for (const request of requests) expect(serializePrompt(request).match(/- I review on Fridays/g)).toHaveLength(1);
    expect(await queryConversation(member, "SELECT sequence FROM message_contexts")).toHaveLength(14);
  });

  test("in a small context window, until the history must be compacted", async () => {
    const longReply = { text: "word ".repeat(200), repeat: true };
    const { member, model } = await createSampleTeamWithModel([longReply], { config: { context_tokens: 16_000 } });
    for (let index = 0; index < 30; index++) await sendAndWaitForResponse(member, `Question ${index}`);
    const requests = await model.getRequests();
    const compactionCount = requests.slice(1).filter((request, index) => !isExtension(request, requests[index])).length;
    expect(compactionCount).toBeGreaterThan(0);
    expect(compactionCount).toBeLessThanOrEqual(3);
  });
});

test("a turn that the provider finds too long is retried with half of the history", async () => {
  const tooLongReply = { status: 400, body: { error: { message: "This model's maximum context length is 8192" } } };
  const { member, model } = await createSampleTeamWithModel([tooLongReply, "OK"]);
  await seedMessages(member, 16);
  expect((await sendAndWaitForResponse(member, "hello")).content).toBe("OK");
  expect((await model.getRequests()).map(({ messages }) => messages.length)).toEqual([18, 10]);
});

test("every member gets the same tools and system text", async () => {
  const { member: owner, model } = await createSampleTeamWithModel([okReply]);
  await sendAndWaitForResponse(owner, "/remember I review on Fridays");
  for (const member of [owner, await owner.invite("member", { timezone: "Asia/Tokyo" })])
    await sendAndWaitForResponse(member, "hello");
  const [ownerRequest, memberRequest] = await model.getRequests();
  expect([memberRequest.tools, memberRequest.messages[0]]).toEqual([ownerRequest.tools, ownerRequest.messages[0]]);
});

describe("tool_call", () => {
  const callIndirectly = (name, args) => buildToolCallReply("tool_call", { name, arguments: args });

  test("runs a tool that tool_list describes, with its usual approval and receipt", async () => {
    const { member, model } = await createSampleTeamWithModel([buildToolCallReply("tool_list", { query: "post" })]);
    const ref = { type: "tasks.task", id: (await member.requestOk("GET W/tasks/ASG-1")).id };
    await model.add(callIndirectly("chat_discussion_post", { ref, body: "Ready" }), "Posted.");
    const approval = await sendAndWaitForResponse(member, "tell the thread");
    expect(findPart(approval, "interaction")).toMatchObject({ kind: "approval", state: "open" });
    expect(getMessageReceipts(await submitDecisionAndWait(member, approval, "approve"))).toHaveLength(1);

    const requests = await model.getRequests();
    expectAppendOnly(requests);
    expect(requests[0].messages[0].content).toMatch(/^Further tools.*chat_discussion_post/m);
    const { tools } = getToolResults(requests[1])[0];
    expect(tools.find(({ name }) => name === "chat_discussion_post").parameters.required).toContain("body");
    const calledNames = requests[2].messages.flatMap(({ tool_calls = [] }) =>
      tool_calls.map((call) => call.function.name),
    );
    expect(calledNames).toEqual(["tool_list", "tool_call"]);
  });

  test.each([
    ["an unknown tool", { name: "nonsense" }, { did_not_run: true }],
    ["a tool for direct requests only", { name: "note_create", arguments: { text: "x" } }, { did_not_run: true }],
    ["itself", { name: "tool_call", arguments: { name: "reminder_list" } }, { error: { code: "invalid_request" } }],
    ["no name", { arguments: {} }, { error: { message: expect.stringContaining("name") } }],
    ["arguments encoded as a string", { name: "task_get", arguments: '{"task":"ASG-1"}' }, { code: "ASG-1" }],
  ])("answers a call with %s", async (_, args, expectedResult) => {
    const { member, model } = await createSampleTeamWithModel([buildToolCallReply("tool_call", args), "OK"]);
    await sendAndWaitForResponse(member, "go on");
    expect(getToolResults(await getLastModelRequest(model))).toMatchObject([expectedResult]);
  });
});

describe("a reference", () => {
  async function createPrivateTask(owner, member) {
    const project = await owner.requestOk("POST W/projects", { name: "Vault", key: "VLT", visibility: "private" });
    await owner.requestOk("POST W/tasks", { project_id: project.id, title: "Hinges", description: "Code 7431" });
    if (member) await owner.requestOk(`PUT W/projects/VLT/members/${member.membershipId}`, { role: "contributor" });
  }

  test("reaches a model without tools with its content, within a budget, and is listed as a source", async () => {
    const { member, model } = await createSampleTeamWithModel([okReply], { config: { supports_tools: false } });
    await createPrivateTask(member);
    await member.requestOk("POST W/tasks/VLT-1/comments", { body: "They squeak" });
    const content = `Restart the broker first.\n\n${"Filler text. ".repeat(8000)}`;
    const document = await member.requestOk("POST W/documents", { title: "Runbook", content });
    const response = await sendAndWaitForResponse(member, "summarise these", {
      entity_references: [
        { kind: "task", id: "VLT-1" },
        { kind: "document", id: document.id },
        { kind: "user", id: member.membershipId },
      ],
    });
    const { tools, messages } = await getLastModelRequest(model);
    expect(tools).toBeUndefined();
    expect(messages.at(-1).content).toMatch(
      /Code 7431[\s\S]*They squeak[\s\S]*Restart the broker first[\s\S]*Cut here/,
    );
    expect(messages.at(-1).content.length).toBeLessThan(25_000);
    expect(listSourceLabels(response)).toEqual(["VLT-1 Hinges", "Runbook"]);
  });

  test("is not a source if the model got only its title", async () => {
    const { member } = await createSampleTeamWithModel([buildToolCallReply("task_get", { task: "ASG-1" }), "OK"]);
    await createPrivateTask(member);
    const context = { surface: "task", active_entity: { kind: "task", id: "VLT-1" } };
    const labels = listSourceLabels(await sendAndWaitForResponse(member, "how is the other one?", { context }));
    expect(labels).toContainEqual(expect.stringMatching(/^ASG-1 /));
    expect(labels).not.toContain("VLT-1 Hinges");
  });

  test("G11: is replayed only while the member may read it", async () => {
    const { member: owner, model } = await createSampleTeamWithModel([okReply]);
    const member = await owner.invite();
    await createPrivateTask(owner, member);
    await sendAndWaitForResponse(member, "read this", referTo("task", "VLT-1"));
    await sendAndWaitForResponse(member, "go on");
    expect(await getLastRequestJson(model)).toContain("Code 7431");
    await owner.requestOk(`DELETE W/projects/VLT/members/${member.membershipId}`);
    await sendAndWaitForResponse(member, "repeat it");
    expect(await getLastRequestJson(model)).not.toMatch(/Code 7431|Hinges/);
  });

  test("G11: gives an Agent no content beyond its own permissions, from this message or an earlier one", async () => {
    const { member, model } = await createSampleTeamWithModel([okReply]);
    await createPrivateTask(member);
    const { id: projectId } = await member.requestOk("GET W/projects/ASG");
    const agentFields = { name: "Reviewer", ai_provider_id: null, permissions: { project_ids: [projectId] } };
    const agent = await member.requestOk("POST /api/v1/agents", agentFields);
    await sendAndWaitForResponse(member, "read this", referTo("task", "VLT-1"));
    expect(await getLastRequestJson(model)).toContain("Code 7431");
    const entity_references = [
      { kind: "agent", id: agent.id },
      { kind: "task", id: "VLT-1" },
    ];
    await sendAndWaitForResponse(member, "review it", { entity_references });
    expect(await getLastRequestJson(model)).toMatch(/the Agent \\"Reviewer/);
    expect(await getLastRequestJson(model)).not.toContain("Code 7431");
  });
});
