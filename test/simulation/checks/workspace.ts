import assert from "node:assert/strict";
import { getObject, listObjects } from "../platform/deployment.ts";
import { recordEvent } from "../platform/faults.ts";
import { directoryStore } from "../platform/stores.ts";
import { checkAtMostOnce, checkOrder } from "./conversation.ts";
import { readStoredValue } from "./storage.ts";

export async function readChanges({ owner, task, item }) {
  const { items: comments } = await owner.requestOk("GET W/tasks/{task}/comments", { task: task.code, limit: 100 });
  const { messages: posts } = await owner.requestOk("GET W/items/thread", item);
  const tasks = getObject("WORKSPACE", owner.workspaceId).store.queryRows("SELECT title FROM tasks");
  return { comments, posts, tasks };
}

function checkWrites({ requests: requestLog }, store, { comments, posts }) {
  for (const [label, requests, records] of [
    ["comment", requestLog.comments, comments],
    ["post", requestLog.posts, posts],
  ]) {
    for (const request of requests) {
      request.storedRecord = checkAtMostOnce(
        label,
        request,
        records.filter(
          (record) =>
            record.body === request.marker || (request.amendment && record.ref.id === request.responseBody.data.ref.id),
        ),
      );
    }
    checkOrder(label, requests, ({ storedRecord }) => storedRecord && records.indexOf(storedRecord));
    const bodies = records.flatMap(({ body }) => body || []);
    assert.equal(new Set(bodies).size, bodies.length, `G3: a ${label} is stored twice`);
  }
  const receiptCount = store.queryValue(
    "SELECT count(*) FROM receipts WHERE receipt ->> 'tool' = 'task_comment_create'",
  );
  assert.equal(receiptCount, comments.length, "G3: comments and their receipts differ in number");
  for (const { member, marker, target, storedRecord, amendment, amendmentResponse } of requestLog.posts) {
    if (amendmentResponse)
      assert.equal(
        storedRecord.body,
        amendment === "edit" ? `${marker} edited` : null,
        `G1: a post's ${amendment} is lost`,
      );
    if (!storedRecord || !target || target.member === member || target.member.isRemoved) continue;
    const inboxEntries = store.queryRows(
      "SELECT membership_id, excerpt FROM inbox_entries WHERE source_id = ?",
      storedRecord.ref.id,
    );
    // Whether the author of a deleted message is notified of a reply depends on the order of the two writes.
    if (target.amendment === "delete" && inboxEntries.length === 0) continue;
    const expected = storedRecord.body
      ? [{ membership_id: target.member.membershipId, excerpt: storedRecord.body }]
      : [];
    assert.deepEqual(inboxEntries, expected, "G9: a reply and its Inbox entry differ");
    recordEvent(amendmentResponse ? "reply: amended" : "reply: in the Inbox");
  }
}

function checkRuns({ requests: requestLog, panel }, store) {
  const runs = listObjects("DISCUSSION_RUN").flatMap((object) => readStoredValue(object, "summary") ?? []);
  const panelExists = store.queryValue("SELECT 1 FROM discussions WHERE id = ?", panel.id);
  if (!panelExists) recordEvent("panel: deleted");
  assert(panelExists || runs.every((run) => run.discussion_id !== panel.id), "G10: a deleted panel has runs");
  for (const request of [
    ...(panelExists ? requestLog.runs : []),
    ...requestLog.sends.map(({ marker }) => ({ marker })),
  ]) {
    checkAtMostOnce(
      "run",
      request,
      runs.filter(({ topic }) => topic === request.marker),
    );
  }
  const indexById = (items) => Object.fromEntries(items.map((item) => [item.id, item]));
  const runRowsById = indexById(store.queryRows("SELECT * FROM discussion_runs"));
  assert.deepEqual(
    Object.keys(runRowsById).sort(),
    runs.map(({ id }) => id).sort(),
    "G9: discussion_runs differs from the run objects",
  );
  const sharedRuns = runs.filter((run) => !run.private);
  const indexedRuns = directoryStore
    .queryRows("SELECT summary FROM run_index")
    .map(({ summary }) => JSON.parse(summary));
  assert.deepEqual(indexById(indexedRuns), indexById(sharedRuns), "G9: run_index differs from the run objects");
  for (const run of runs) {
    assert.equal(
      run.private,
      runRowsById[run.id].owner_id !== null,
      "G9: a run and its Workspace disagree on its visibility",
    );
    recordEvent(`run: ${run.private ? "private" : run.status}`);
  }
  for (const run of sharedRuns) {
    assert.equal(
      store.queryValue("SELECT count(*) FROM traces WHERE run_id = ?", run.id),
      1,
      "G3: a run does not have exactly one trace",
    );
    const outcomes = store.queryRows("SELECT content FROM documents WHERE metadata ->> 'run_id' = ?", run.id);
    const expected = run.status === "completed" ? [{ content: run.outcome }] : [];
    assert.deepEqual(outcomes, expected, "G9: a run and its outcome Document differ");
  }
}

const viewerChecks = {
  /** Checked by `checkConversation`. */
  conversation() {},

  async run({ observedState, member, socket }) {
    const { status, body } = await member.request(`GET /api/v1/discussions/runs/${observedState.id}`);
    if (status === 404) return assert(!socket, "G8: a viewer still watches a deleted run");
    const { turns, ...run } = body;
    assert.deepEqual(
      [observedState.run, observedState.turns],
      [run, turns],
      "G8: a viewer's run differs from a fresh read",
    );
  },

  thread({ observedState }, _, { posts }) {
    const getSortedBodies = (messages) => messages.map(({ body }) => body).sort();
    assert.deepEqual(
      getSortedBodies([...observedState.messages.values()]),
      getSortedBodies(posts),
      "G8: a viewer's thread differs from a fresh read",
    );
  },

  workspace({ observedState }, store) {
    for (const { sequence, subject, data } of store.queryRows(
      "SELECT * FROM events WHERE sequence > ?",
      observedState.startPosition,
    )) {
      const { id, membershipId, role } = JSON.parse(data);
      const wasInvalidated = observedState.lastPositions.get(`${subject} ${id}`) >= sequence;
      assert(wasInvalidated || membershipId || role, `G8: a viewer received no invalidation for ${subject}`);
    }
  },
};

export async function checkWorkspace(history, changes) {
  const { store } = getObject("WORKSPACE", history.owner.workspaceId);
  checkWrites(history, store, changes);
  checkRuns(history, store);
  for (const { body: q } of changes.comments.slice(-1)) {
    const { items } = await history.owner.requestOk("GET W/search", { q, resource_type: "comment" });
    assert.equal(items.length, 1, "G9: search does not return the comment exactly once");
  }
  for (const viewer of history.viewers) {
    if (viewer.member.isRemoved) assert(!viewer.socket, `G12: a removed member still watches a ${viewer.kind}`);
    else await viewerChecks[viewer.kind](viewer, store, changes);
  }
}
