import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import {
  getMessageReceipts,
  sendAndWaitForResponse,
  sendMessage,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { createChatClient, getStatusAndCode } from "../../support/items.ts";
import { buildRunPath, createPanelFixture } from "../../support/panels.ts";
import { uploadTestFile } from "../../support/uploads.ts";

// Each workload has `runStep`, which makes one change tagged with a unique marker, and `readMarkers`, which returns the
// marker of every such change that the server has stored.

const PROPOSAL_PROMPT = "Tell the others";
const ANSWER_CHUNKS = ["A ", "whole ", "answer"];

async function listAllItems(member, route, args = {}) {
  const items = [];
  let cursor = null;
  do {
    const page = await member.requestOk(route, { ...args, limit: 100, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

async function listAllMessages(member) {
  const messages = [];
  for (;;) {
    const page = await member.requestOk("GET W/discuss/messages", {
      after: messages.at(-1)?.sequence ?? 0,
      limit: 100,
    });
    if (page.messages.length === 0) return messages;
    messages.push(...page.messages);
  }
}

const listUserMessages = async (member) => (await listAllMessages(member)).filter(({ role }) => role === "user");
const listCommentBodies = async (member, task) =>
  (await listAllItems(member, "GET W/tasks/{task}/comments", { task })).map(({ body }) => body);
const createTask = (member, title, key = title) =>
  member.requestOk("POST W/tasks", { project_id: "ASG", title }, { key });

const createSendWorkload = (member) => ({
  async runStep(marker) {
    const turns = [await sendMessage(member, marker), await sendMessage(member, "and one in the queue")];
    for (const { response } of turns)
      expect(await waitUntilFinished(member, response)).toMatchObject({
        state: "final",
        content: ANSWER_CHUNKS.join(""),
      });
  },
  async readMarkers() {
    const messages = await listAllMessages(member);
    expect(messages.map(({ role }) => role)).toEqual(messages.map((_, index) => (index % 2 ? "assistant" : "user")));
    return messages.filter((_, index) => index % 4 === 0).map(({ content }) => content);
  },
});

async function createDirectRequestWorkload(member) {
  const { code } = await createTask(member, "Direct changes");
  return {
    runStep: async (marker) =>
      expect(getMessageReceipts(await sendAndWaitForResponse(member, `Comment on ${code}: ${marker}`))).toHaveLength(1),
    readMarkers: () => listCommentBodies(member, code),
  };
}

async function createApprovalWorkload(member, model) {
  const { code } = await createTask(member, "Approvals");
  const calls = [{ name: "task_comment_create", arguments: { task: code, body: "Approved" } }];
  // `when` matches only if PROPOSAL_PROMPT is the last message of the model request.
  await model.add({ when: `${PROPOSAL_PROMPT}"}]`, calls, repeat: true });
  const markersByCommentId = new Map();
  return {
    async runStep(marker) {
      const receipts = getMessageReceipts(
        await submitDecisionAndWait(member, await sendAndWaitForResponse(member, PROPOSAL_PROMPT), "approve"),
      );
      expect(receipts).toHaveLength(1);
      markersByCommentId.set(receipts[0].resource_id, marker);
    },
    readMarkers: async () =>
      (await listAllItems(member, `GET W/tasks/${code}/comments`)).map(({ id }) => markersByCommentId.get(id)),
  };
}

const createTaskWorkload = (member) => ({
  async runStep(marker) {
    const { id, revision } = await createTask(member, marker);
    const change = { labels: ["changed"], expected_revision: revision };
    expect((await member.requestOk(`PATCH W/tasks/${id}`, change, { key: `${marker} again` })).revision).toBe(
      revision + 1,
    );
  },
  async readMarkers() {
    const tasks = (await listAllItems(member, "GET W/tasks")).filter(({ title }) => title.startsWith("taskWrites"));
    expect(tasks.filter(({ labels }) => labels.length === 0)).toEqual([]);
    return tasks.map(({ title }) => title);
  },
});

async function createItemPostWorkload(member) {
  const ref = { type: "tasks.task", id: (await createTask(member, "Item posts")).id };
  const chat = createChatClient(member);
  return {
    async runStep(marker) {
      const statusAndCode = await getStatusAndCode(chat.post({ ref, body: marker }));
      // A member may post once a second.
      await sleep(300);
      if (statusAndCode.startsWith("429")) return "rejected";
      // The API contract allows a post whose first attempt was interrupted to remain in an unknown state.
      if (statusAndCode === "409 IDEMPOTENCY_IN_PROGRESS") return "uncertain";
      expect(statusAndCode).toBe("200");
    },
    async readMarkers() {
      const previews = [];
      for (let page = { hasMore: true, nextCursor: undefined }; page.hasMore;) {
        const { body } = await chat.list({ ref, cursor: page.nextCursor });
        previews.push(...body.data.map(({ preview }) => preview));
        page = body.page;
      }
      return previews;
    },
  };
}

const createPanelWorkload = ({ owner, startPanelRun: startRun, runsPath }) => ({
  async runStep(marker) {
    const startedRun = await startRun({ topic: marker, background: true }, { key: marker });
    const fetchRun = () => owner.requestOk(`GET ${buildRunPath(startedRun)}`);
    await expect.poll(fetchRun).toMatchObject({ status: "completed", outcome: ANSWER_CHUNKS.join("") });
    expect((await fetchRun()).turns.map(({ state }) => state)).toEqual(["completed", "completed", "completed"]);
  },
  async readMarkers() {
    const listedRuns = [];
    const { total } = await owner.requestOk(`GET ${runsPath}`);
    for (let offset = 0; offset < total; offset += 50)
      listedRuns.push(...(await owner.requestOk(`GET ${runsPath}`, { limit: 50, offset })).data);
    expect((await owner.requestOk("GET /api/v1/conversations")).total).toBe(total);
    return listedRuns.filter(({ status }) => status === "completed").map(({ topic }) => topic);
  },
});

const createReminderWorkload = (member) => ({
  async runStep(marker) {
    const reminderBody = { title: marker, due_at: new Date(Date.now() + 150).toISOString(), timezone: "UTC" };
    const path = `W/discuss/reminders/${(await member.requestOk("POST W/discuss/reminders", reminderBody, { key: marker })).id}`;
    await expect.poll(async () => (await member.requestOk(`GET ${path}`)).state).toBe("delivered");
    const { revision } = await member.requestOk(`GET ${path}`);
    await member.requestOk(`PATCH ${path}`, { state: "completed", revision }, { key: `${marker} again` });
  },
  readMarkers: async () => (await listAllMessages(member)).map(({ content }) => /reminders\d+/.exec(content)[0]),
});

const createUploadWorkload = (member) => ({
  async runStep(marker) {
    const { id } = await uploadTestFile(member, "notes.txt", `${marker}\n`.repeat(2000));
    await waitUntilFinished(member, (await sendMessage(member, "Keep this", { attachment_ids: [id] })).response);
  },
  async readMarkers() {
    const markers = [];
    for (const { parts } of await listUserMessages(member)) {
      const [{ id }] = parts.flatMap(({ files = [] }) => files);
      const { url } = await member.requestOk(`POST W/discuss/files/${id}/download`);
      const text = await (await fetch(url)).text();
      markers.push(text.split("\n")[0]);
      expect(text).toBe(`${markers.at(-1)}\n`.repeat(2000));
    }
    return markers;
  },
});

/** Creates every workload, each with a separate member. The Workspace of `owner` must have the sample data. */
export async function createWorkloads(owner) {
  const panel = await createPanelFixture(owner);
  const workloads = {
    sends: createSendWorkload(await owner.invite()),
    directChanges: await createDirectRequestWorkload(await owner.invite()),
    approvals: await createApprovalWorkload(await owner.invite(), panel.model),
    taskWrites: createTaskWorkload(await owner.invite()),
    itemPosts: await createItemPostWorkload(await owner.invite()),
    panelRuns: createPanelWorkload(panel),
    reminders: createReminderWorkload(await owner.invite()),
    uploads: createUploadWorkload(await owner.invite()),
  };
  await panel.model.add({ chunks: ANSWER_CHUNKS, chunkIntervalMs: 10, repeat: true });
  return workloads;
}
