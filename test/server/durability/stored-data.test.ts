import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { version } from "../../../package.json";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";
import {
  fetchMessage,
  listMessages,
  sendMessage,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { createChatClient } from "../../support/items.ts";
import { createTestClient, OPERATOR } from "../../support/member.ts";
import { createModelScript } from "../../support/model.ts";
import { buildRunPath } from "../../support/panels.ts";
import { createHttpTransport, createRemoteTeam } from "../../support/remote-team.ts";
import { startReverseProxy } from "../../support/reverse-proxy.ts";
import { startTestServer } from "../../support/server.ts";
import { startWebhookReceiver } from "../../support/webhook-receiver.ts";
import { postponeExpiry } from "./postpone-expiry.ts";
import { importBacklog, writeStore } from "./write-store.ts";

// One fixture per release, never rewritten. `WRITE_STORE=1` adds the one for the version in package.json.
const storesDirectory = join(import.meta.dirname, "stores");
const releases = readdirSync(storesDirectory);

// A stored run and a stored webhook hold their URLs, so these ports are fixed.
const MODEL_PORT = 28_787;
const WEBHOOK_PORT = 28_788;

/** Returns a function that routes `MODEL_PORT` to a scripted model and returns the server settings that use it. */
async function startModelProxy() {
  let targetUrl = null;
  await startReverseProxy(createServer(), MODEL_PORT, () => targetUrl);
  return (model) => {
    targetUrl = model.baseUrl;
    return { MODEL_BASE_URL: `http://127.0.0.1:${MODEL_PORT}`, MODEL_NAME: "scripted" };
  };
}

test.runIf(process.env.WRITE_STORE)("writes the fixture of a new release", async () => {
  expect(releases, `Version ${version} already has a fixture`).not.toContain(version);
  await writeStore(join(storesDirectory, version), {
    getModelSettings: await startModelProxy(),
    webhookUrl: `http://127.0.0.1:${WEBHOOK_PORT}/hook`,
  });
});

describe.each(releases)("data written by %s", (release) => {
  const getFixturePath = (fileName) => join(storesDirectory, release, fileName);
  const manifest = JSON.parse(readFileSync(getFixturePath("manifest.json"), "utf8"));
  const { workspaceId, token, itemRef, fileId, runsPath, unfinished } = manifest;

  test("G15: the store opens, and its unfinished work finishes", async () => {
    const getModelSettings = await startModelProxy();
    const receiver = await startWebhookReceiver();
    onTestFinished(receiver.stop);
    await startReverseProxy(createServer(), WEBHOOK_PORT, () => new URL(receiver.url).origin);
    const model = await createModelScript([{ text: "Finished", repeat: true }]);
    const directory = createTempDirectory();
    const colloquy = createCliRunner(directory);
    expect((await colloquy.run(["restore", getFixturePath("backup.tar.gz")])).code).toBe(0);
    postponeExpiry(join(directory, ".colloquy"), Date.now() - manifest.writtenAt);
    const server = await colloquy.start(getModelSettings(model));
    const transport = createHttpTransport(server.url);
    const createClient = (token) => createTestClient(transport, { Authorization: `Bearer ${token}` }, workspaceId);
    const owner = createClient(token);
    const listComments = async (code) =>
      (await owner.requestOk(`GET W/tasks/${code}/comments`)).items.map(({ body }) => body);

    // Before any request, the stored alarms must resume the turn, the run's three model calls and the webhook.
    await expect.poll(model.getRequests).toHaveLength(4);
    await expect
      .poll(() => receiver.receivedRequests)
      .toMatchObject([{ headers: { "webhook-id": unfinished.deliveryId } }]);
    expect((await waitUntilFinished(owner, { id: unfinished.runningResponseId })).content).toBe("Finished");
    await waitUntilFinished(owner, { id: unfinished.queuedResponseId });
    expect((await listComments("ASG-7")).sort()).toEqual(["Approved", "Queued"]);
    await expect
      .poll(() => owner.requestOk(`GET ${buildRunPath({ id: unfinished.runId })}`))
      .toMatchObject({ outcome: "Finished" });
    await expect
      .poll(() => owner.requestOk(`GET ${runsPath}`))
      .toMatchObject({ data: [{ outcome: "Finished" }, { outcome: "Maybe" }] });
    await expect
      .poll(() => owner.requestOk(`GET W/discuss/reminders/${unfinished.reminderId}`))
      .toMatchObject({ state: "delivered" });
    expect((await listMessages(owner)).filter(({ kind }) => kind === "reminder")).toHaveLength(1);

    const approver = createClient(unfinished.approverToken);
    expect(await listComments("ASG-6")).not.toContain("Approved");
    const approvalResponse = await fetchMessage(approver, { id: unfinished.approvalResponseId });
    expect((await submitDecisionAndWait(approver, approvalResponse, "approve")).content).toBe("Finished");
    expect((await listComments("ASG-6")).filter((body) => body === "Approved")).toHaveLength(1);

    for (const [route, expected] of Object.entries(manifest.expectedResponses))
      expect(await owner.requestOk(route), route).toMatchObject(expected);
    expect(await createChatClient(owner).listPreviews(itemRef)).toEqual(["Posted on a Task"]);
    const { url } = await owner.requestOk(`POST W/discuss/files/${fileId}/download`);
    expect(await (await fetch(url)).text()).toBe("Stored in R2");
    expect((await owner.requestOk("GET W/discuss/messages/search", { q: "others" })).messages).toHaveLength(1);
    expect((await owner.requestOk("GET W/tasks", { label: "legacy" })).items).toMatchObject([
      { title: "Imported row" },
    ]);
    expect(await importBacklog(owner)).toMatchObject({ created: 0, updated: 0 });

    expect((await sendMessage(owner, "Read this", { attachment_ids: [fileId] }, "turn key")).replayed).toBe(true);
    expect((await owner.requestOk("POST W/tasks", manifest.taskInput, { key: "task key" })).id).toBe(
      manifest.keyedTaskId,
    );
    await owner.requestOk("POST W/change-sets/{id}/review", { ...manifest.changeSet, decision: "approve" });
    await owner.requestOk("POST W/change-sets/apply", manifest.changeSet, { key: "apply key" });
    expect((await owner.requestOk(`GET W/tasks/${manifest.keyedTaskId}`)).status.label).toBe("Done");

    const { email, password } = OPERATOR;
    expect((await createTestClient(transport).request("POST /api/v1/session", { email, password })).status).toBe(201);
    // An OAuth client missing from KV would get `invalid_client`.
    const tokenRequest = { grant_type: "refresh_token", refresh_token: "a:b:c", client_id: manifest.oauthClientId };
    const tokenResponse = await fetch(`${server.url}/oauth/token`, {
      method: "POST",
      body: new URLSearchParams(tokenRequest),
    });
    expect(await tokenResponse.json()).toMatchObject({ error: "invalid_grant" });
  });

  test("G15: the Workspace archive and the history export import into a new server", async () => {
    const server = await startTestServer();
    onTestFinished(server.stop);
    const owner = await createRemoteTeam(server);
    await owner.requestOk("POST W/import", readFileSync(getFixturePath("archive.gz")));
    const { title, status } = manifest.expectedResponses["GET W/tasks/ASG-1"];
    expect(await owner.requestOk("GET W/tasks/ASG-1")).toMatchObject({ title, status: { label: status.label } });
    expect((await owner.requestOk("GET W/tasks", { label: "legacy" })).items).toMatchObject([
      { title: "Imported row" },
    ]);
    expect(await importBacklog(owner)).toMatchObject({ created: 0, updated: 0 });
    expect(await createChatClient(owner).listPreviews(itemRef)).toEqual(["Posted on a Task"]);
    await expect.poll(() => owner.requestOk(`GET ${runsPath}`)).toMatchObject({ data: [{ outcome: "Maybe" }] });

    const history = readFileSync(getFixturePath("history.jsonl"), "utf8");
    await owner.requestOk("POST W/discuss/import", history);
    const lines = history.trim().split("\n");
    expect((await listMessages(owner)).map(({ content }) => content)).toEqual(
      lines.map((line) => JSON.parse(line).content),
    );
  });
});
