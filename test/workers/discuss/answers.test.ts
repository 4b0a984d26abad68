import { describe, expect, test } from "vitest";
import {
  filterPartsByType,
  findPart,
  listMessages,
  sendAndWaitForResponse,
  sendMessage,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { postTurnRequest } from "../support/messages.ts";
import {
  buildToolCallReply,
  createSampleTeamWithModel,
  getLastModelRequest,
  getToolResults,
} from "../support/scripted-model.ts";

const buildTaskReference = (id) => ({ kind: "task", id });

describe("evidence", () => {
  test("only entities returned by a tool become links or sources", async () => {
    const { member } = await createSampleTeamWithModel([
      { text: "Let me look.", ...buildToolCallReply("task_get", { task: "ASG-1" }) },
      "See ASG-1, ASG-2 and ASG-12.",
    ]);
    const response = await sendAndWaitForResponse(member, "what first?");
    expect(response.content).toBe("Let me look.\n\nSee ASG-1, ASG-2 and ASG-12.");
    expect(findPart(response, "entity_references").references.map(({ locator }) => locator)).toEqual(["ASG-1"]);
    expect(
      findPart(response, "knowledge_answer")
        .sources.map(({ label }) => label)
        .join(),
    ).not.toMatch(/ASG-(2|12)/);
    expect(findPart(response, "tool_activity")).toMatchObject({
      public_name: "task_get",
      state: "completed",
      duration_ms: expect.any(Number),
    });
    expect(findPart(response, "task_result")).toBeUndefined();
  });

  test("a URL becomes a link only if a tool or the member supplied it", async () => {
    const [toolUrl, memberUrl] = ["https://wiki.example/Plan_(2027)", "https://mine.example/a"];
    const replyText = `See [the plan](${toolUrl}), ${memberUrl}. Also <https://wiki.example/?leak=1>.`;
    const { member } = await createSampleTeamWithModel([
      buildToolCallReply("task_get", { task: "ASG-1" }),
      replyText,
      replyText,
    ]);
    await member.requestOk("PATCH W/tasks/ASG-1", { description: `Details: ${toolUrl}` });
    for (const text of [`compare with ${memberUrl}`, "say that again"]) {
      expect(findPart(await sendAndWaitForResponse(member, text), "web_links").urls).toEqual([toolUrl, memberUrl]);
    }
  });

  test.each([
    ["Partial evidence: only the plan says so.", "launch", "partial"],
    ["Sources conflict: May or June.", "launch", "conflicting"],
    ["No evidence: nothing covers that.", "launch", "none"],
    ["It is surely in May.", "zeppelin", "none"],
  ])("“%s” after a search for %s is labelled %s", async (replyText, query, status) => {
    const { member } = await createSampleTeamWithModel([buildToolCallReply("search", { q: query }), replyText]);
    expect(findPart(await sendAndWaitForResponse(member, "when?"), "knowledge_answer").status).toBe(status);
  });

  test("a response has at most 20 tool calls, 20 parts and 20 sources", async () => {
    const member = await createTeam({ sampleData: true });
    for (let index = 0; index < 17; index++)
      await member.requestOk("POST W/tasks", { project_id: "ASG", title: `Extra ${index}` });
    const calls = Array.from({ length: 25 }, (_, index) => ({
      name: "task_get",
      arguments: { task: `ASG-${index + 1}` },
    }));
    const model = await setUpScriptedModel(member, [{ calls }, "Read them"]);
    const response = await sendAndWaitForResponse(member, "read all");
    expect(response.parts).toHaveLength(20);
    expect(findPart(response, "knowledge_answer").sources).toHaveLength(20);
    const request = await getLastModelRequest(model);
    expect(request.tool_choice).toBe("none");
    expect(request.messages.at(-1).content).toContain("did_not_run");
  });

  test("invalid tool arguments return an error to the model, and a truncated tool call never runs", async () => {
    const truncatedReply = {
      calls: [{ name: "task_comment_create", arguments: '{"task":"ASG-1","bo' }],
      finish: "length",
    };
    const { member, model } = await createSampleTeamWithModel([
      buildToolCallReply("task_get", "{oops"),
      buildToolCallReply("task_get", {}),
      "Sorry",
      truncatedReply,
    ]);
    await sendAndWaitForResponse(member, "a");
    expect(getToolResults(await getLastModelRequest(model)).map(({ error }) => error.code)).toEqual([
      "invalid_request",
      "invalid_request",
    ]);
    const truncatedResponse = await sendAndWaitForResponse(member, "b");
    expect(truncatedResponse.parts.map(({ type }) => type)).toEqual(["response_failure"]);
  });

  test("a Task includes its code references and test reports, excluding reports for another commit", async () => {
    const member = await createTeam({ sampleData: true });
    const buildCommitFields = (digit) => ({ repository: "acme/site", commit: digit.repeat(40) });
    await member.requestOk("POST W/tasks/ASG-1/code-references", {
      ...buildCommitFields("a"),
      summary: "The form",
      path: "src/form.ts",
      symbol: "submit",
      line_start: 3,
      line_end: 9,
    });
    await member.requestOk("POST W/tasks/ASG-1/test-reports", {
      ...buildCommitFields("a"),
      summary: "Unit suite",
      outcome: "passed",
    });
    await member.requestOk("POST W/tasks/ASG-1/test-reports", {
      ...buildCommitFields("b"),
      summary: "Old suite",
      outcome: "passed",
    });
    const response = await sendAndWaitForResponse(member, "ASG-1");
    expect(
      findPart(response, "evidence_references")
        .references.map(({ kind }) => kind)
        .sort(),
    ).toEqual(["code", "reported_test"]);
    expect(response.content).toContain("Reported tests");
    expect(response.content).not.toMatch(/Verified CI|Old suite/);
  });

  test("an investigation is saved as a collection that a later message can pin, until its version changes", async () => {
    const member = await createTeam({ sampleData: true });
    const pinnedPart = findPart(await sendAndWaitForResponse(member, "Investigate onboarding"), "evidence_collection");
    const model = await setUpScriptedModel(member, ["Noted"]);
    await sendAndWaitForResponse(member, "what is missing?", { parts: [pinnedPart] });
    expect((await getLastModelRequest(model)).messages.at(-1).content).toContain("Onboarding requirements");
    const { sources } = await member.requestOk(`GET W/evidence-collections/${pinnedPart.id}`);
    await member.requestOk(
      "POST W/evidence-collections/exclusions",
      { id: pinnedPart.id, expected_version: 1, excluded_ids: [sources[0].id] },
      { key: "exclude-first" },
    );
    expect((await postTurnRequest(member, { content: "hi", parts: [pinnedPart] })).body.error.code).toBe(
      "revision_conflict",
    );
  });
});

describe("context", () => {
  test("handles and references are resolved, stored with the message and passed to the model", async () => {
    const { member, model } = await createSampleTeamWithModel(["ASG-2 first"]);
    const context = {
      surface: "selection",
      project: { kind: "project", id: "ASG" },
      selected_entities: [buildTaskReference("ASG-2"), buildTaskReference("ASG-3")],
    };
    const response = await sendAndWaitForResponse(member, "which first?", {
      context,
      entity_references: [buildTaskReference("ASG-5")],
    });
    const [userMessage] = await listMessages(member);
    expect(findPart(userMessage, "context_capsule").entities.map(({ locator }) => locator)).toEqual([
      "ASG-2",
      "ASG-3",
      "ASG",
    ]);
    expect(findPart(userMessage, "entity_references").references).toMatchObject([{ locator: "ASG-5" }]);
    expect((await getLastModelRequest(model)).messages.at(-1).content).toMatch(
      /ASG-5[\s\S]*ASG-2: Fix the sign-up form/,
    );
    expect(findPart(response, "entity_references").references).toMatchObject([{ locator: "ASG-2" }]);
  });

  test("with no model, “Explain these” reads the selection", async () => {
    const member = await createTeam({ sampleData: true });
    const response = await sendAndWaitForResponse(member, "Explain these three Tasks", {
      context: { surface: "selection", selected_entities: ["ASG-1", "ASG-2", "ASG-3"].map(buildTaskReference) },
    });
    expect(filterPartsByType(response, "tool_activity").map(({ summary }) => summary)).toEqual([
      "Read ASG-1",
      "Read ASG-2",
      "Read ASG-3",
    ]);
  });

  test("a reference becomes unavailable if access is lost while its turn is queued", async () => {
    const { member: owner, model } = await createSampleTeamWithModel([{ text: "One", holdAfter: 0 }, "Two"]);
    const member = await owner.invite("member");
    await sendMessage(member, "a");
    const queuedTurn = await sendMessage(member, "b", { entity_references: [buildTaskReference("ASG-2")] });
    await owner.requestOk("PATCH W/projects/ASG", { visibility: "private" });
    await model.waitUntilHeld();
    await model.release();
    await waitUntilFinished(member, queuedTurn.response);
    const { content } = (await getLastModelRequest(model)).messages.at(-1);
    expect(content).toContain("no longer available");
    expect(content).not.toContain("sign-up");
  });

  test("turn preferences apply only to their own turn", async () => {
    const { member, model } = await createSampleTeamWithModel(["One", "Two"]);
    await sendAndWaitForResponse(member, "a", {
      parts: [{ type: "turn_preferences", locale: "en-GB", timezone: "Europe/Budapest" }],
    });
    await sendAndWaitForResponse(member, "b");
    expect(
      (await model.getRequests()).map(({ messages }) => /Europe\/Budapest[\s\S]*en-GB/.test(messages.at(-1).content)),
    ).toEqual([true, false]);
  });

  test("unsupported or duplicate parts, extra fields and an invalid locale return 400 and store nothing", async () => {
    const member = await createTeam();
    const preferences = { type: "turn_preferences" };
    for (const parts of [
      [{ type: "operation_receipts" }],
      [{ ...preferences, extra: 1 }],
      [preferences, preferences],
      [{ ...preferences, locale: "not a locale" }],
    ]) {
      expect((await postTurnRequest(member, { content: "hi", parts })).status).toBe(400);
    }
    expect(await listMessages(member)).toEqual([]);
  });

  test("a stale pinned search or selection returns 409, but an identical retry replays its turn", async () => {
    const member = await createTeam({ sampleData: true });
    const { result_version: resultVersion } = await member.requestOk("GET W/search", { q: "launch" });
    const parts = [{ type: "search_result", query: "launch", result_version: resultVersion }];
    await sendMessage(member, "hi", { parts }, "pinned-search");
    await member.requestOk("POST W/tasks", { project_id: "ASG", title: "Launch party" });
    expect((await postTurnRequest(member, { content: "hi", parts })).body.error.code).toBe("revision_conflict");
    expect((await sendMessage(member, "hi", { parts }, "pinned-search")).replayed).toBe(true);

    const resultSet = await member.requestOk("POST W/task-result-sets", { query: {} }, { key: "result-set" });
    const origin = { result_set_id: resultSet.id, result_set_version: resultSet.version };
    const { id } = await member.requestOk(
      "POST W/task-selections",
      { ...origin, task_ids: [resultSet.targets[0].task_id] },
      { key: "selection" },
    );
    const pinnedPart = { type: "task_selection", selection_id: id };
    expect(findPart((await sendMessage(member, "hi", { parts: [pinnedPart] })).user, "task_selection")).toEqual({
      ...pinnedPart,
      ...origin,
    });
    expect(
      (await postTurnRequest(member, { content: "hi", parts: [{ ...pinnedPart, result_set_version: 9 }] })).status,
    ).toBe(409);
    expect((await postTurnRequest(await member.invite("admin"), { content: "hi", parts: [pinnedPart] })).status).toBe(
      404,
    );
  });
});
