import { describe, expect, it } from "vitest";
import { createTeam } from "../../support/team.ts";
import { formatStatusAndCode } from "../support/responses.ts";

const listTaskCodes = async (member, query) =>
  (await member.requestOk("GET W/tasks", query)).items.map((task) => task.code);
const updateTask = (member, task, fields, options) =>
  member.request("PATCH W/tasks/{task}", { task, ...fields }, options);
const undoOperation = (member, { receipt }) =>
  member.request("POST W/operation-receipts/{operation_id}/undo", { operation_id: receipt.operation_id });

describe("Tasks", () => {
  it("numbers Tasks within their Project and finds them by code in any case", async () => {
    const owner = await createTeam();
    const project = await owner.requestOk("POST W/projects", { name: "Mobile app" });
    await owner.requestOk("POST W/tasks", { project_id: project.id, title: "First" });
    const secondTask = await owner.requestOk("POST W/tasks", {
      project_id: "mob",
      title: "Second",
      labels: ["Bug", "bug"],
    });
    expect(secondTask).toMatchObject({
      code: "MOB-2",
      revision: 1,
      status: { label: "Todo" },
      labels: ["Bug"],
      due_on: null,
    });
    expect((await owner.requestOk("GET W/tasks/{task}", { task: "mob-2" })).id).toBe(secondTask.id);
    expect((await owner.requestOk("GET W/projects/{project}/labels", { project: "MOB" })).items).toEqual(["Bug"]);
    expect((await owner.requestOk("GET W/statuses")).items.map((status) => status.label).join()).toBe(
      "Backlog,Todo,In Progress,In Review,Done,Cancelled",
    );
  });

  it("G3: returns a receipt for a change, applies it once per idempotency key, and rejects a stale revision", async () => {
    const owner = await createTeam({ sampleData: true });
    const moveResponse = await updateTask(owner, "ASG-1", { status: "done" }, { key: "move-once" });
    expect(moveResponse.body).toMatchObject({ revision: 2, resolution: "completed" });
    expect(moveResponse.body.receipt).toMatchObject({
      tool: "task_update",
      summary: "Moved ASG-1 from In Progress to Done",
      initiator_actor_id: owner.membershipId,
      reversible: true,
    });
    expect((await updateTask(owner, "ASG-1", { status: "done" }, { key: "move-once" })).body).toEqual(
      moveResponse.body,
    );
    expect((await updateTask(owner, "ASG-1", { status: "Done" })).body).toMatchObject({ revision: 2, changed: false });
    const staleResponse = await updateTask(owner, "ASG-1", { title: "Late" }, { headers: { "If-Match": '"1"' } });
    expect(formatStatusAndCode(staleResponse)).toBe("409 revision_conflict");
    expect((await updateTask(owner, "ASG-1", { status: "Shipped" })).body.error.message).toContain("Backlog, Todo");
    const { items } = await owner.requestOk("GET W/activity", { task: "ASG-1" });
    expect(items.map((entry) => entry.tool)).toEqual(["task_update", "task_create"]);
  });

  it("undoes a change once, for its initiator, and only while the Task is unchanged", async () => {
    const owner = await createTeam({ sampleData: true });
    const member = await owner.invite("member");
    const firstMove = (await updateTask(owner, "ASG-1", { status: "Done" })).body;
    const comment = await owner.requestOk("POST W/tasks/{task}/comments", { task: "ASG-1", body: "Delivered" });
    expect(formatStatusAndCode(await undoOperation(member, firstMove))).toBe("404 not_found");
    expect(formatStatusAndCode(await undoOperation(owner, comment))).toBe("409 conflict");
    expect((await undoOperation(owner, firstMove)).body.task).toMatchObject({
      status: { label: "In Progress" },
      completed_at: null,
    });
    expect(formatStatusAndCode(await undoOperation(owner, firstMove))).toBe("409 conflict");

    const secondMove = (await updateTask(owner, "ASG-1", { status: "Done" })).body;
    await updateTask(member, "ASG-1", { priority: "low" });
    expect(formatStatusAndCode(await undoOperation(owner, secondMove))).toBe("409 revision_conflict");
  });

  it("lists Tasks for each view and filter", async () => {
    const owner = await createTeam({ sampleData: true });
    const { today } = await owner.requestOk("GET W/tasks");
    expect(await listTaskCodes(owner, { assignee: "me" })).toEqual(["ASG-2", "ASG-1", "ASG-3"]);
    expect(await listTaskCodes(owner, { assignee: "none", project: "ASG" })).toEqual(["ASG-4", "ASG-5", "ASG-6"]);
    expect(await listTaskCodes(owner, { view: "due" })).toEqual(["ASG-2", "ASG-1", "ASG-4", "ASG-3"]);
    expect(await listTaskCodes(owner, { assignee: "me", due_by: today })).toEqual(["ASG-2", "ASG-1"]);
    expect(await listTaskCodes(owner, { view: "overdue", project: "ASG" })).toEqual(["ASG-2"]);
    expect(await listTaskCodes(owner, { view: "stalled" })).toEqual(["ASG-5"]);
    expect(await listTaskCodes(owner, { view: "finished" })).toEqual(["ASG-7", "ASG-8"]);
    expect(
      await listTaskCodes(owner, { status: "Done", since: new Date(Date.now() - 2 * 86_400_000).toISOString() }),
    ).toEqual(["ASG-7"]);
    expect(await listTaskCodes(owner, { status: "in progress", project: "ASG" })).toEqual(["ASG-1", "ASG-5"]);
    expect(await listTaskCodes(owner, { label: "BUG" })).toEqual(["ASG-2"]);
    expect(await listTaskCodes(owner, { view: "recent", limit: 1 })).toEqual(["ASG-1"]);
    const page = await owner.requestOk("GET W/tasks", { limit: 4 });
    expect(await listTaskCodes(owner, { cursor: page.next_cursor })).toEqual(["ASG-5", "ASG-6"]);
  });

  it("lists open blockers with their assignees, and rejects a cycle", async () => {
    const owner = await createTeam({ sampleData: true });
    await owner.invite("member", { name: "Priya Nair" });
    await updateTask(owner, "ASG-4", { assignee: "priya" });
    expect((await owner.requestOk("GET W/tasks", { view: "blocked", assignee: "me" })).items).toMatchObject([
      { code: "ASG-3", blocked_by: [{ code: "ASG-4", assignee: { name: "Priya Nair" } }] },
    ]);
    const addBlocker = (task, target) =>
      owner.request("POST W/tasks/{task}/relations", { task, type: "blocks", target });
    const relationResponse = await addBlocker("ASG-3", "ASG-1");
    expect(formatStatusAndCode(await addBlocker("ASG-1", "ASG-4"))).toBe("409 conflict");
    const doneResponse = await updateTask(owner, "ASG-4", { status: "Done" });
    expect(await listTaskCodes(owner, { view: "blocked" })).toEqual(["ASG-1"]);
    await undoOperation(owner, doneResponse.body);
    await owner.requestOk("DELETE W/tasks/{task}/relations/{relation_id}", {
      task: "ASG-1",
      relation_id: relationResponse.body.id,
    });
    expect(await listTaskCodes(owner, { view: "blocked" })).toEqual(["ASG-3"]);
  });

  it("archives, trashes, restores and deletes, maintaining counts and never reusing codes", async () => {
    const owner = await createTeam({ sampleData: true });
    const getTaskCounts = async () =>
      (await owner.requestOk("GET W/projects/{project}", { project: "ASG" })).task_counts;
    expect(await getTaskCounts()).toEqual({ open: 6, started: 3, finished: 2 });
    await owner.requestOk("POST W/tasks/{task}/archive", { task: "ASG-1" });
    expect(formatStatusAndCode(await updateTask(owner, "ASG-1", { title: "No" }))).toBe("409 conflict");
    expect(formatStatusAndCode(await owner.request("DELETE W/tasks/{task}", { task: "ASG-8" }))).toBe("409 conflict");
    await owner.requestOk("POST W/tasks/{task}/trash", { task: "ASG-8" });
    expect([await listTaskCodes(owner, { view: "archived" }), await listTaskCodes(owner, { view: "trashed" })]).toEqual(
      [["ASG-1"], ["ASG-8"]],
    );
    expect(await getTaskCounts()).toEqual({ open: 5, started: 2, finished: 1 });
    await owner.requestOk("POST W/tasks/{task}/restore", { task: "ASG-1" });
    await owner.requestOk("DELETE W/tasks/{task}", { task: "ASG-8" });
    expect((await owner.requestOk("POST W/tasks", { project_id: "ASG", title: "Next" })).code).toBe("ASG-9");
    expect(await getTaskCounts()).toEqual({ open: 7, started: 3, finished: 1 });
  });

  it("lets only its author edit a comment, and a manager delete it", async () => {
    const owner = await createTeam({ sampleData: true });
    const [author, otherMember] = [await owner.invite("member"), await owner.invite("member")];
    const { id } = await author.requestOk("POST W/tasks/{task}/comments", { task: "ASG-2", body: "Fixd" });
    const commentParams = { task: "ASG-2", comment_id: id };
    const editComment = (member) =>
      member.request("PATCH W/tasks/{task}/comments/{comment_id}", { ...commentParams, body: "Fixed" });
    expect(formatStatusAndCode(await editComment(owner))).toBe("403 forbidden");
    expect((await editComment(author)).body).toMatchObject({ body: "Fixed", revision: 2, actor: "user" });
    expect(
      formatStatusAndCode(await otherMember.request("DELETE W/tasks/{task}/comments/{comment_id}", commentParams)),
    ).toBe("403 forbidden");
    await owner.requestOk("DELETE W/tasks/{task}/comments/{comment_id}", commentParams);
    expect((await author.requestOk("GET W/tasks/{task}/comments", commentParams)).items).toMatchObject([
      { body: "", deleted_at: expect.any(String) },
    ]);
  });
});

describe("Projects", () => {
  it("hides a private Project and its contents from non-members", async () => {
    const owner = await createTeam();
    const [manager, nonMember] = [await owner.invite("member"), await owner.invite("member")];
    await manager.requestOk("POST W/projects", { name: "Payroll", key: "PAY", visibility: "private" });
    await manager.requestOk("POST W/tasks", { project_id: "PAY", title: "Raises" });
    await manager.requestOk("POST W/statuses", { project: "PAY", label: "With lawyers", category: "in_review" });
    const { id } = await manager.requestOk("POST W/documents", { project_id: "PAY", title: "Salaries" });
    for (const route of ["GET W/projects", "GET W/tasks", "GET W/documents", "GET W/activity"]) {
      expect([route, (await nonMember.requestOk(route)).items]).toEqual([route, []]);
      expect((await owner.requestOk(route)).items).not.toEqual([]);
    }
    expect((await nonMember.requestOk("GET W/statuses")).items).toHaveLength(6);
    for (const path of ["projects/PAY", "tasks/PAY-1", "tasks/PAY-1/comments", `documents/${id}`]) {
      expect(formatStatusAndCode(await nonMember.request(`GET W/${path}`))).toBe("404 not_found");
    }
    expect(formatStatusAndCode(await updateTask(manager, "PAY-1", { assignee: nonMember.membershipId }))).toBe(
      "400 invalid_request",
    );

    const roleParams = { project: "PAY", membership_id: nonMember.membershipId };
    await manager.requestOk("PUT W/projects/{project}/members/{membership_id}", { ...roleParams, role: "viewer" });
    expect(await listTaskCodes(nonMember)).toEqual(["PAY-1"]);
    expect(formatStatusAndCode(await updateTask(nonMember, "PAY-1", { title: "Mine" }))).toBe("403 forbidden");
    await manager.requestOk("DELETE W/projects/{project}/members/{membership_id}", roleParams);
    expect(await listTaskCodes(nonMember)).toEqual([]);
  });

  it("restricts a scoped token to its Projects, and a viewer to reading", async () => {
    const owner = await createTeam({ sampleData: true });
    const project = await owner.requestOk("POST W/projects", { name: "Support" });
    await owner.requestOk("POST W/documents", { title: "Handbook" });
    const projectClient = await owner.createScopedClient({ scopes: ["assign:write"], project_ids: [project.id] });
    await projectClient.requestOk("POST W/tasks", { project_id: project.id, title: "Answer" });
    expect(await listTaskCodes(projectClient)).toEqual(["SUP-1"]);
    expect((await projectClient.requestOk("GET W/documents")).items).toEqual([]);
    expect(formatStatusAndCode(await updateTask(projectClient, "ASG-1", { status: "Done" }))).toBe("404 not_found");
    expect(formatStatusAndCode(await updateTask(await owner.invite("viewer"), "ASG-1", { status: "Done" }))).toBe(
      "403 forbidden",
    );
  });

  it("makes an archived Project read-only, and requires force to delete a non-empty Project", async () => {
    const owner = await createTeam({ sampleData: true });
    await owner.requestOk("PATCH W/projects/{project}", { project: "ASG", archived: true });
    expect(formatStatusAndCode(await updateTask(owner, "ASG-1", { status: "Done" }))).toBe("409 conflict");
    expect(await listTaskCodes(owner, { assignee: "me" })).toEqual([]);
    expect((await owner.requestOk("GET W/documents")).items).toEqual([]);
    expect((await owner.requestOk("GET W/documents", { project: "ASG" })).items).toHaveLength(2);
    expect(formatStatusAndCode(await owner.request("DELETE W/projects/ASG"))).toBe("409 project_has_dependents");
    await owner.requestOk("DELETE W/projects/ASG?force=true");
    expect(formatStatusAndCode(await owner.request("GET W/tasks/ASG-1"))).toBe("404 not_found");
  });

  it("rejects duplicate status labels, and deletion of a status that is in use", async () => {
    const owner = await createTeam({ sampleData: true });
    const addStatus = (label) =>
      owner.request("POST W/statuses", { project: "ASG", label, category: "done", resolution: "cancelled" });
    expect(formatStatusAndCode(await addStatus("done"))).toBe("409 conflict");
    const { id } = (await addStatus("Duplicate")).body;
    expect((await updateTask(owner, "ASG-6", { status_id: id })).body.resolution).toBe("cancelled");
    expect(formatStatusAndCode(await owner.request(`DELETE W/statuses/${id}`))).toBe("409 conflict");
    await updateTask(owner, "ASG-6", { status: "Canceled" });
    await owner.requestOk(`DELETE W/statuses/${id}`);
  });

  it("removes the sample data but preserves data that members added", async () => {
    const [unmodifiedTeam, modifiedTeam] = [
      await createTeam({ sampleData: true }),
      await createTeam({ sampleData: true }),
    ];
    await modifiedTeam.requestOk("POST W/tasks", { project_id: "ASG", title: "Real work" });
    for (const owner of [unmodifiedTeam, modifiedTeam]) await owner.requestOk("DELETE W/sample-data");
    expect((await unmodifiedTeam.requestOk("GET W/projects")).items).toEqual([]);
    expect((await modifiedTeam.requestOk("GET W/projects")).items).toMatchObject([{ key: "ASG", sample: false }]);
    expect(await listTaskCodes(modifiedTeam)).toEqual(["ASG-9"]);
    expect(await modifiedTeam.requestOk("DELETE W/sample-data")).toEqual({ removed: false });
  });
});

describe("Documents", () => {
  it("edits by revision, and rejects oversized content without changing the stored content", async () => {
    const owner = await createTeam();
    const { id } = await owner.requestOk("POST W/documents", { title: "Plan", content: "One" });
    const editDocument = (fields) => owner.request(`PATCH W/documents/${id}`, fields);
    expect((await editDocument({ content: "Twö", expected_revision: 1 })).body).toMatchObject({ revision: 2, size: 4 });
    expect(formatStatusAndCode(await editDocument({ content: "Three", expected_revision: 1 }))).toBe(
      "409 revision_conflict",
    );
    expect(formatStatusAndCode(await editDocument({ content: "é".repeat(460_000) }))).toBe("413 payload_too_large");
    expect((await owner.requestOk(`GET W/documents/${id}`)).content).toBe("Twö");
    await owner.requestOk(`POST W/documents/${id}/trash`);
    expect((await owner.requestOk("GET W/documents")).items).toEqual([]);
    expect((await owner.requestOk("GET W/documents", { lifecycle: "trashed" })).items).toMatchObject([{ id }]);
  });

  it("hides a private Document even from an owner until it is published", async () => {
    const owner = await createTeam();
    const member = await owner.invite("member");
    const { id } = await member.requestOk("POST W/documents", { title: "Idea", private: true });
    expect(formatStatusAndCode(await owner.request(`GET W/documents/${id}`))).toBe("404 not_found");
    expect((await owner.requestOk("GET W/activity")).items).toEqual([]);
    await member.requestOk(`PATCH W/documents/${id}`, { private: false });
    expect((await owner.requestOk(`GET W/documents/${id}`)).visibility).toBe("workspace");
  });
});
