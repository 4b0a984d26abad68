import assert from "node:assert/strict";
import { DAY, formatTimestamp } from "../../shared/utilities/time.ts";
import { putUploadContent, reserveUpload } from "../support/uploads.ts";
import { now, sleepVirtual } from "./platform/clock.ts";
import { recordEvent, writeTrace } from "./platform/faults.ts";
import { pickRandomItem, sampleBoolean, sampleInteger } from "./platform/random.ts";
import { watchRun } from "./viewers.ts";

const CHAT_ACTION_ROUTE = "POST /api/capabilities/v1/actions/chat";
const RUN_ROUTE = "POST /api/v1/discussions/runs/{run_id}";

/** Returns a token unique to one request, which the checks use to find that request's effects. */
const createMarker = (history) => `mark${++history.markerCount}x`;

const isRetryable = ({ status, body }) => status >= 500 || body?.code === "IDEMPOTENCY_IN_PROGRESS";

/**
 * Sends a request with one idempotency key, for one to five attempts. An attempt sometimes sends two concurrent copies.
 * Returns the successful response's body, or `undefined`.
 */
async function requestWithRetries(label, sendRequest) {
  const key = crypto.randomUUID();
  for (let remainingAttempts = sampleInteger(1, 5); ; await sleepVirtual(sampleInteger(10, 1500))) {
    const responses = await Promise.all(
      sampleBoolean(0.15) ? [sendRequest(key), sendRequest(key)] : [sendRequest(key)],
    );
    writeTrace(
      `${label} ${key}: ${responses.map(({ status, body }) => `${status} ${body?.code ?? body?.error?.code ?? ""}`)}`,
    );
    assert(
      responses.every(({ status }) => status !== 400 && status !== 422),
      `${label} was malformed: ${JSON.stringify(responses[0].body)}`,
    );
    const success = responses.find(({ status }) => status < 300);
    if (success) return success.body ?? {};
    if (responses[0].status === 402) recordEvent("credits: exhausted");
    if (--remainingAttempts === 0 || !responses.some(isRetryable)) return undefined;
    recordEvent("client: repeated a request");
  }
}

const sendWrite = (member, route, args) => requestWithRetries(route, (key) => member.request(route, args, { key }));

/**
 * Appends `entry` to `requestLog` before sending the request. `entry.responseBody` is set only if the request was
 * acknowledged.
 */
async function recordRequest(requestLog, entry, sendRequest) {
  requestLog.push(Object.assign(entry, { sentAt: now }));
  entry.responseBody = await sendRequest();
  entry.respondedAt = now;
  return entry.responseBody;
}

async function sendTurn(history, member, buildContent, extraFields = {}) {
  const marker = createMarker(history);
  const body = { content: buildContent(marker), ...extraFields };
  const turn = await recordRequest(history.requests.sends, { member, marker, ...body }, () =>
    requestWithRetries(body.content, (key) =>
      sampleBoolean(0.3)
        ? member.conversationViewer.send(body, key)
        : member.request("POST W/discuss/turns", body, { key }),
    ),
  );
  if (turn?.replayed) recordEvent("send: replayed");
  if (turn) await cancelAtRandom(member, turn.response);
  return turn;
}

async function cancelAtRandom(member, { id: message_id }) {
  if (sampleBoolean(0.7)) return;
  await sleepVirtual(sampleInteger(0, pickRandomItem([10, 300])));
  await sendWrite(member, "POST W/discuss/messages/{message_id}/cancel", { message_id });
  if (sampleBoolean(0.3)) await sendWrite(member, "POST W/discuss/messages/{message_id}/regenerate", { message_id });
}

/** Waits for the member's viewer to show the finished response of `turn`. Returns `undefined` on timeout. */
async function waitForResponse(member, turn) {
  for (let waitMs = 100; turn && waitMs < 10_000; waitMs *= 2) {
    await sleepVirtual(waitMs);
    const message = member.conversationViewer.messages.get(turn.response.id);
    if (message && message.state !== "pending") return message;
  }
}

async function submitDecision(history, member, { id, revision }, decision) {
  const body = { interaction_id: id, expected_revision: revision, decision };
  const decisionResponse = await recordRequest(history.requests.decisions, { member, id, decision }, () =>
    sendWrite(member, "POST W/discuss/interactions/{interaction_id}/decision", body),
  );
  if (decisionResponse) await cancelAtRandom(member, decisionResponse.turn.response);
}

const actions = {
  sendChatMessage: (history, member) => sendTurn(history, member, (marker) => `Tell me about ${marker}`),

  sendDirectRequest: (history, member) =>
    sendTurn(history, member, (marker) => `Comment on ${history.task.code}: ${marker}`),

  async proposeChange(history, member) {
    const turn = await sendTurn(history, member, (body) => {
      const comment = { name: "task_comment_create", arguments: { task: history.task.code, body } };
      const post = { name: "chat_discussion_post", arguments: { ref: history.item, body } };
      const task = { name: "task_create", arguments: { project_id: history.project.key, title: body } };
      return `Call ${JSON.stringify(pickRandomItem([[comment], [post], [task], [comment, post], [task, comment]]))}`;
    });
    const interactions =
      (await waitForResponse(member, turn))?.parts.filter((part) => part.type === "interaction") ?? [];
    const pickDecisions = () =>
      pickRandomItem([["approve"], ["approve"], ["reject"], ["approve", "reject"], ["reject", "approve"], []]);
    await Promise.all(
      interactions.flatMap((part) =>
        pickDecisions().map((decision) => submitDecision(history, member, part, decision)),
      ),
    );
  },

  async runSpecialist(history, member) {
    const turn = await sendTurn(
      history,
      member,
      (marker) => `Ask the Task Revisor to review ${history.task.code} ${marker}`,
    );
    const run =
      sampleBoolean(0.5) && (await waitForResponse(member, turn))?.parts.find((part) => part.type === "specialist_run");
    const route = `POST W/discuss/specialist-runs/{specialist_run_id}/${pickRandomItem(["cancel", "retry"])}`;
    if (run) await sendWrite(member, route, { specialist_run_id: run.id });
  },

  async runPrivatePanel(history, member) {
    const turn = await sendTurn(history, member, (marker) => `/panel ${marker}`);
    const run =
      sampleBoolean(0.5) && (await waitForResponse(member, turn))?.parts.find((part) => part.type === "panel_run");
    if (run) await sendWrite(member, `${RUN_ROUTE}/publish`, { run_id: run.id, project_id: history.project.id });
  },

  createComment(history, member) {
    const marker = createMarker(history);
    return recordRequest(history.requests.comments, { marker }, () =>
      sendWrite(member, "POST W/tasks/{task}/comments", { task: history.task.code, body: marker }),
    );
  },

  async postItemMessage(history, member) {
    const marker = createMarker(history);
    const target = pickRandomItem(history.requests.posts.filter((post) => post.responseBody));
    const input = { ref: history.item, body: marker, replyTo: target?.responseBody.data.ref.id };
    const request = { member, marker, target };
    const postResponse = await recordRequest(history.requests.posts, request, () =>
      sendWrite(member, `${CHAT_ACTION_ROUTE}/discussion.post`, { input }),
    );
    if (!postResponse || sampleBoolean(0.6)) return;
    const message = { id: postResponse.data.ref.id, revision: postResponse.data.revision };
    request.amendment = pickRandomItem(["edit", "delete"]);
    const change = request.amendment === "edit" ? { ...message, body: `${marker} edited` } : message;
    request.amendmentResponse = await sendWrite(member, `${CHAT_ACTION_ROUTE}/message.${request.amendment}`, {
      input: change,
    });
  },

  async runPanel(history, member) {
    const marker = createMarker(history);
    const request = { discussion_id: history.panel.id, topic: marker, background: sampleBoolean(0.8) };
    const run = await recordRequest(history.requests.runs, { marker }, () =>
      sendWrite(member, "POST /api/v1/discussions/{discussion_id}/runs", request),
    );
    if (!run) return;
    watchRun(history, pickRandomItem(history.members), run.id);
    if (sampleBoolean(0.1)) {
      await sendWrite(history.owner, "DELETE /api/v1/discussions/{discussion_id}", { discussion_id: history.panel.id });
    }
    if (sampleBoolean(0.4)) await sendWrite(member, `${RUN_ROUTE}/cancel`, { run_id: run.id });
    if (sampleBoolean(0.5))
      await sendWrite(member, `${RUN_ROUTE}/retry`, {
        run_id: run.id,
        only: pickRandomItem(["failed_turns", "synthesis"]),
        background: true,
      });
  },

  async createReminder(history, member) {
    const title = createMarker(history);
    const repeat = sampleBoolean(0.3) ? { days: [1, 2, 3, 4, 5], time: "10:00" } : null;
    const fields = { title, due_at: formatTimestamp(now + sampleInteger(-500, 4000)), timezone: "UTC", repeat };
    const request = { member, marker: title };
    const reminder = await recordRequest(history.requests.reminders, request, () =>
      sendWrite(member, "POST W/discuss/reminders", fields),
    );
    if (!reminder || sampleBoolean(0.5)) return;
    request.wasUpdated = true;
    const { id: reminder_id, revision } = reminder;
    const change = pickRandomItem([
      { state: "cancelled" },
      { state: "snoozed", due_at: formatTimestamp(now + pickRandomItem([2000, DAY])) },
    ]);
    await sendWrite(member, "PATCH W/discuss/reminders/{reminder_id}", { reminder_id, revision, ...change });
  },

  async uploadFile(history, member) {
    const marker = createMarker(history);
    const file = await recordRequest(history.requests.files, { member, marker }, async () => {
      const upload = await requestWithRetries("reserve", () => reserveUpload(member, "note.txt", marker));
      const required_headers = { ...upload?.required_headers, "Content-Length": marker.length };
      const putResponse =
        upload &&
        (await requestWithRetries("upload", () => putUploadContent(member, { ...upload, required_headers }, marker)));
      return (
        putResponse && sendWrite(member, "POST W/discuss/uploads/{upload_id}/complete", { upload_id: upload.upload_id })
      );
    });
    if (file && sampleBoolean(0.5))
      await sendTurn(history, member, (marker) => `Read ${marker}`, { attachment_ids: [file.id] });
  },

  removeMember(history) {
    const member = pickRandomItem(history.members.slice(1));
    return recordRequest(history.requests.removals, { member }, () =>
      sendWrite(history.owner, "DELETE W/members/{membership_id}", { membership_id: member.membershipId }),
    );
  },
};

const weights = {
  sendChatMessage: 3,
  sendDirectRequest: 6,
  proposeChange: 6,
  runSpecialist: 1,
  runPrivatePanel: 1,
  createComment: 2,
  postItemMessage: 4,
  runPanel: 2,
  createReminder: 3,
  uploadFile: 2,
  removeMember: 1,
};
const weightedActions = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(actions[name]));

export const runRandomAction = (history, member) => pickRandomItem(weightedActions)(history, member);
