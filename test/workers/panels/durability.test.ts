import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { RUN_UNAVAILABLE_CLOSE_CODE } from "../../../shared/api/panels/schemas.ts";
import { findPart, sendAndWaitForResponse, sendMessage } from "../../support/discuss.ts";
import { buildRunPath, getTurnStates } from "../../support/panels.ts";
import { abortRunObject, createTeamWithPanel, getRunStub } from "../support/panels.ts";
import { buildToolCallReply, getLastModelRequest } from "../support/scripted-model.ts";
import { getSocketEvents } from "../support/socket-frames.ts";

const heldReply = { chunks: ["Hel", "lo"], holdAfter: 1 };
const isErased = async (team, run) => (await getRunStub(team, run).call("read", null)).error?.code === "not_found";
const getStreamedText = (frames) =>
  frames
    .filter(({ type }) => type === "text")
    .map(({ text }) => text)
    .join("");

describe("a run", () => {
  it("returns 202 immediately in background mode, and starts once per idempotency key", async () => {
    const { owner, model, runsPath, startPanelRun } = await createTeamWithPanel([heldReply, "b1", "Outcome"]);
    const { status, body } = await owner.request(
      `POST ${runsPath}`,
      { topic: "Kafka?", background: true },
      { key: "k" },
    );
    expect([status, body.status, body.outcome]).toEqual([202, "running", null]);
    expect((await owner.requestOk(`GET ${runsPath}`)).data).toMatchObject([{ id: body.id, status: "running" }]);
    expect((await owner.request(`POST ${runsPath}`, { topic: "Other" }, { key: "k" })).status).toBe(409);
    const replayedRun = startPanelRun({}, { key: "k" });
    await model.waitUntilHeld();
    await model.release();
    expect(await replayedRun).toMatchObject({ id: body.id, outcome: "Outcome" });
    expect(await model.getRequests()).toHaveLength(3);
  });

  it("resumes after a reset with no client connected, and does not repeat a completed turn", async () => {
    const { owner, model, runsPath, startPanelRun, getPrompts } = await createTeamWithPanel([
      "a1",
      heldReply,
      "b1",
      "Outcome",
    ]);
    const startedRun = await startPanelRun({ background: true });
    await model.waitUntilHeld();
    await abortRunObject(owner, startedRun);
    await expect.poll(async () => (await owner.requestOk(`GET ${runsPath}`)).data[0].outcome).toBe("Outcome");
    expect((await getPrompts()).filter((prompt) => prompt.includes("Speak as Ann"))).toHaveLength(1);
    expect((await owner.requestOk("GET W/usage")).items).toMatchObject([{ calls: 3 }]);
  });

  it("still responds to a waiting caller after resets, and drops a turn that is interrupted three times", async () => {
    const { owner, model, runsPath, startPanelRun } = await createTeamWithPanel([
      heldReply,
      heldReply,
      heldReply,
      "b1",
      "Outcome",
    ]);
    const pendingRun = startPanelRun();
    for (const requestCount of [1, 2, 3]) {
      await expect.poll(model.getRequests).toHaveLength(requestCount);
      await expect.poll(async () => (await owner.requestOk(`GET ${runsPath}`)).data).toHaveLength(1);
      await abortRunObject(owner, (await owner.requestOk(`GET ${runsPath}`)).data[0]);
    }
    expect(getTurnStates(await pendingRun)).toEqual(["interrupted", "completed", "completed"]);
  });

  it("stops on cancel, preserves completed turns, and can be retried from there", async () => {
    const { owner, model, startPanelRun } = await createTeamWithPanel(["a1", heldReply, "b1", "Outcome"]);
    const startedRun = await startPanelRun({ background: true });
    await model.waitUntilHeld();
    const cancelledRun = await owner.requestOk(`POST ${buildRunPath(startedRun)}/cancel`);
    expect(cancelledRun).toMatchObject({ status: "failed", error: { code: "cancelled" }, conversation_id: null });
    expect(getTurnStates(cancelledRun)).toEqual(["completed", "cancelled", "cancelled"]);
    await expect.poll(async () => (await model.getRequestDetails())[1].aborted).toBe(true);
    expect(await owner.requestOk(`POST ${buildRunPath(startedRun)}/retry`, {})).toMatchObject({
      outcome: "Outcome",
      error: null,
    });
  });

  it("is erased with its discussion, while its transcript and outcome remain", async () => {
    const { owner, model, panel, startPanelRun } = await createTeamWithPanel(["a1", "b1", "Outcome", heldReply]);
    const [finishedRun, activeRun] = [await startPanelRun(), await startPanelRun({ background: true })];
    await model.waitUntilHeld();
    await owner.requestOk(`DELETE /api/v1/discussions/${panel.id}`);
    expect((await owner.request(`GET ${buildRunPath(finishedRun)}`)).status).toBe(404);
    for (const deletedRun of [finishedRun, activeRun]) await expect.poll(() => isErased(owner, deletedRun)).toBe(true);
    const indexQuery = env.DIRECTORY.prepare("SELECT run_id FROM run_index WHERE discussion_id = ?").bind(panel.id);
    await expect.poll(() => indexQuery.raw()).toEqual([]);
    await expect.poll(async () => (await model.getRequestDetails())[3].aborted).toBe(true);
    await owner.requestOk(`GET /api/v1/conversations/${finishedRun.conversation_id}`);
    await owner.requestOk(`GET /api/v1/documents/${finishedRun.outcome_document_id}`);
  });
});

describe("a run's socket", () => {
  it("G8: catches up, streams text, and resumes from a cursor", async () => {
    const { owner, model, startPanelRun } = await createTeamWithPanel([heldReply, "b1", "Outcome"]);
    const startedRun = await startPanelRun({ background: true });
    const socket = await owner.openSocket(`${buildRunPath(startedRun)}/socket`);
    await expect.poll(() => getStreamedText(socket.frames)).toBe("Hel");
    const { cursor } = socket.frames.findLast(({ type }) => type === "events");
    await model.release();
    await expect.poll(() => getSocketEvents(socket).at(-1).run?.outcome).toBe("Outcome");
    const resumedSocket = await owner.openSocket(`${buildRunPath(startedRun)}/socket?after=${cursor}`);
    await expect
      .poll(() => getSocketEvents(resumedSocket).map(({ turn, run }) => turn?.text ?? run.status))
      .toEqual(["Hello", "b1", "Outcome", "completed"]);
  });

  it("sends nothing after its viewer loses access to the Project", async () => {
    const { owner, model, project, startPanelRun } = await createTeamWithPanel([heldReply, "b1", "Outcome"]);
    const member = await owner.invite();
    const { frames, closed } = await member.openSocket(
      `${buildRunPath(await startPanelRun({ background: true }))}/socket`,
    );
    await expect.poll(() => getStreamedText(frames)).toBe("Hel");
    await owner.requestOk(`PATCH W/projects/${project.id}`, { visibility: "private" });
    await model.release();
    expect((await closed).code).toBe(RUN_UNAVAILABLE_CLOSE_CODE);
    expect(JSON.stringify(frames)).not.toMatch(/"(Hel)?lo"/);
  });
});

describe("a panel started from Discuss", () => {
  const buildConveneReply = (panel) => buildToolCallReply("panel_convene", { topic: "Secret plan", panel });

  it("is private until its member publishes it", async () => {
    const { owner, model, runsPath } = await createTeamWithPanel([
      buildConveneReply("review"),
      "a1",
      "b1",
      "Outcome",
      "The panel agrees.",
    ]);
    const member = await owner.invite();
    const response = await sendAndWaitForResponse(member, "Ask the review panel");
    const run = findPart(response, "panel_run");
    expect(response.content).toBe("The panel agrees.");
    expect((await getLastModelRequest(model)).messages.at(-1).content).toContain("Outcome");
    expect(await member.requestOk(`GET ${buildRunPath(run)}`)).toMatchObject({
      private: true,
      outcome_document_id: null,
    });
    const writeOnlyClient = await member.createScopedClient({ scopes: ["assign:write"] });
    for (const client of [owner, writeOnlyClient]) {
      expect((await client.request(`GET ${buildRunPath(run)}`)).status).toBe(404);
      expect((await client.request(`POST ${buildRunPath(run)}/publish`, {})).status).toBe(404);
    }
    for (const listPath of [runsPath, "/api/v1/conversations", "/api/v1/documents", "/api/v1/traces"]) {
      expect((await owner.requestOk(`GET ${listPath}`)).total).toBe(0);
    }
    const publishedRun = await member.requestOk(`POST ${buildRunPath(run)}/publish`, {});
    expect(await member.requestOk(`POST ${buildRunPath(run)}/publish`, {})).toEqual(publishedRun);
    expect(await owner.requestOk(`GET ${runsPath}`)).toMatchObject({
      total: 1,
      data: [{ id: run.id, private: false }],
    });
    expect((await owner.requestOk(`GET /api/v1/documents/${publishedRun.outcome_document_id}`)).content).toBe(
      "Outcome",
    );
  });

  it("G10: needs no saved panel, and is erased with the membership unless published", async () => {
    const { owner, project } = await createTeamWithPanel([{ text: "Said", repeat: true }]);
    const member = await owner.invite();
    const response = await sendAndWaitForResponse(member, "/panel Kafka?");
    expect(response.content).toBe("Said");
    const [publishedRun, privateRun] = [
      findPart(response, "panel_run"),
      findPart(await sendAndWaitForResponse(member, "/panel Again?"), "panel_run"),
    ];
    expect((await member.request(`POST ${buildRunPath(publishedRun)}/publish`, {})).status).toBe(400);
    const { discussion_id: discussionId } = await member.requestOk(`POST ${buildRunPath(publishedRun)}/publish`, {
      project_id: project.id,
    });
    expect(await isErased(owner, privateRun)).toBe(false);
    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    await expect.poll(() => isErased(owner, privateRun)).toBe(true);
    expect(await owner.requestOk(`GET /api/v1/discussions/${discussionId}`)).toMatchObject({
      name: "Debate",
      run_count: 1,
    });
    expect((await owner.requestOk(`GET ${buildRunPath(publishedRun)}`)).outcome).toBe("Said");
  });

  it("is cancelled by Stop", async () => {
    const { owner, model } = await createTeamWithPanel([buildConveneReply("Review"), heldReply]);
    const turn = await sendMessage(owner, "Ask the panel");
    await model.waitUntilHeld();
    await owner.requestOk(`POST W/discuss/messages/${turn.response.id}/cancel`, {}, { key: "stop" });
    await expect.poll(async () => (await model.getRequestDetails())[1].aborted).toBe(true);
  });
});
