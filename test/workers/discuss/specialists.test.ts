import { abortAllDurableObjects, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { DAY } from "../../../shared/utilities/time.ts";
import { findPart, sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { getMemberConversationStub } from "../support/durable-objects.ts";
import { listMessagesByKind, waitForMessagesOfKind } from "../support/messages.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";
import { advanceClockTo, setClock } from "../support/scheduling.ts";
import { getLastModelRequest } from "../support/scripted-model.ts";
import { createLaunchProject } from "../support/tasks.ts";

const RUNS_ROUTE = "W/discuss/specialist-runs";

async function createTeamWithSpecialist(definitionId, specialistSettings = {}) {
  const owner = await createTeam();
  const specialist = await owner.requestOk("POST W/specialists", {
    definition_id: definitionId,
    ...specialistSettings,
  });
  return { owner, specialist, project: await createLaunchProject(owner) };
}

async function requestSpecialistRun(member, text) {
  const response = await sendAndWaitForResponse(member, text);
  return { id: findPart(response, "specialist_run").specialist_run_id, response };
}

async function waitForRunState(member, { id }, state) {
  await expect.poll(() => member.requestOk(`GET ${RUNS_ROUTE}/${id}`)).toMatchObject({ state });
  return member.requestOk(`GET ${RUNS_ROUTE}/${id}`);
}

/** Requests a run with the message `text`, and returns the run once it reaches `state`. */
const runUntilState = async (member, text, state) =>
  waitForRunState(member, await requestSpecialistRun(member, text), state);

async function waitForResultMessage(member, run) {
  const { completion_message_id: completionMessageId } = await waitForRunState(member, run, "completed");
  return member.requestOk(`GET W/discuss/messages/${completionMessageId}`);
}

const runSpecialist = async (member, text) => waitForResultMessage(member, await requestSpecialistRun(member, text));

const submitAnswer = (member, run, text, interruptId = run.interaction.id) =>
  member.request(`POST ${RUNS_ROUTE}/${run.id}/resume`, { interruptId, status: "resolved", payload: { answer: text } });

async function approveProposal(member, result) {
  const { id, version, digest } = findPart(result, "specialist_result").proposal;
  const applyChangeSet = () =>
    member.request("POST W/change-sets/apply", { id, version, digest }, { key: crypto.randomUUID() });
  expect(getStatusAndErrorCode(await applyChangeSet())).toEqual([409, "approval_required"]);
  await member.session.requestOk(`POST W/change-sets/${id}/review`, { version, digest, decision: "approve" });
  expect((await applyChangeSet()).status).toBe(200);
}

describe("hiring", () => {
  it("requires an admin, and only an active specialist can be started", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    expect((await member.requestOk("GET W/specialists")).items.map(({ name }) => name)).toEqual([
      "Task Revisor",
      "Backlog Curator",
      "Daily Standup Agent",
      "Stalled Work Tracker",
      "Documentation Keeper",
    ]);
    expect((await sendAndWaitForResponse(member, "Run the Backlog Curator")).content).toContain("is not hired");
    expect((await member.request("POST W/specialists", { definition_id: "backlog_curator" })).status).toBe(403);
    expect(
      (await owner.request("POST W/specialists", { definition_id: "backlog_curator", scope_kind: "projects" })).status,
    ).toBe(400);
    await owner.requestOk("POST W/specialists", { definition_id: "backlog_curator", status: "paused" });
    expect((await owner.request("POST W/specialists", { definition_id: "backlog_curator" })).status).toBe(409);
    expect((await sendAndWaitForResponse(member, "Run the Backlog Curator")).content).toContain("is paused");
    expect((await member.requestOk(`GET ${RUNS_ROUTE}`)).specialist_runs).toEqual([]);
  });
});

describe("with no model", () => {
  it("the Task Revisor finds gaps in a Task, and changes it only through review", async () => {
    const { owner, specialist, project } = await createTeamWithSpecialist("task_revisor");
    await project.createTask("Improve sign-in", { description: "Make it faster, etc." });
    const run = await requestSpecialistRun(owner, "Ask the Task Revisor to review ASG-1");
    expect(findPart(run.response, "specialist_run")).toMatchObject({
      state: "queued",
      specialist_name: "Task Revisor",
    });
    const result = await waitForResultMessage(owner, run);
    expect(result).toMatchObject({
      role: "agent",
      kind: "result",
      parent_message_id: run.response.id,
      author: { id: specialist.id, name: "Task Revisor" },
    });
    expect(result.content).toMatch(/acceptance criteria[\s\S]*“etc”[\s\S]*Nobody is assigned/);
    expect(findPart(result, "specialist_result")).toMatchObject({
      delivery_mode: "direct",
      author: {
        actor_id: specialist.id,
        definition_id: "task_revisor",
        version: 1,
        revision: 1,
        name: "Task Revisor",
        initiator_actor_id: owner.membershipId,
        parent_run_id: run.response.id,
      },
    });
    expect((await owner.requestOk("GET W/tasks/ASG-1")).revision).toBe(1);
    await approveProposal(owner, result);
    expect((await owner.requestOk("GET W/tasks/ASG-1")).description).toMatch(
      /^Make it faster, etc\.\s+## Open questions/,
    );
    expect(await listMessagesByKind(owner, "result")).toHaveLength(1);
  });

  it("the Backlog Curator finds duplicate, stale and unprioritised Tasks", async () => {
    const { owner, project } = await createTeamWithSpecialist("backlog_curator");
    await project.createTask("Forgotten idea", { priority: "low" });
    setClock(Date.now() + 100 * DAY);
    await project.createTask("Fix the login page", { priority: "high" });
    await project.createTask("Login page: fix", { priority: "high" });
    await project.createTask("Renew the domain", { due_on: new Date().toISOString().slice(0, 10) });
    const result = await runSpecialist(owner, "Run the Backlog Curator");
    expect(result.content).toMatch(
      /duplicates\*\*\s+- ASG-3 .*same title as ASG-2\s+\*\*Stale\*\*\s+- ASG-1 .*100 days\s+\*\*No priority\*\*\s+- ASG-4/,
    );
    const { operations } = await owner.requestOk(
      `GET W/change-sets/${findPart(result, "specialist_result").proposal.id}`,
    );
    expect(operations).toMatchObject([{ status_id: expect.any(String) }, { priority: "high" }]);
  });

  it("the Daily Standup Agent reports done, started and blocked work by person", async () => {
    const { owner, project } = await createTeamWithSpecialist("daily_standup");
    await owner.invite("member", { name: "Ana" });
    for (const title of ["Long done", "Just done", "Under way", "Stuck"])
      await project.createTask(title, { assignee: "Ana" });
    await owner.requestOk("PATCH W/tasks/ASG-1", { status: "Done" });
    setClock(Date.now() + 5 * DAY);
    await owner.requestOk("PATCH W/tasks/ASG-2", { status: "Done" });
    await owner.requestOk("PATCH W/tasks/ASG-3", { status: "In Progress" });
    await owner.requestOk("POST W/tasks/ASG-3/relations", { type: "blocks", target: "ASG-4" });
    const { content } = await runSpecialist(owner, "Run the daily standup");
    expect(content).toMatch(
      /Done since .*\s+- ASG-2 Just done: Ana\s+\*\*In progress\*\*\s+- ASG-3 Under way: Ana\s+\*\*Blocked\*\*\s+- ASG-4 Stuck: Ana; blocked by ASG-3/,
    );
  });

  it("the Stalled Work Tracker reports overdue and idle Tasks in the requested Project", async () => {
    const { owner, project } = await createTeamWithSpecialist("stalled_work_tracker");
    await project.createTask("Late", { due_on: "2020-01-01", assignee: "me" });
    await project.createTask("Idle", { status: "In Progress" });
    await (await createLaunchProject(owner, { name: "Website", key: "WEB" })).createTask("Elsewhere", {
      due_on: "2020-01-01",
    });
    setClock(Date.now() + 10 * DAY);
    const { content } = await runSpecialist(owner, "Run the Stalled Work Tracker for Launch");
    expect(content).toMatch(
      /Overdue\*\*\s+- ASG-1 Late: Olive Operator; due 2020-01-01\s+\*\*Started, but idle\*\*\s+- ASG-2 Idle: unassigned; untouched for 10 days$/,
    );
  });

  it("the Documentation Keeper drafts changes to Documents that completed Tasks made outdated", async () => {
    const { owner, project } = await createTeamWithSpecialist("documentation_keeper");
    await project.createTask("Replace passwords");
    const guide = await owner.requestOk("POST W/documents", {
      title: "Sign-in guide",
      content: "Passwords stay until ASG-1 is done.",
    });
    await owner.requestOk("POST W/documents", { title: "Lunch menu", content: "Soup." });
    setClock(Date.now() + 1000);
    await owner.requestOk("PATCH W/tasks/ASG-1", { status: "Done" });
    const result = await runSpecialist(owner, "Run the Documentation Keeper");
    expect(result.content).toMatch(/\*\*\s+- Sign-in guide: last edited before ASG-1 finished$/);
    await approveProposal(owner, result);
    expect((await owner.requestOk(`GET W/documents/${guide.id}`)).content).toMatch(
      /^Passwords stay[\s\S]*ASG-1 \(Replace passwords\) was completed/,
    );
  });

  it("a run that finds nothing adds no message", async () => {
    const { owner } = await createTeamWithSpecialist("stalled_work_tracker");
    const run = await runUntilState(owner, "Run the Stalled Work Tracker", "completed");
    expect(run.completion_message_id).toBeUndefined();
    expect(await listMessagesByKind(owner, "result")).toEqual([]);
  });

  it("a specialist reads only Projects that are in its scope and visible to its member", async () => {
    const owner = await createTeam();
    const member = await owner.invite("viewer");
    const projects = [
      await createLaunchProject(owner),
      await createLaunchProject(owner, { name: "Secret", key: "SEC", visibility: "private" }),
      await createLaunchProject(owner, { name: "Other", key: "OTH" }),
    ];
    for (const project of projects) await project.createTask("Soon", { due_on: "2020-01-01" });
    await owner.requestOk("POST W/specialists", {
      definition_id: "backlog_curator",
      scope_kind: "projects",
      project_ids: [projects[0].id, projects[1].id],
    });
    const result = await runSpecialist(member, "Run the Backlog Curator");
    expect(result.content.match(/[A-Z]{3}-1/g)).toEqual(["ASG-1"]);
    expect(result.content).toContain("No changes are proposed");
    expect((await owner.requestOk(`GET ${RUNS_ROUTE}`)).specialist_runs).toEqual([]);
  });
});

describe("a trigger", () => {
  async function advanceWorkspaceOneMinute({ workspaceId }) {
    setClock(Date.now() + 60_000);
    await runDurableObjectAlarm(env.WORKSPACE.getByName(workspaceId));
  }

  it("batches changes to overdue Tasks into one finding for their assignee", async () => {
    const { owner, project } = await createTeamWithSpecialist("stalled_work_tracker", {
      enabled_trigger_types: ["overdue_task_changed"],
    });
    const ana = await owner.invite("member", { name: "Ana" });
    for (const title of ["One", "Two", "Untouched"])
      await project.createTask(title, { due_on: "2020-01-01", assignee: "Ana" });
    for (const code of ["ASG-1", "ASG-2"]) await owner.requestOk(`PATCH W/tasks/${code}`, { priority: "high" });
    await advanceWorkspaceOneMinute(owner);
    const [finding] = await waitForMessagesOfKind(ana, "finding");
    expect(finding).toMatchObject({ parent_message_id: null, author: { name: "Stalled Work Tracker" } });
    expect(finding.content.match(/ASG-\d/g).sort()).toEqual(["ASG-1", "ASG-2"]);
    expect((await ana.requestOk(`GET ${RUNS_ROUTE}`)).specialist_runs).toMatchObject([{ parent_run_id: null }]);
    expect((await owner.requestOk(`GET ${RUNS_ROUTE}`)).specialist_runs).toEqual([]);
  });

  it("starts the Documentation Keeper on completion, once an admin has enabled it", async () => {
    const { owner, project } = await createTeamWithSpecialist("documentation_keeper");
    const enableTrigger = (type) =>
      owner.request("PATCH W/specialists/documentation_keeper", { enabled_trigger_types: [type] });
    await owner.requestOk("POST W/documents", { title: "Guide", content: "See ASG-1 and ASG-2." });
    setClock(Date.now() + 1000);
    await project.createTask("Before", { status: "Done" });
    expect((await enableTrigger("overdue_task_changed")).status).toBe(400);
    await enableTrigger("task_completed");
    await project.createTask("After");
    await owner.requestOk("PATCH W/tasks/ASG-2", { status: "Done" });
    await advanceWorkspaceOneMinute(owner);
    expect((await waitForMessagesOfKind(owner, "finding"))[0].content).toMatch(
      /Guide: last edited before ASG-2 finished$/,
    );
  });
});

describe("a run that needs an answer", () => {
  it("resumes only with its current interrupt id, and replays an identical answer", async () => {
    const { owner, project } = await createTeamWithSpecialist("task_revisor");
    await project.createTask("Improve sign-in");
    const firstRun = await runUntilState(owner, "Run the Task Revisor", "input_required");
    const otherRun = await runUntilState(owner, "Run the Task Revisor", "input_required");
    expect(getStatusAndErrorCode(await submitAnswer(owner, firstRun, "ASG-1", otherRun.interaction.id))).toEqual([
      409,
      "interaction_closed",
    ]);
    expect((await submitAnswer(await owner.invite("admin"), firstRun, "ASG-1")).status).toBe(404);

    await submitAnswer(owner, firstRun, "ASG-99");
    const repromptedRun = await waitForRunState(owner, firstRun, "input_required");
    expect(repromptedRun.interaction.prompt.text).toContain("no such Task");
    expect((await submitAnswer(owner, firstRun, "ASG-1")).status).toBe(409);
    await submitAnswer(owner, repromptedRun, "Improve sign-in");
    await waitForResultMessage(owner, firstRun);
    expect((await submitAnswer(owner, repromptedRun, "Improve sign-in")).body.state).toBe("completed");
    expect((await submitAnswer(owner, repromptedRun, "Something else")).status).toBe(409);
    expect(await listMessagesByKind(owner, "result")).toHaveLength(1);
  });

  it("resumes automatically after a restart that follows the answer, and posts its result once", async () => {
    const { owner, project } = await createTeamWithSpecialist("task_revisor");
    await project.createTask("Improve sign-in");
    const run = await runUntilState(owner, "Run the Task Revisor", "input_required");
    const input = { specialist_run_id: run.id, interruptId: run.interaction.id, payload: { answer: "ASG-1" } };
    const caller = { grant: { scopes: ["assign:discuss"] }, surface: "rest" };
    // Submits the answer inside the object, so that the abort happens before the run makes progress.
    await runInDurableObject(getMemberConversationStub(owner), async (instance, state) => {
      await instance.call("execute", { name: "discuss.specialist_run.resume", caller, input });
      await state.storage.sync();
      state.abort();
    }).catch(() => {});
    expect((await owner.requestOk(`GET ${RUNS_ROUTE}/${run.id}`)).state).toMatch(/queued|running/);
    await advanceClockTo(owner, Date.now() + 5000);
    await waitForResultMessage(owner, run);
    expect(await listMessagesByKind(owner, "result")).toHaveLength(1);
  });

  it("expires after one day, even if the alarm has not fired", async () => {
    const { owner } = await createTeamWithSpecialist("task_revisor");
    const run = await runUntilState(owner, "Run the Task Revisor", "input_required");
    setClock(run.interaction.expires_at);
    expect((await submitAnswer(owner, run, "ASG-1")).status).toBe(409);
    await advanceClockTo(owner, run.interaction.expires_at);
    expect((await waitForRunState(owner, run, "expired")).interaction).toBeUndefined();
  });
});

describe("with a model", () => {
  const buildRevisorReply = (reply) => ({ when: "You are the Task Revisor", ...reply });
  const heldReply = buildRevisorReply({ chunks: ["Looks ", "thin."], holdAfter: 1 });

  async function createRevisorTeam(replies, specialistSettings = {}) {
    const { owner, project } = await createTeamWithSpecialist("task_revisor", specialistSettings);
    await project.createTask("Improve sign-in");
    return { owner, project, model: await setUpScriptedModel(owner, replies) };
  }

  it("Discuss starts a specialist that asks a question, proposes a change, is metered and cannot delegate", async () => {
    const { owner, model } = await createRevisorTeam(
      [
        buildRevisorReply({
          calls: [
            { name: "specialist_start", arguments: {} },
            { name: "ask_member", arguments: { text: "How fast?" } },
          ],
        }),
        buildRevisorReply({
          calls: [{ name: "propose_task_change", arguments: { task: "ASG-1", description: "Under 2 s." } }],
        }),
        buildRevisorReply({ text: "I made the goal measurable.", usage: { input: 9000, cached: 9000, output: 100 } }),
        { calls: [{ name: "specialist_start", arguments: { specialist: "task_revisor", request: "ASG-1" } }] },
        "It is on its way.",
      ],
      { additional_instructions: "Prefer numbers." },
    );
    const pausedRun = await runUntilState(owner, "Get somebody to go over ASG-1 in the background", "input_required");
    expect(pausedRun.interaction.prompt.text).toBe("How fast?");
    await submitAnswer(owner, pausedRun, "Two seconds");
    const result = await waitForResultMessage(owner, pausedRun);
    expect(result).toMatchObject({
      role: "assistant",
      content: expect.stringContaining("I made the goal measurable."),
    });
    expect(result.author).toBeUndefined();
    expect(findPart(result, "specialist_result").delivery_mode).toBe("supporting");

    const lastRequest = await getLastModelRequest(model);
    expect((await model.getRequests())[0].messages[0].content).toMatch(/^Further tools.*specialist_start/m);
    expect(JSON.stringify(lastRequest.messages)).toMatch(/Prefer numbers.*no such tool.*Two seconds/);
    expect(lastRequest.tools.map((tool) => tool.function.name)).toEqual([
      "task_get",
      "document_get",
      "search",
      "propose_task_change",
      "ask_member",
    ]);
    expect((await owner.requestOk(`GET ${RUNS_ROUTE}/${pausedRun.id}`)).used_credits).toBe(3);
    await expect
      .poll(async () => (await owner.requestOk("GET W/usage")).items.find(({ source }) => source === "specialist"))
      .toMatchObject({ calls: 3, cached_input_tokens: 9000, credits: 3 });
    await approveProposal(owner, result);
    expect((await owner.requestOk("GET W/tasks/ASG-1")).description).toBe("Under 2 s.");
  });

  it("two runs execute alongside the conversation, a third is rejected, and cancelling one aborts only that run", async () => {
    const { owner, model } = await createRevisorTeam([{ ...heldReply, repeat: true }, "Still here."]);
    const [firstRun, secondRun] = [
      await requestSpecialistRun(owner, "Run the Task Revisor on ASG-1"),
      await requestSpecialistRun(owner, "Run the Task Revisor on ASG-1"),
    ];
    await model.waitUntilHeld(2);
    await waitForRunState(owner, firstRun, "running");
    expect((await sendAndWaitForResponse(owner, "Run the Task Revisor on ASG-1")).content).toContain(
      "Two specialists are already at work",
    );
    expect((await sendAndWaitForResponse(owner, "Are you free for a chat")).content).toBe("Still here.");

    const cancelledRun = await owner.requestOk(`POST ${RUNS_ROUTE}/${firstRun.id}/cancel`);
    expect(cancelledRun).toMatchObject({ state: "cancelled", cancellation_requested_at: expect.any(String) });
    expect(await owner.requestOk(`POST ${RUNS_ROUTE}/${firstRun.id}/cancel`)).toEqual(cancelledRun);
    await expect.poll(async () => (await model.getRequestDetails()).filter(({ aborted }) => aborted)).toHaveLength(1);
    await model.release();
    await waitForResultMessage(owner, secondRun);
    expect((await owner.requestOk(`POST ${RUNS_ROUTE}/${secondRun.id}/cancel`)).state).toBe("completed");
    expect(await listMessagesByKind(owner, "result")).toHaveLength(1);
    expect((await owner.requestOk(`GET ${RUNS_ROUTE}`, { limit: 1 })).specialist_runs).toMatchObject([
      { id: secondRun.id },
    ]);
  });

  it("a model error fails the run with a sanitized error code", async () => {
    const { owner } = await createRevisorTeam([{ status: 401, body: "secret provider words" }]);
    const run = await runUntilState(owner, "Run the Task Revisor on ASG-1", "failed");
    expect(run.error_code).toBe("model_unauthorized");
    expect(run.safe_summary).not.toContain("secret");
  });

  it("losing access during a run withholds the result", async () => {
    const { owner, project, model } = await createRevisorTeam([heldReply]);
    const member = await owner.invite();
    const run = await requestSpecialistRun(member, "Run the Task Revisor on ASG-1");
    await model.waitUntilHeld();
    await owner.requestOk(`PATCH W/projects/${project.id}`, { visibility: "private" });
    await model.release();
    expect((await waitForRunState(member, run, "failed")).safe_summary).toContain("unavailable");
    expect(await listMessagesByKind(member, "result")).toEqual([]);
  });

  it("a restart during a model call requires reconciliation, and a retry resumes from the last stored step", async () => {
    const readTaskReply = buildRevisorReply({ calls: [{ name: "task_get", arguments: { task: "ASG-1" } }] });
    const { owner, model } = await createRevisorTeam([
      readTaskReply,
      heldReply,
      buildRevisorReply({ text: "Second try." }),
    ]);
    const run = await requestSpecialistRun(owner, "Run the Task Revisor on ASG-1");
    await model.waitUntilHeld();
    expect((await owner.request(`POST ${RUNS_ROUTE}/${run.id}/retry`)).status).toBe(409);
    await abortAllDurableObjects();
    expect((await waitForRunState(owner, run, "reconciliation_required")).error_code).toBe("provider_outcome_unknown");
    expect(await model.getRequests()).toHaveLength(2);
    await owner.requestOk(`POST ${RUNS_ROUTE}/${run.id}/retry`);
    expect((await waitForResultMessage(owner, run)).content).toContain("Second try.");
    expect(await model.getRequests()).toHaveLength(3);
  });
});
