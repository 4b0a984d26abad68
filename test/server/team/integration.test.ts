import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { getOperationRoutes, splitRoute } from "../../../shared/api/core/define-operation.ts";
import { operationEntries } from "../../../shared/api/operations.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createChatClient } from "../../support/items.ts";
import { createPanelFixture } from "../../support/panels.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";
import { startWebhookReceiver } from "../../support/webhook-receiver.ts";

let server = null;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server?.stop());

describe("webhooks", () => {
  async function setUpWebhook(responseStatuses = [], events = undefined) {
    const owner = await createRemoteTeam(server);
    const receiver = await startWebhookReceiver(responseStatuses);
    onTestFinished(receiver.stop);
    const { id } = await owner.requestOk("POST W/webhooks", { url: receiver.url, events });
    const path = `W/webhooks/${id}`;
    const project = await owner.requestOk("POST W/projects", { name: "Secret plans", key: "SEC" });
    return {
      owner,
      path,
      project,
      receivedRequests: receiver.receivedRequests,
      createTask: (key = undefined) =>
        owner.requestOk("POST W/tasks", { project_id: project.id, title: "Secret title" }, { key }),
      listDeliveries: async (args = {}) => (await owner.requestOk(`GET ${path}/deliveries`, args)).items,
      createVerifier: async () => new Webhook((await owner.requestOk(`GET ${path}/secret`)).secret),
    };
  }

  test("the standardwebhooks library verifies a delivery, which carries ids and no text", async () => {
    const { owner, path, project, receivedRequests, createTask, listDeliveries, createVerifier } = await setUpWebhook();
    const task = await createTask("the-same-request");
    await createTask("the-same-request");
    await expect.poll(listDeliveries).toMatchObject([{ state: "delivered", attempts: 1, last_result: "HTTP 204" }]);

    const [{ body, headers }] = receivedRequests;
    const originalVerifier = await createVerifier();
    expect(originalVerifier.verify(body, headers)).toMatchObject({
      type: "task.created",
      data: { workspace_id: owner.workspaceId, task_id: task.id, project_id: project.id },
    });
    expect(body).not.toMatch(/Secret|SEC/);
    expect(() => originalVerifier.verify(body.replace("created", "trashed"), headers)).toThrow();

    await owner.requestOk(`PATCH ${path}`, { rotate_secret: true });
    await owner.requestOk(`POST ${path}/ping`);
    await expect.poll(() => receivedRequests.length).toBe(2);
    expect(() => originalVerifier.verify(receivedRequests[1].body, receivedRequests[1].headers)).toThrow();
    expect((await createVerifier()).verify(receivedRequests[1].body, receivedRequests[1].headers).type).toBe("ping");
  });

  test("only subscribed events are sent, including item posts and due reminders", async () => {
    const { owner, receivedRequests, createTask } = await setUpWebhook([], ["item_message.posted", "reminder.due"]);
    const task = await createTask();
    await createChatClient(owner).postMessage({ type: "tasks.task", id: task.id }, "Secret words");
    const due_at = new Date(Date.now() + 1500).toISOString();
    await owner.requestOk("POST W/discuss/reminders", { title: "Secret errand", due_at, timezone: "UTC" });
    await expect
      .poll(() => receivedRequests.map(({ payload }) => payload.type).sort())
      .toEqual(["item_message.posted", "reminder.due"]);
    expect(JSON.stringify(receivedRequests)).not.toContain("Secret");
  });

  test("a finished panel run is sent without its topic or outcome", async () => {
    const { owner, receivedRequests } = await setUpWebhook([], ["discussion_run.finished"]);
    const { startPanelRun: startRun } = await createPanelFixture(owner, [{ text: "Secret opinion", repeat: true }]);
    const { id } = await startRun({ topic: "Secret topic" });
    await expect
      .poll(() => receivedRequests)
      .toMatchObject([{ payload: { data: { run_id: id, status: "completed" } } }]);
    expect(receivedRequests[0].body).not.toContain("Secret");
  });

  test("a failed delivery is retried with the same id after a restart, without an incoming request", async () => {
    const { receivedRequests, createTask, listDeliveries, createVerifier } = await setUpWebhook([500]);
    await createTask();
    await expect.poll(listDeliveries).toMatchObject([{ state: "pending", attempts: 1, last_result: "HTTP 500" }]);
    await server.restart();
    await expect.poll(() => receivedRequests.length).toBe(2);
    expect(receivedRequests[1].headers["webhook-id"]).toBe(receivedRequests[0].headers["webhook-id"]);
    expect((await createVerifier()).verify(receivedRequests[1].body, receivedRequests[1].headers).type).toBe(
      "task.created",
    );
    await expect.poll(listDeliveries).toMatchObject([{ state: "delivered", attempts: 2, next_attempt_at: null }]);
  });

  test("a redirect is not followed, 410 pauses the webhook, and an admin can resend", async () => {
    const { owner, path, receivedRequests, createTask, listDeliveries } = await setUpWebhook([307, 410]);
    await createTask();
    await expect.poll(listDeliveries).toMatchObject([{ state: "pending", last_result: "Redirected" }]);
    const resendRoute = `POST ${path}/deliveries/${(await listDeliveries())[0].id}/resend`;
    await owner.requestOk(resendRoute);
    await expect.poll(listDeliveries).toMatchObject([{ state: "failed", last_result: "HTTP 410" }]);

    await createTask();
    expect((await owner.request(resendRoute)).status).toBe(409);
    await owner.requestOk(`PATCH ${path}`, { enabled: true });
    await owner.requestOk(resendRoute);
    await expect.poll(listDeliveries).toMatchObject([{ state: "delivered", attempts: 3 }]);
    expect(receivedRequests.map((request) => request.path)).toEqual(["/hook", "/hook", "/hook"]);
  });

  test("every event of a burst is delivered once, and one failure does not block the others", async () => {
    const { owner, path, receivedRequests, createTask } = await setUpWebhook([503]);
    const tasks = await Promise.all(Array.from({ length: 30 }, () => createTask()));
    await expect.poll(() => receivedRequests.length).toBeGreaterThanOrEqual(30);
    const firstAttempts = receivedRequests.slice(0, 30).map(({ payload }) => payload.data.task_id);
    expect(firstAttempts.sort()).toEqual(tasks.map(({ id }) => id).sort());
    const page = await owner.requestOk(`GET ${path}/deliveries`, { limit: 20 });
    expect((await owner.requestOk(`GET ${path}/deliveries`, { cursor: page.next_cursor })).items).toHaveLength(10);
  });

  test("only admins manage webhooks, and only the operator may use a private URL", async () => {
    const { owner, path } = await setUpWebhook();
    const [admin, member] = [await owner.invite("admin"), await owner.invite("member")];
    const loopbackWebhook = { url: `${server.url}/health` };
    expect((await member.request(`GET ${path}/secret`)).status).toBe(403);
    expect((await admin.request("POST W/webhooks", loopbackWebhook)).status).toBe(403);
    expect((await admin.request(`PATCH ${path}`, loopbackWebhook)).status).toBe(403);
    await admin.requestOk(`DELETE ${path}`);
    expect((await owner.requestOk("GET W/webhooks")).items).toEqual([]);
  });
});

describe("the OpenAPI document", () => {
  const fetchOpenApiDocument = async () => (await fetch(`${server.url}/api/openapi.json`)).json();

  test("is valid OpenAPI 3.1 with every reference resolved, and lists every routed operation", async () => {
    const document = await fetchOpenApiDocument();
    const validator = new Validator();
    expect(await validator.validate(document)).toEqual({ valid: true });
    expect(validator.version).toBe("3.1");
    expect(() => validator.resolveRefs()).not.toThrow();
    const documentedMethods = Object.values(document.paths).flatMap((methods) => Object.keys(methods));
    expect(documentedMethods).toHaveLength(
      operationEntries.filter(([, operation]) => getOperationRoutes(operation).length > 0).length,
    );
  });

  test("matches real requests, responses and errors", async () => {
    const document = await fetchOpenApiDocument();
    const ajv = new Ajv({ strict: false, validateFormats: false });
    const getSchemaErrors = ({ content }, value) => {
      const validate = ajv.compile({ ...content["application/json"].schema, components: document.components });
      return validate(value) ? [] : validate.errors;
    };
    const owner = await createRemoteTeam(server, { sampleData: true });
    await sendAndWaitForResponse(owner, "Move ASG-1 to Done");

    const prefix = splitRoute("GET W").path;
    const statuses = new Set();
    for (const [path, { get: getOperation }] of Object.entries(document.paths)) {
      if (!getOperation?.responses[200]?.content["application/json"]) continue;
      const target = path
        .replace(prefix, "W")
        .replace("{task}", "ASG-1")
        .replace("{project}", "ASG")
        .replace(/\{\w+\}/g, "absent");
      const { status, body } = await owner.session.request(`GET ${target}`);
      statuses.add(status);
      expect(
        getSchemaErrors(getOperation.responses[status] ?? getOperation.responses.default, body),
        `GET ${path}`,
      ).toEqual([]);
    }
    expect([...statuses]).toEqual(expect.arrayContaining([200, 400, 404]));

    const { post: postOperation } = document.paths[`${prefix}/tasks`];
    const request = { project_id: "ASG", title: "Described" };
    expect(getSchemaErrors(postOperation.requestBody, request)).toEqual([]);
    expect(getSchemaErrors(postOperation.responses[201], await owner.requestOk("POST W/tasks", request))).toEqual([]);
    expect(getSchemaErrors(postOperation.requestBody, { ...request, colour: "red" })).not.toEqual([]);
    expect(getSchemaErrors(postOperation.responses[201], { id: 1 })).not.toEqual([]);
  });
});
