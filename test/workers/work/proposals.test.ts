import { env } from "cloudflare:workers";
import { afterEach, describe, expect, it, vi } from "vitest";
import { createAssistantCaller } from "../../../shared/api/core/caller.ts";
import { executeOperation } from "../../../shared/server/platform/execute-operation.ts";
import { DAY } from "../../../shared/utilities/time.ts";
import { createTeam } from "../../support/team.ts";
import { postWithKey, requestPostWithKey } from "../../support/work.ts";
import { runWorkspaceSql } from "../support/durable-objects.ts";
import { formatStatusAndCode } from "../support/responses.ts";
import { getTask, toChangeSetRef } from "../support/tasks.ts";

const proposeChangeSet = (member, operations, fields = {}) =>
  postWithKey(member, "change-sets", { operations, ...fields });
const reviewChangeSet = (member, proposal, decision = "approve") =>
  member.request("POST W/change-sets/{id}/review", { ...toChangeSetRef(proposal), decision });
const applyChangeSet = (member, proposal) => requestPostWithKey(member, "change-sets/apply", toChangeSetRef(proposal));
const getApplyStates = ({ body }) => [body.state, ...body.outcomes.map((outcome) => outcome.state)];

const sampleOperations = [
  { tool: "task_complete", task_id: "ASG-1" },
  { tool: "task_update", task_id: "ASG-6", assignee_actor_id: "me", priority: "high", requirement_refs: ["REQ-7"] },
  { tool: "task_create", project_id: "ASG", title: "Thank the team" },
];

afterEach(() => vi.useRealTimers());

describe("ChangeSets", () => {
  it("shows before and after, and changes nothing until that version is approved and applied", async () => {
    const owner = await createTeam({ sampleData: true });
    const proposal = await proposeChangeSet(owner, sampleOperations);
    expect(proposal).toMatchObject({
      version: 1,
      state: "proposed",
      requires_approval: true,
      summary: "Make 3 changes",
    });
    expect(proposal.operations[1].preview.changes).toEqual([
      { field: "assignee", before: null, after: owner.name },
      { field: "priority", before: "none", after: "high" },
    ]);
    expect(formatStatusAndCode(await applyChangeSet(owner, proposal))).toBe("409 approval_required");
    expect(formatStatusAndCode(await reviewChangeSet(owner, { ...proposal, digest: "0".repeat(64) }))).toBe(
      "409 revision_conflict",
    );
    expect((await getTask(owner, "ASG-1")).revision).toBe(1);

    await reviewChangeSet(owner, proposal);
    const applyResponse = await applyChangeSet(owner, proposal);
    expect(getApplyStates(applyResponse)).toEqual(["applied", "committed", "committed", "committed"]);
    expect(applyResponse.body.outcomes[1].receipt).toMatchObject({
      operation_id: proposal.operations[1].operation_id,
      requirement_refs: ["REQ-7"],
    });
    expect((await getTask(owner, "ASG-1")).status.label).toBe("Done");
    expect((await applyChangeSet(owner, proposal)).body).toEqual(applyResponse.body);
    expect(formatStatusAndCode(await owner.request("GET W/tasks/ASG-10"))).toBe("404 not_found");
  });

  it("invalidates an approval on any edit, and skips excluded operations", async () => {
    const owner = await createTeam({ sampleData: true });
    const firstVersion = await proposeChangeSet(owner, sampleOperations);
    await reviewChangeSet(owner, firstVersion);
    const excludedIds = [firstVersion.operations[0].operation_id];
    const secondVersion = await postWithKey(owner, `change-sets/${firstVersion.id}/exclusions`, {
      expected_version: 1,
      excluded_ids: excludedIds,
    });
    expect([secondVersion.version, secondVersion.state, secondVersion.digest === firstVersion.digest]).toEqual([
      2,
      "proposed",
      false,
    ]);
    expect((await owner.requestOk(`GET W/change-sets/${firstVersion.id}?version=1`)).state).toBe("superseded");
    expect(formatStatusAndCode(await applyChangeSet(owner, firstVersion))).toBe("409 revision_conflict");
    expect(formatStatusAndCode(await applyChangeSet(owner, secondVersion))).toBe("409 approval_required");
    expect(
      formatStatusAndCode(
        await requestPostWithKey(owner, "change-sets", {
          operations: sampleOperations,
          id: firstVersion.id,
          expected_version: 1,
        }),
      ),
    ).toBe("409 revision_conflict");
    await reviewChangeSet(owner, secondVersion);
    expect(getApplyStates(await applyChangeSet(owner, secondVersion))).toEqual([
      "applied",
      "excluded",
      "committed",
      "committed",
    ]);
    expect((await getTask(owner, "ASG-1")).revision).toBe(1);
  });

  it.each([
    ["atomic", ["failed", "failed", "conflicted", "failed"], "In Progress", []],
    ["per_item", ["partially_applied", "committed", "conflicted", "committed"], "Done", ["Thank the team"]],
  ])(
    "reports each operation's state when one change of an %s proposal conflicts",
    async (mode, expectedStates, expectedLabel, expectedTitles) => {
      const owner = await createTeam({ sampleData: true });
      const proposal = await proposeChangeSet(owner, sampleOperations, { mode });
      await owner.requestOk("PATCH W/tasks/ASG-6", { priority: "low" });
      expect((await reviewChangeSet(owner, proposal)).body.operations.map(({ preview }) => preview.state)).toEqual([
        "current",
        "changed",
        "current",
      ]);
      expect(getApplyStates(await applyChangeSet(owner, proposal))).toEqual(expectedStates);
      expect((await getTask(owner, "ASG-1")).status.label).toBe(expectedLabel);
      expect((await owner.requestOk("GET W/search", { q: "thank" })).items.map((item) => item.title)).toEqual(
        expectedTitles,
      );
    },
  );

  it("rechecks permissions when applying, and hides data that is no longer visible", async () => {
    const owner = await createTeam({ sampleData: true });
    const member = await owner.invite("member");
    const proposal = await proposeChangeSet(member, [{ tool: "task_update", task_id: "ASG-1", title: "Mine" }]);
    const projectMemberPath = `W/projects/ASG/members/${member.membershipId}`;
    await owner.requestOk(`PUT ${projectMemberPath}`, { role: "viewer" });
    expect(getApplyStates(await applyChangeSet(member, proposal))).toEqual(["failed", "denied"]);
    await owner.requestOk(`DELETE ${projectMemberPath}`);
    await owner.requestOk("PATCH W/projects/ASG", { visibility: "private" });
    expect(getApplyStates(await applyChangeSet(member, proposal))).toEqual(["failed", "unavailable"]);
    expect(JSON.stringify(await member.requestOk(`GET W/change-sets/${proposal.id}`))).not.toMatch(
      /announcement|ASG-1/,
    );
  });

  it("is private to its member, and only they can approve it, never a tool", async () => {
    const owner = await createTeam({ sampleData: true });
    const member = await owner.invite("member");
    const app = await member.createScopedClient({ scopes: ["assign:write"] });
    const proposal = await proposeChangeSet(app, sampleOperations);
    expect(formatStatusAndCode(await owner.request(`GET W/change-sets/${proposal.id}`))).toBe("404 not_found");
    expect(formatStatusAndCode(await reviewChangeSet(owner, proposal))).toBe("404 not_found");
    expect(JSON.stringify(await owner.requestOk("GET W/activity"))).not.toContain(proposal.id);
    expect(formatStatusAndCode(await reviewChangeSet(app, proposal))).toBe("403 insufficient_scope");
    const assistant = createAssistantCaller(member.workspaceId, member.membershipId);
    await expect(
      executeOperation(env, assistant, "change_set.review", { ...toChangeSetRef(proposal), decision: "approve" }),
    ).rejects.toThrow("not available");
    await expect(
      executeOperation(env, { ...assistant, surface: "mcp" }, "change_set.apply", toChangeSetRef(proposal)),
    ).rejects.toThrow("not available");
    await reviewChangeSet(member, proposal, "reject");
    expect(formatStatusAndCode(await reviewChangeSet(member, proposal))).toBe("409 conflict");
    await expect(executeOperation(env, assistant, "change_set.apply", toChangeSetRef(proposal))).rejects.toThrow(
      "rejected",
    );
  });

  it("requires approval even for one edit if an Agent proposed it, and attributes the change to the Agent", async () => {
    const owner = await createTeam({ sampleData: true });
    const assistant = createAssistantCaller(owner.workspaceId, owner.membershipId);
    const proposal = await executeOperation(env, assistant, "change_set.create", { operations: [sampleOperations[0]] });
    expect(formatStatusAndCode(await applyChangeSet(owner, proposal))).toBe("409 approval_required");
    const { outcomes } = await executeOperation(env, assistant, "change_set.apply", toChangeSetRef(proposal));
    expect(outcomes[0].receipt).toMatchObject({ actor_name: "Discuss agent", initiator_actor_id: owner.membershipId });
  });

  it("expires an approval after 24 hours, and the proposal after 30 days", async () => {
    const owner = await createTeam({ sampleData: true });
    const proposal = await proposeChangeSet(owner, sampleOperations);
    await reviewChangeSet(owner, proposal);
    vi.setSystemTime(Date.now() + DAY);
    expect(formatStatusAndCode(await applyChangeSet(owner, proposal))).toBe("409 approval_required");
    vi.setSystemTime(Date.now() + 29 * DAY);
    expect(formatStatusAndCode(await reviewChangeSet(owner, proposal))).toBe("404 not_found");
  });

  it("G10: is erased with the membership, like the rest of a member's private work", async () => {
    const owner = await createTeam({ sampleData: true });
    const member = await owner.invite("member");
    await proposeChangeSet(member, [{ tool: "task_create", project_id: "ASG", title: "Hush-hush" }]);
    const { id } = await postWithKey(member, "documents", { title: "Hush-hush", private: true });
    await postWithKey(member, "document-patches", { document_id: id, content: "Hush-hush" });
    await postWithKey(member, "task-saved-views", { name: "Hush-hush", query: {} });
    const findTablesWithPrivateText = () =>
      runWorkspaceSql(owner, (sql) =>
        [...sql.exec("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf*' ORDER BY name")]
          .map(({ name }) => name)
          .filter((name) => JSON.stringify(sql.exec(`SELECT * FROM ${name}`).toArray()).includes("Hush-hush")),
      );
    expect(await findTablesWithPrivateText()).toEqual(["documents", "keyed_results", "private_versions", "receipts"]);
    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    expect(await findTablesWithPrivateText()).toEqual([]);
  });

  it("rejects a client-supplied operation id, two changes to one Task, and a request without an idempotency key", async () => {
    const owner = await createTeam({ sampleData: true });
    const tryCreateChangeSet = async (operations) =>
      formatStatusAndCode(await requestPostWithKey(owner, "change-sets", { operations }));
    expect(await tryCreateChangeSet([{ ...sampleOperations[0], operation_id: "op_mine" }])).toBe("400 invalid_request");
    expect(await tryCreateChangeSet([sampleOperations[0], sampleOperations[0]])).toBe("400 invalid_request");
    expect(await tryCreateChangeSet([{ tool: "task_update", task_id: "ASG-1" }])).toBe("400 invalid_request");
    expect(formatStatusAndCode(await owner.request("POST W/change-sets", { operations: sampleOperations }))).toBe(
      "400 idempotency_key_required",
    );
  });

  it("applies a Document draft only to its base revision", async () => {
    const owner = await createTeam();
    const { id } = await owner.requestOk("POST W/documents", {
      title: "Plan",
      content: "Ship on Monday. Rest on Friday.",
    });
    const createDraft = (fields) =>
      requestPostWithKey(owner, "document-patches", { document_id: id, base_revision: 1, ...fields });
    expect(formatStatusAndCode(await createDraft({ edits: [{ find: "day", replace: "night" }] }))).toBe(
      "400 invalid_request",
    );
    const drafts = [
      await createDraft({ edits: [{ find: "Monday", replace: "$& too" }] }),
      await createDraft({ content: "Rival" }),
    ];
    const outcomes = [];
    const proposals = await Promise.all(
      drafts.map(({ body }) => proposeChangeSet(owner, [{ tool: "document_patch_apply", draft_id: body.id }])),
    );
    for (const proposal of proposals) {
      await reviewChangeSet(owner, proposal);
      outcomes.push(getApplyStates(await applyChangeSet(owner, proposal))[1]);
    }
    expect(outcomes).toEqual(["committed", "conflicted"]);
    expect((await owner.requestOk(`GET W/documents/${id}`)).content).toBe("Ship on $& too. Rest on Friday.");
    expect((await owner.requestOk(`GET W/document-patches/${drafts[0].body.id}`)).applied_revision).toBe(2);
    expect(formatStatusAndCode(await createDraft({ content: "Late" }))).toBe("409 revision_conflict");
  });
});

describe("result sets and selections", () => {
  it("binds a selection to its result set version, and hydrates it with current permissions", async () => {
    const owner = await createTeam({ sampleData: true });
    const member = await owner.invite("member");
    const query = { project_ids: ["ASG"], state: "open", filter_terms: ["THE", "pric"], order: "title" };
    const resultSet = await postWithKey(member, "task-result-sets", { query });
    expect(resultSet.coverage).toMatchObject({ returned_count: 2, coverage: "complete" });
    const origin = { result_set_id: resultSet.id, result_set_version: 1 };
    const taskIds = resultSet.targets.map((target) => target.task_id);
    const selection = await postWithKey(member, "task-selections", { ...origin, task_ids: taskIds });
    expect(
      formatStatusAndCode(await requestPostWithKey(member, "task-selections", { ...origin, task_ids: ["task_other"] })),
    ).toBe("400 invalid_request");
    expect(
      formatStatusAndCode(
        await requestPostWithKey(member, "change-sets", {
          operations: [sampleOperations[0]],
          selection_id: selection.id,
        }),
      ),
    ).toBe("400 invalid_request");

    await owner.requestOk("PATCH W/tasks/ASG-4", { status: "Done" });
    const refreshedResultSet = await postWithKey(member, "task-result-sets", {
      query,
      refresh_id: resultSet.id,
      expected_version: 1,
    });
    expect([refreshedResultSet.version, refreshedResultSet.targets.length]).toEqual([2, 1]);
    const getSelectionStates = async () =>
      (await member.requestOk(`GET W/task-selections/${selection.id}/hydrate`)).items.map((item) => [
        item.state,
        item.preview?.task_code,
      ]);
    expect(await getSelectionStates()).toEqual([
      ["changed", "ASG-4"],
      ["current", "ASG-3"],
    ]);
    await owner.requestOk("PATCH W/projects/ASG", { visibility: "private" });
    expect(await getSelectionStates()).toEqual([
      ["unavailable", undefined],
      ["unavailable", undefined],
    ]);
    expect((await member.requestOk(`GET W/task-result-sets/${resultSet.id}`)).coverage.coverage).toBe("stale");
    expect(formatStatusAndCode(await owner.request(`GET W/task-selections/${selection.id}`))).toBe("404 not_found");
  });

  it("saves, changes and deletes a view by revision", async () => {
    const owner = await createTeam();
    const { id } = await postWithKey(owner, "task-saved-views", { name: "Open", query: { state: "open" } });
    await postWithKey(owner, "task-saved-views", { id, expected_revision: 1, name: "All", query: {} });
    expect((await owner.requestOk("GET W/task-saved-views")).items).toEqual([
      { id, name: "All", query: {}, revision: 2 },
    ]);
    expect(
      formatStatusAndCode(await requestPostWithKey(owner, "task-saved-views/delete", { id, expected_revision: 1 })),
    ).toBe("409 revision_conflict");
    await postWithKey(owner, "task-saved-views/delete", { id, expected_revision: 2 });
    expect((await owner.requestOk("GET W/task-saved-views")).items).toEqual([]);
  });
});
