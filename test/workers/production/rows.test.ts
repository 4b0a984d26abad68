import { describe, expect, test } from "vitest";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { queryConversation } from "../../support/conversation.ts";
import {
  filterPartsByType,
  findPart,
  getMessageReceipts,
  sendAndWaitForResponse,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { buildRunPath } from "../../support/panels.ts";
import { createTeam } from "../../support/team.ts";
import { postWithKey, requestPostWithKey } from "../../support/work.ts";
import { createTeamWithPanel } from "../support/panels.ts";
import { toChangeSetRef } from "../support/tasks.ts";

// test/support/setup/production-limits.ts makes any write of a row over 2 MB fail.

test("the test storage rejects a row over Cloudflare's size limit", async () => {
  const halfLimitText = "x".repeat(1_000_001);
  const pendingInsert = queryConversation(
    await createTeam(),
    "INSERT INTO facts VALUES (?, ?)",
    halfLimitText,
    halfLimitText,
  );
  await expect(pendingInsert).rejects.toThrow("SQLITE_TOOBIG");
});

describe.each([
  ["three-byte", "東"],
  ["four-byte", "😀"],
  ["JSON-escaped", "\u0001"],
])("G14: the largest inputs fit a 2 MB row, as %s text", (_, character) => {
  const bytesPerCharacter = Buffer.byteLength(JSON.stringify(character)) - 2;
  const fillCodePoints = (count, suffix = "") => character.repeat(count - suffix.length) + suffix;
  const fillCodeUnits = (count) => character.repeat(count / character.length);
  const fillBytes = (count, suffix = "") => fillCodePoints(Math.floor(count / bytesPerCharacter) - 1, suffix);

  test("in Tasks, comments, Documents and drafts, with their idempotency records", async () => {
    const member = await createTeam({ sampleData: true });
    const buildTaskFields = (suffix) => ({
      title: fillCodePoints(500, suffix),
      description: fillCodePoints(workLimits.descriptionChars, suffix),
    });
    const { id } = await postWithKey(member, "tasks", { project_id: "ASG", ...buildTaskFields("a") });
    const { receipt } = await member.requestOk(`PATCH W/tasks/${id}`, buildTaskFields("b"), { key: "change" });
    await postWithKey(member, `operation-receipts/${receipt.operation_id}/undo`, {});
    await postWithKey(member, `tasks/${id}/comments`, { body: fillCodePoints(workLimits.commentChars, "a") });

    const buildContent = (suffix) => fillBytes(workLimits.documentBytes, suffix);
    const document = await postWithKey(member, "documents", { title: "Large", content: buildContent("a") });
    await member.requestOk(`PATCH W/documents/${document.id}`, { content: buildContent("b") }, { key: "edit" });
    const draft = await postWithKey(member, "document-patches", {
      document_id: document.id,
      content: buildContent("c"),
    });
    const operations = [{ tool: "document_patch_apply", draft_id: draft.id }];
    const proposal = await postWithKey(member, "change-sets", { operations });
    await member.requestOk("POST W/change-sets/{id}/review", { ...toChangeSetRef(proposal), decision: "approve" });
    expect((await postWithKey(member, "change-sets/apply", toChangeSetRef(proposal))).state).toBe("applied");
  });

  test("in the largest ChangeSet that is accepted, with a receipt for each change", async () => {
    const member = await createTeam({ sampleData: true });
    const buildTaskFields = (suffix, size) => ({
      title: fillCodePoints(100, suffix),
      description: fillCodePoints(size, suffix),
      labels: [fillCodePoints(100, suffix)],
    });
    const ids = [];
    while (ids.length < workLimits.changeSetOperations)
      ids.push((await postWithKey(member, "tasks", { project_id: "ASG", ...buildTaskFields("a", 200) })).id);
    let response = { status: 413 };
    for (let size = Math.floor(4000 / bytesPerCharacter); response.status === 413; size -= 25) {
      const operations = ids.map((taskId) => ({ tool: "task_update", task_id: taskId, ...buildTaskFields("b", size) }));
      response = await requestPostWithKey(member, "change-sets", { operations });
    }
    expect(response.status).toBe(200);
    await member.requestOk(
      "POST W/change-sets/{id}/review",
      { ...toChangeSetRef(response.body), decision: "approve" },
      { key: "yes" },
    );
    expect((await postWithKey(member, "change-sets/apply", toChangeSetRef(response.body))).state).toBe("applied");
  });

  test("in a response's approval cards, its journal and its receipts", async () => {
    const member = await createTeam({ sampleData: true });
    const content = bytesPerCharacter === 6 ? fillCodePoints(33_000) : fillCodePoints(50_000);
    const call = { name: "document_create", arguments: { title: "Large", content } };
    const callsPerReply = Math.floor(500_000 / JSON.stringify(call.arguments).length);
    const calls = Array(Math.min(callsPerReply, discussLimits.interactionsPerResponse)).fill(call);
    await setUpScriptedModel(member, [{ calls }, { text: "Done", repeat: true }]);
    const approvalResponse = await sendAndWaitForResponse(
      member,
      `write ${fillCodePoints(discussLimits.messageChars - 6, "a")}`,
    );
    expect(filterPartsByType(approvalResponse, "interaction")).toHaveLength(calls.length);
    expect(getMessageReceipts(await submitDecisionAndWait(member, approvalResponse, "approve"))).toHaveLength(1);
  });

  test("in a step with signed reasoning, which is rejected if it is too large to store", async () => {
    const member = await createTeam({ sampleData: true });
    const calls = [{ name: "task_get", arguments: { task: "ASG-1" } }];
    const reply = { reasoning: fillCodeUnits(bytesPerCharacter === 6 ? 83_400 : 499_900), signature: "s", calls };
    await setUpScriptedModel(member, [{ ...reply, repeat: true }], { provider: "anthropic" });
    expect(findPart(await sendAndWaitForResponse(member, "think hard"), "response_failure").code).toBe(
      "model_bad_response",
    );
  });

  test("in the receipts that a regenerated response repeats", async () => {
    const member = await createTeam({ sampleData: true });
    const roundCount = 6;
    const buildTaskFields = (suffix) => ({
      title: fillCodePoints(100, suffix),
      description: fillCodePoints(100, suffix),
      labels: [fillCodePoints(100, suffix)],
    });
    const codes = [];
    while (codes.length < 100)
      codes.push((await postWithKey(member, "tasks", { project_id: "ASG", ...buildTaskFields("x") })).code);
    const buildBatchReply = (_, round) => ({
      calls: [
        {
          name: "change_set_create",
          arguments: { changes: codes.map((task) => ({ task, ...buildTaskFields(`${round}`) })) },
        },
      ],
    });
    await setUpScriptedModel(member, [
      ...Array.from({ length: roundCount }, buildBatchReply),
      { text: "Done", repeat: true },
    ]);
    let response = await sendAndWaitForResponse(member, "change all tasks");
    for (let round = 0; round < roundCount; round++)
      response = await submitDecisionAndWait(member, response, "approve");
    expect(getMessageReceipts(response)).toHaveLength(100);
    const regeneratedTurn = await postWithKey(member, `discuss/messages/${response.id}/regenerate`, {});
    expect(getMessageReceipts(await waitUntilFinished(member, regeneratedTurn.response)).at(-1)).toEqual(
      getMessageReceipts(response).at(-1),
    );
  });

  test("in a specialist's journal, whose run fails with limit_reached when it is full", async () => {
    const member = await createTeam({ sampleData: true });
    await member.requestOk("POST W/specialists", { definition_id: "backlog_curator" });
    const calls = [{ name: "task_get", arguments: { task: fillBytes(480_000) } }];
    await setUpScriptedModel(member, [{ calls, repeat: true }], { config: { context_tokens: 2_000_000 } });
    const { specialist_run_id: runId } = findPart(
      await sendAndWaitForResponse(member, "Run the Backlog Curator"),
      "specialist_run",
    );
    await expect
      .poll(() => member.requestOk(`GET W/discuss/specialist-runs/${runId}`))
      .toMatchObject({ state: "failed", error_code: "limit_reached" });
  });

  test("in a panel, its run, its transcript and its row in D1", async () => {
    const participants = ["Ann", "Bob"].map((name) => ({ name, prompt: fillCodePoints(panelLimits.promptChars, "a") }));
    const reply = { text: fillCodeUnits(panelLimits.turnChars), repeat: true };
    const { owner, runsPath, startPanelRun } = await createTeamWithPanel([reply], { participants });
    const finishedRun = await startPanelRun({ topic: fillCodePoints(panelLimits.topicChars, "a") }, { key: "run" });
    expect(finishedRun).toMatchObject({ status: "completed", degraded: false });
    expect((await owner.requestOk(`POST ${buildRunPath(finishedRun)}/retry`, { only: "synthesis" })).status).toBe(
      "completed",
    );
    expect((await owner.requestOk(`GET ${runsPath}`)).data[0].outcome).toBe(finishedRun.outcome);
    expect((await owner.requestOk(`GET /api/v1/conversations/${finishedRun.conversation_id}/messages`)).total).toBe(3);
  });
});
