import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Conversation, createClient, uploadFile } from "../../../shared/client/index.ts";
import { startFakeInventory } from "../../fakes/inventory.ts";
import { createTempDirectory } from "../../support/command.ts";
import { createChatClient, createInventoryFixture } from "../../support/items.ts";
import { createModelScript } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";
import { startWebhookReceiver } from "../../support/webhook-receiver.ts";
import { isRunnable, runExample } from "./example-runner.ts";
import { docPages } from "./pages.ts";

/**
 * Reasons to skip a code block, keyed by a fragment of its code. Every other block must run or be JSON, a diagram or
 * plain text.
 */
const skipReasons = {
  "npm start": "Installs and serves until stopped. test/server/cli starts the same command",
  "npm pack": "Installs globally. test/package does it in a temporary directory",
  "npm run deploy": "Needs a Cloudflare account. CI does the dry run",
  "npm test -- ": "Runs tests",
  "npm run test:servers": "Installs and runs real model servers",
  "test/simulation/run.ts": "Runs thousands of seeds. The simulation's own test runs a few",
  "colloquy backup": "Needs a stopped server. test/server/cli makes the round trip",
  reverse_proxy: "Caddy's configuration. test/server/team/proxy.test.ts covers running behind a proxy",
  "examples/inventory/main.ts": "Serves until stopped. test/browser/items drives it",
  "<ColloquyProvider": "Needs a browser. test/browser/items runs the example app",
  "useItemDiscussion(": "Needs a browser",
  "useConversation();": "Needs a browser",
  "defineWebFeature(": "A part of the web app's source",
};

const isSkipped = ({ code }) => Object.keys(skipReasons).some((fragment) => code.includes(fragment));
const getExamples = ({ blocks }) => blocks.filter((block) => isRunnable(block) && !isSkipped(block));

const model = await createModelScript([{ text: "An answer.", repeat: true }]);
const server = await startTestServer({ MODEL_BASE_URL: model.baseUrl, MODEL_NAME: "scripted" });
afterAll(() => server.stop());

async function startSecondServer() {
  const otherServer = await startTestServer();
  onTestFinished(otherServer.stop);
  return otherServer;
}

/** Creates the state that the docs assume: a Workspace with sample data, a model, a panel and an Agent. */
async function createExampleContext() {
  const member = await createRemoteTeam(server, { sampleData: true });
  const { workspaceId, token } = member;
  const { url } = server;
  const { id: project_id } = await member.requestOk("GET W/projects/ASG");
  const commonFields = { project_id, name: "ask" };
  const panel = await member.requestOk("POST /api/v1/discussions", {
    ...commonFields,
    ai_provider_id: "aip_default",
    participants: [{}],
  });
  const tool = await member.requestOk("POST /api/v1/tools", {
    ...commonFields,
    name: "consult",
    type: "discussion",
    discussion_id: panel.id,
  });
  const agent = await member.requestOk("POST /api/v1/agents", { ...commonFields, ai_provider_id: "aip_default" });
  const reminder = { title: "Call", due_at: "2030-01-01T00:00:00Z", timezone: "UTC" };
  const client = createClient({ baseUrl: url, workspaceId, token });
  const file = new File(["The fee is 40."], "terms.txt");
  return {
    member,
    url,
    directory: createTempDirectory(),
    placeholders: {
      "proj_…": project_id,
      "aip_…": "aip_default",
      "disc_…": panel.id,
      "tool_…": tool.id,
      "agent_…": agent.id,
    },
    variables: {
      COLLOQUY_URL: url,
      COLLOQUY_TOKEN: token,
      SOAT_BASE_URL: url,
      SOAT_TOKEN: token,
      URL: url,
      TOKEN: token,
      WORKSPACE: workspaceId,
      W: `${url}/api/v1/workspaces/${workspaceId}`,
      PROJECT_ID: project_id,
      DISCUSSION_ID: panel.id,
      REMINDER_ID: (await member.requestOk("POST W/discuss/reminders", reminder)).id,
    },
    scope: {
      ...{ origin: url, workspaceId, token, client, conversation: new Conversation(client), discussion_id: panel.id },
      ...{ uploadFile, file, signal: undefined, onProgress: undefined },
    },
  };
}

/** Additional setup for each page. A function may return a callback that runs assertions after the page's examples. */
const setUpByPage = {
  async "docs/accounts.md"(context) {
    const { url, setupToken } = await startSecondServer();
    Object.assign(context, { url, placeholders: { "…": setupToken } });
  },

  async "docs/import-export.md"({ member, directory, variables }) {
    writeFileSync(join(directory, "jira.csv"), "Issue key,Summary\nPROJ-1,Fix login\n");
    const ref = { type: "tasks.task", id: "ASG-1" };
    await createChatClient(member).postMessage(ref, "Moving house");
    const otherServer = await startSecondServer();
    const importingMember = await createRemoteTeam(otherServer);
    Object.assign(variables, {
      NEW_URL: otherServer.url,
      NEW_WORKSPACE: importingMember.workspaceId,
      NEW_TOKEN: importingMember.token,
    });
    return async () => {
      for (const route of ["GET W/tasks", "GET W/documents", "GET W/tasks/ASG-2/comments"]) {
        const listIds = async (workspaceMember) => (await workspaceMember.requestOk(route)).items.map(({ id }) => id);
        expect(await listIds(importingMember), route).toEqual(await listIds(member));
      }
      expect((await importingMember.requestOk("GET /api/v1/discussions")).data).toMatchObject([{ name: "ask" }]);
      expect(await createChatClient(importingMember).listPreviews(ref)).toEqual(["Moving house"]);
    };
  },

  async "docs/item-providers.md"({ member, url, scope }) {
    const fakeInventory = await startFakeInventory();
    onTestFinished(fakeInventory.stop);
    const { manifestUrl, calls: listCalls } = await createInventoryFixture(member, {
      fakeUrl: fakeInventory.url,
      issuer: url,
    });
    await createChatClient(member).list({ ref: { type: "inventory.item", id: "drill" } });
    const token = (await listCalls())[0].headers.authorization.replace("Bearer ", "");
    Object.assign(scope, { createRemoteJWKSet, jwtVerify, colloquyUrl: url, manifestUrl, token });
  },

  async "docs/webhooks.md"({ member, scope }) {
    const { url, receivedRequests, stop } = await startWebhookReceiver();
    onTestFinished(stop);
    const { id } = await member.requestOk("POST W/webhooks", { url });
    await member.requestOk("PATCH W/tasks/ASG-1", { status: "Done" });
    await expect.poll(() => receivedRequests).not.toEqual([]);
    const { secret } = await member.requestOk(`GET W/webhooks/${id}/secret`);
    Object.assign(scope, { secret, rawBody: receivedRequests[0].body, request: receivedRequests[0] });
  },
};

test.for(docPages.filter((page) => getExamples(page).length > 0))("the examples in $name run", async (page) => {
  const context = await createExampleContext();
  const verifyResult = await setUpByPage[page.name]?.(context);
  for (const example of getExamples(page)) await runExample(example, context);
  await verifyResult?.();
});

test("every code block is runnable, skipped or data, and every skip reason matches a block", () => {
  const blocks = docPages.flatMap((page) => page.blocks);
  const nonRunnableBlocks = blocks.filter((block) => !isRunnable(block) && !isSkipped(block));
  expect(nonRunnableBlocks.filter(({ language }) => !["json", "mermaid", "text"].includes(language))).toEqual([]);
  for (const { language, code } of nonRunnableBlocks)
    if (language === "json") expect(() => JSON.parse(code), code).not.toThrow();
  expect(Object.keys(skipReasons).filter((fragment) => !blocks.some(({ code }) => code.includes(fragment)))).toEqual(
    [],
  );
});
