import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";
import {
  sendAndWaitForResponse,
  sendMessage,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { createChatClient } from "../../support/items.ts";
import { createModelScript } from "../../support/model.ts";
import { buildParticipants, buildRunPath } from "../../support/panels.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { uploadTestFile } from "../../support/uploads.ts";

export async function importBacklog(member) {
  const { id } = await member.requestOk("GET W/projects/ASG");
  return member.requestOk(`POST W/tasks/import?project_id=${id}`, "Key,Title,Labels\nOLD-1,Imported row,legacy\n");
}

const heldReply = { chunks: ["Cut ", "off"], holdAfter: 1 };
const createCommentReply = (task) => ({
  text: "I will comment.",
  calls: [{ name: "task_comment_create", arguments: { task, body: "Approved" } }],
});

/** Creates finished work of every kind. Returns its ids, and the `routes` that must answer the same after an upgrade. */
async function createFinishedWork(server, owner, model) {
  await model.add(createCommentReply("ASG-7"), "Posted.", "Read.", "Yes", "No", "Maybe");
  const moveResponse = await sendAndWaitForResponse(owner, "Move ASG-1 to Done");
  const approvedResponse = await submitDecisionAndWait(
    owner,
    await sendAndWaitForResponse(owner, "Tell the others"),
    "approve",
  );
  const file = await uploadTestFile(owner, "notes.txt", "Stored in R2");
  await waitUntilFinished(
    owner,
    (await sendMessage(owner, "Read this", { attachment_ids: [file.id] }, "turn key")).response,
  );
  const itemRef = { type: "tasks.task", id: (await owner.requestOk("GET W/tasks/ASG-1")).id };
  await createChatClient(owner).postMessage(itemRef, "Posted on a Task");
  await importBacklog(owner);
  const taskInput = { project_id: "ASG", title: "Created once" };
  const keyedTask = await owner.requestOk("POST W/tasks", taskInput, { key: "task key" });
  const operations = [{ tool: "task_complete", task_id: keyedTask.code }];
  const changeSet = await owner.requestOk("POST W/change-sets", { operations }, { key: "change set key" });

  const secret = await owner.requestOk("POST /api/v1/secrets", { name: "Key", value: "encrypted" });
  const project = await owner.requestOk("POST /api/v1/projects", { name: "Platform" });
  const panelInput = { project_id: project.id, name: "Review", ai_provider_id: "aip_default" };
  const panel = await owner.requestOk("POST /api/v1/discussions", {
    ...panelInput,
    participants: buildParticipants("Ann", "Bob"),
  });
  const runsPath = `/api/v1/discussions/${panel.id}/runs`;
  const finishedRun = await owner.requestOk(`POST ${runsPath}`, { topic: "Ship?" });
  const distantReminder = await createReminder(owner, "Distant", "2099-01-01T00:00:00Z");
  const oauthClient = await owner.anonymous.requestOk("POST /oauth/register", {
    client_name: "Stored client",
    redirect_uris: [`${server.url}/health`],
    token_endpoint_auth_method: "none",
  });

  const routes = [
    `GET W/discuss/messages/${moveResponse.id}`,
    `GET W/discuss/messages/${approvedResponse.id}`,
    `GET W/discuss/messages/${approvedResponse.id}/run-events`,
    `GET W/discuss/reminders/${distantReminder.id}`,
    "GET W/tasks/ASG-1",
    `GET W/task-imports?project_id=${keyedTask.project_id}`,
    `GET /api/v1/secrets/${secret.id}`,
    `GET ${buildRunPath(finishedRun)}`,
    `GET /api/v1/conversations/${finishedRun.conversation_id}/messages`,
  ];
  const { id, version, digest } = changeSet;
  const ids = { itemRef, fileId: file.id, runsPath, taskInput, keyedTaskId: keyedTask.id };
  return { routes, ids: { ...ids, changeSet: { id, version, digest }, oauthClientId: oauthClient.client_id } };
}

const createReminder = (member, title, due_at) =>
  member.requestOk("POST W/discuss/reminders", { title, due_at, timezone: "UTC" });

/** Starts work of every kind that cannot finish before the server stops, and returns its ids. */
async function createUnfinishedWork(owner, model, { runsPath, webhookUrl }) {
  await model.add(createCommentReply("ASG-6"), heldReply, heldReply);
  const approver = await owner.invite();
  const approvalResponse = await sendAndWaitForResponse(approver, "Tell the team");
  const runningResponse = (await sendMessage(owner, "Think about it")).response;
  const queuedResponse = (await sendMessage(owner, "Comment on ASG-7: Queued")).response;
  const run = await owner.requestOk(`POST ${runsPath}`, { topic: "Wait?", background: true });
  await model.waitUntilHeld(2);

  const webhook = await owner.requestOk("POST W/webhooks", { url: webhookUrl, events: ["task.trashed"] });
  const delivery = await owner.requestOk(`POST W/webhooks/${webhook.id}/ping`);
  await expect
    .poll(async () => (await owner.requestOk(`GET W/webhooks/${webhook.id}/deliveries`)).items)
    .toMatchObject([{ state: "pending", attempts: 1 }]);
  const reminder = await createReminder(owner, "Soon", new Date(Date.now() + 3000).toISOString());
  return {
    approverToken: approver.token,
    approvalResponseId: approvalResponse.id,
    runningResponseId: runningResponse.id,
    queuedResponseId: queuedResponse.id,
    runId: run.id,
    deliveryId: delivery.id,
    reminderId: reminder.id,
  };
}

/**
 * Writes this release's fixture to `directory`: a backup of a server stopped mid-work, a Workspace archive, a history
 * export, and a manifest of ids and expected responses. Nothing may listen at `webhookUrl`.
 */
export async function writeStore(directory, { getModelSettings, webhookUrl }) {
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  const model = await createModelScript();
  const colloquy = createCliRunner(createTempDirectory());
  const server = await colloquy.start(getModelSettings(model));
  const owner = await createRemoteTeam(server, { sampleData: true });
  const { workspaceId, token } = owner;

  const { routes, ids } = await createFinishedWork(server, owner, model);
  const expectedResponses = {};
  for (const route of routes) expectedResponses[route] = await owner.requestOk(route);
  for (const [fileName, path] of Object.entries({ "archive.gz": "export", "history.jsonl": "discuss/export" })) {
    const response = await fetch(`${server.url}/api/v1/workspaces/${workspaceId}/${path}`, {
      headers: { Authorization: `Bearer ${token}` },
    });
    expect(response.status).toBe(200);
    writeFileSync(`${directory}/${fileName}`, await response.bytes());
  }
  const unfinished = await createUnfinishedWork(owner, model, { ...ids, webhookUrl });
  await server.stop();

  expect((await colloquy.run(["backup", `${directory}/backup.tar.gz`])).code).toBe(0);
  const manifest = { writtenAt: Date.now(), workspaceId, token, ...ids, unfinished, expectedResponses };
  writeFileSync(`${directory}/manifest.json`, `${JSON.stringify(manifest, null, 2)}\n`);
}
