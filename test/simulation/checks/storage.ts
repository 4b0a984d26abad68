// These checks read the stores directly, because a request would wake the object and mask a missing alarm.
import assert from "node:assert/strict";
import { calculateCredits } from "../../../shared/api/billing/schemas.ts";
import { isPanelRunFinished } from "../../../shared/api/panels/constants.ts";
import { now } from "../platform/clock.ts";
import { getObject, listObjects, rpcCalls, simulatedObjects } from "../platform/deployment.ts";
import { recordEvent } from "../platform/faults.ts";
import { bucket, directoryStore } from "../platform/stores.ts";

export const readStoredValue = ({ store }, key) =>
  JSON.parse(store.queryValue("SELECT value FROM facts WHERE key = ?", key) ?? null);

export const getConversationObject = (member) =>
  getObject("CONVERSATION", `${member.workspaceId}/${member.membershipId}`);

export const sumBy = (items, getAmount) => items.reduce((total, item) => total + getAmount(item), 0);

const UNFINISHED_WORK_SQL = `SELECT 1 FROM turns WHERE finished_at IS NULL
  UNION ALL SELECT 1 FROM specialist_runs WHERE state IN ('queued', 'running')`;

function isUnfinished(object) {
  if (object.binding === "CONVERSATION") return object.store.queryValue(UNFINISHED_WORK_SQL);
  const run = object.binding === "DISCUSSION_RUN" && readStoredValue(object, "summary");
  return run && !isPanelRunFinished(run);
}

/** Checks that every object with unfinished work has a job and an alarm. Runs after every event. */
export function checkAlarms() {
  for (const object of simulatedObjects.values()) {
    if (!object.hasAccessedStorage) continue;
    object.hasAccessedStorage = false;
    const { binding, store, alarmAt } = object;
    const dueAt = store.queryValue("SELECT min(due_at) FROM jobs");
    if (dueAt === null) assert(!isUnfinished(object), `G1: a ${binding} has unfinished work and no job`);
    else assert(alarmAt !== null && alarmAt <= Math.max(dueAt, now + 1), `G1: a ${binding} has a job and no alarm`);
  }
}

function checkErased(workspace, member) {
  const conversation = getConversationObject(member);
  const { store } = conversation;
  const tables = store.queryRows("SELECT name FROM pragma_table_list WHERE type = 'table' OR name GLOB '*_idx'");
  for (const { name } of tables.filter(({ name }) => !/^(sqlite_|schema_versions)/.test(name))) {
    const remainingRows = store.queryRows(`SELECT * FROM ${name}`);
    assert.deepEqual(
      remainingRows,
      name === "facts" ? [{ key: "erased", value: "true" }] : [],
      `G10: rows remain after erasure in ${name}`,
    );
  }
  const id = member.membershipId;
  assert(![...bucket.keys()].some((key) => key.includes(id)), "G10: a removed member's file remains in R2");
  assert(
    !workspace.store.queryValue("SELECT 1 FROM inbox_entries WHERE membership_id = ?", id),
    "G10: a removed member has Inbox entries",
  );
  for (const run of listObjects("DISCUSSION_RUN").map((object) => readStoredValue(object, "summary"))) {
    assert(!run?.private || run.started_by.membership_id !== id, "G10: a removed member's private run remains");
  }
  assert(
    !directoryStore.queryValue("SELECT 1 FROM tokens WHERE membership_id = ?", id),
    "G12: a removed member has a token",
  );
  recordEvent("member: erased");
}

/**
 * Checks that the Workspace's usage rows match the charges sent to it, and that those match the usage stored by each
 * sender.
 */
function checkCredits(history, workspace) {
  const charges = new Map(
    rpcCalls.filter(({ name }) => name === "charge").map(({ input }) => [input.id, input.entries]),
  );
  const entries = [...charges.values()].flat();
  const [recordedUsage] = workspace.store.queryRows(
    "SELECT total(calls) AS calls, total(credits) AS credits FROM usage",
  );
  const expectedUsage = { calls: sumBy(entries, (entry) => entry.calls), credits: sumBy(entries, calculateCredits) };
  assert.deepEqual(
    recordedUsage,
    expectedUsage,
    `G6: ${JSON.stringify(expectedUsage)} was used, and ${JSON.stringify(recordedUsage)} recorded`,
  );
  assert.equal(
    readStoredValue(workspace, "billing").credits,
    history.credits - expectedUsage.credits,
    "G6: the balance is wrong",
  );
  for (const { store } of listObjects("CONVERSATION")) {
    for (const { id, usage } of store.queryRows("SELECT id, usage FROM turns JOIN messages USING (sequence)")) {
      assert.equal(charges.get(id)?.[0].inputTokens, JSON.parse(usage)?.inputTokens, "G6: a turn's charge is wrong");
    }
  }
  for (const run of listObjects("DISCUSSION_RUN").flatMap((object) => readStoredValue(object, "summary") ?? [])) {
    const chargedEntries = [...charges].flatMap(([id, entries]) => (id.startsWith(run.id) ? entries : []));
    assert.equal(
      sumBy(chargedEntries, (entry) => entry.inputTokens),
      run.usage.input_tokens,
      "G6: a run's charge is wrong",
    );
  }
}

function checkFiles(workspace) {
  const fileIds = listObjects("CONVERSATION").flatMap(({ store }) =>
    store.queryRows("SELECT id FROM files").map(({ id }) => id),
  );
  const countedFileIds = workspace.store.queryRows("SELECT id FROM stored_files").map(({ id }) => id);
  assert(
    countedFileIds.every((id) => fileIds.includes(id)),
    "G9: a deleted file still counts against the storage limit",
  );
  assert(
    [...bucket.keys()].every((key) => fileIds.includes(key.split("/").at(-2))),
    "G9: R2 contains a deleted file",
  );
}

export function checkStoredState(history) {
  const workspace = getObject("WORKSPACE", history.owner.workspaceId);
  for (const object of simulatedObjects.values()) {
    assert(!isUnfinished(object), `G1: a ${object.binding} never finished its work`);
    const stuckJobKind = object.store.queryValue("SELECT kind FROM jobs WHERE attempts > 0 OR due_at < ?", now);
    assert(!stuckJobKind, `G1: the job ${stuckJobKind} is stuck`);
  }
  for (const member of history.members) {
    member.isRemoved =
      workspace.store.queryValue("SELECT removed_at FROM members WHERE id = ?", member.membershipId) !== null;
    if (member.isRemoved) checkErased(workspace, member);
  }
  for (const { member, responseBody } of history.requests.removals)
    assert(!responseBody || member.isRemoved, "G1: a removal was lost");
  checkCredits(history, workspace);
  checkFiles(workspace);
}
