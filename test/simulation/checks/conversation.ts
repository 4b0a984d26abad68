import assert from "node:assert/strict";
import { now } from "../platform/clock.ts";
import { recordEvent } from "../platform/faults.ts";
import { bucket } from "../platform/stores.ts";
import { getConversationObject } from "./storage.ts";

const collectParts = (messages, type) => messages.flatMap(({ parts }) => parts.filter((part) => part.type === type));

/**
 * Asserts that an acknowledged request has exactly one entry in `matches`, and an unacknowledged one at most one.
 * Returns that entry.
 */
export function checkAtMostOnce(label, request, matches) {
  assert(matches.length <= 1, `G3: the ${label} ${request.marker} is stored ${matches.length} times`);
  assert(
    matches.length === 1 || !request.responseBody,
    `G1: the ${label} ${request.marker} was acknowledged and is lost`,
  );
  if (matches.length === 1 && !request.responseBody) recordEvent(`${label}: saved but never acknowledged`);
  return matches[0];
}

/** Asserts that a request acknowledged before another was sent has the lower position. */
export function checkOrder(label, requests, getPosition) {
  for (const earlierRequest of requests.filter((request) => request.responseBody)) {
    const reorderedRequest = requests.find(
      (laterRequest) =>
        earlierRequest.respondedAt < laterRequest.sentAt && getPosition(laterRequest) < getPosition(earlierRequest),
    );
    assert(
      !reorderedRequest,
      `G2: the ${label} ${reorderedRequest?.marker} is ordered before the earlier ${earlierRequest.marker}`,
    );
  }
}

function checkMessages(sends, messages) {
  assert(
    messages.every(({ sequence }, index) => sequence === index + 1),
    "G2: sequence numbers have a gap",
  );
  for (const send of sends) {
    send.storedRecord = checkAtMostOnce(
      "message",
      send,
      messages.filter(({ content, role }) => role === "user" && content === send.content),
    );
    if (send.responseBody)
      assert.equal(send.storedRecord.id, send.responseBody.user.id, "G1: a message changed its id");
  }
  checkOrder("message", sends, (send) => send.storedRecord?.sequence);
  for (const { id } of messages.filter(({ role }) => role === "user")) {
    assert(
      messages.some((message) => message.parent_message_id === id),
      "G1: a message has no response",
    );
  }
  const responses = messages.filter(
    (message) => message.role === "assistant" && message.parent_message_id && message.kind !== "result",
  );
  for (const { state } of responses) recordEvent(`response: ${state}`);
  const finishTimes = responses.filter(({ state }) => state !== "cancelled").map((message) => message.finalized_at);
  assert.deepEqual(finishTimes, finishTimes.toSorted(), "G2: turns ended out of order");
}

/** Returns `request` and all of its descendant messages. */
function collectThread(request, messages) {
  const thread = [request];
  for (const message of messages) if (thread.some(({ id }) => id === message.parent_message_id)) thread.push(message);
  return thread;
}

function checkReceipts({ marker, content, storedRecord }, messages, changes) {
  const thread = storedRecord ? collectThread(storedRecord, messages) : [];
  const receipts = collectParts(thread, "operation_receipts").flatMap((part) => part.receipts);
  const approvals = collectParts(thread, "interaction").filter(({ decision }) => decision === "approve");
  const failures = collectParts(thread, "response_failure").map(({ code }) => code);
  for (const code of failures) recordEvent(`response: ${code}`);
  for (const [tool, changedRecords, titlePattern] of [
    ["task_comment_create", changes.comments, /^Comment/],
    ["chat_discussion_post", changes.posts, /^Post/],
    ["task_create", changes.tasks, /^Create/],
  ]) {
    const changeCount = changedRecords.filter(({ body, title }) => (body ?? title) === marker).length;
    const receiptIds = new Set(
      receipts.filter((receipt) => receipt.tool === tool).map((receipt) => receipt.operation_id),
    );
    assert(changeCount <= 1, `G3: ${marker} made its change ${changeCount} times`);
    // A turn that could not reach the object that owns the change reports `outcome_unknown` instead of a receipt.
    const isOutcomeUnknown = failures.includes("outcome_unknown") && receiptIds.size < changeCount;
    assert(
      receiptIds.size === changeCount || isOutcomeUnknown,
      `G3: ${marker} made ${changeCount} changes, and has ${receiptIds.size} receipts`,
    );
    if (changeCount === 0 || !content.startsWith("Call")) continue;
    const isApproved = approvals.some(({ review }) => titlePattern.test(review.title));
    assert(isApproved, `G5: ${marker} made a change that was not approved`);
    recordEvent(`approved: ${tool}`);
  }
  if (
    thread.some((message) => message.state === "cancelled" && collectParts([message], "operation_receipts").length > 0)
  ) {
    recordEvent("response: stopped after its change");
  }
}

function checkDecisions(decisions, messages) {
  const decisionParts = collectParts(messages, "interaction_decision");
  for (const { id, decision, state } of collectParts(messages, "interaction")) {
    const sentDecisions = decisions.filter((request) => request.id === id);
    const storedDecisions = decisionParts.filter((part) => part.interaction_id === id).map((part) => part.decision);
    assert.deepEqual(
      storedDecisions,
      decision ? [decision] : [],
      "G4: an interaction's decisions differ from its state",
    );
    assert(
      !decision || sentDecisions.some((request) => request.decision === decision),
      "G4: the stored decision was never submitted",
    );
    assert(
      sentDecisions.every((request) => !request.responseBody || request.decision === decision),
      "G4: an accepted decision differs from the stored one",
    );
    recordEvent(sentDecisions.length > 1 ? "approval: contested" : `approval: ${state}`);
  }
}

async function checkReminders(member, requests, messages) {
  if (requests.length === 0) return;
  const { items: reminders } = await member.requestOk("GET W/discuss/reminders");
  for (const request of requests) {
    const reminder = checkAtMostOnce(
      "reminder",
      request,
      reminders.filter(({ title }) => title === request.marker),
    );
    if (!reminder) continue;
    const { state, occurrence, due_at } = reminder;
    const deliveries = messages.filter(({ kind, content }) => kind === "reminder" && content.includes(request.marker));
    const parts = collectParts(deliveries, "reminder");
    const dueTimes = parts.map((part) => part.due_at);
    assert.equal(new Set(dueTimes).size, dueTimes.length, "G7: an occurrence was delivered twice");
    assert(
      deliveries.every(({ created_at }, index) => created_at >= dueTimes[index]),
      "G7: a reminder was delivered before its due time",
    );
    if (state === "delivered") assert.equal(dueTimes.at(-1), due_at, "G7: a reminder is marked delivered, and was not");
    else assert(state === "cancelled" || Date.parse(due_at) > now, "G7: a reminder is overdue");
    // A snooze or a cancellation can replace one occurrence.
    assert(
      dueTimes.length >= occurrence - (state === "delivered" ? 0 : 1) - (request.wasUpdated ? 1 : 0),
      "G7: an occurrence was skipped",
    );
    recordEvent(dueTimes.length > 1 ? "reminder: recurred" : `reminder: ${state}`);
  }
}

function checkSpecialists(member, messages) {
  const runs = getConversationObject(member).store.queryRows("SELECT * FROM specialist_runs");
  assert.equal(new Set(runs.map((run) => run.parent_run_id)).size, runs.length, "G3: a specialist was started twice");
  for (const { parent_run_id, state } of runs) {
    const results = messages.filter(
      ({ kind, parent_message_id }) => kind === "result" && parent_message_id === parent_run_id,
    );
    assert(
      state === "completed" ? results.length === 1 : results.length <= 1,
      "G3: a specialist run has the wrong number of results",
    );
    recordEvent(`specialist: ${state}`);
  }
}

async function checkSearch(member, send) {
  if (!send?.storedRecord) return;
  const { messages } = await member.requestOk("GET W/discuss/messages/search", { q: send.marker });
  assert.equal(
    messages.filter(({ id }) => id === send.storedRecord.id).length,
    1,
    "G9: search does not return the message exactly once",
  );
}

export async function checkConversation(history, member, changes) {
  const getMemberRequests = (kind) => history.requests[kind].filter((request) => request.member === member);
  const { messages, unread_count } = await member.requestOk("GET W/discuss/messages", { limit: 100 });
  checkMessages(getMemberRequests("sends"), messages);
  for (const send of getMemberRequests("sends")) checkReceipts(send, messages, changes);
  checkDecisions(getMemberRequests("decisions"), messages);
  checkSpecialists(member, messages);
  await checkSearch(member, getMemberRequests("sends").at(-1));
  await checkReminders(member, getMemberRequests("reminders"), messages);
  for (const { marker, responseBody } of getMemberRequests("files").filter((file) => file.responseBody)) {
    const [, bytes = []] = [...bucket].find(([key]) => key.endsWith(`${responseBody.id}/original`)) ?? [];
    const isRetained =
      Date.parse(responseBody.expires_at) > now ||
      JSON.stringify(collectParts(messages, "attachments")).includes(responseBody.id);
    if (isRetained) assert.equal(Buffer.from(bytes).toString(), marker, "G1: an uploaded file is lost");
    recordEvent(isRetained ? "file: stored" : "file: expired");
  }
  assert.equal(unread_count, messages.filter(({ role }) => role !== "user").length, "G9: the unread count is wrong");
  const viewerMessages = [...member.conversationViewer.messages.values()].sort((a, b) => a.sequence - b.sequence);
  assert.deepEqual(viewerMessages, messages, "G8: a viewer's conversation differs from a fresh read");
}
