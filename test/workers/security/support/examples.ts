import { env } from "cloudflare:workers";
import { createHmac } from "node:crypto";
import { z } from "zod";
import { OPERATOR, PASSWORD } from "../../../support/member.ts";
import { computeSha256 } from "../../../support/uploads.ts";
import { toChangeSetRef } from "../../support/tasks.ts";
import {
  createFixtureLoader,
  createUniqueName,
  FILE_CONTENT,
  getFixtureAudience,
  getNextWeekTimestamp,
  REDIRECT_URI,
  TASK_CSV,
} from "./fixtures.ts";

const COMMIT = { repository: "acme/site", commit: "a".repeat(40) };

/** Returns values for required fields that do not reference a fixture. */
const getDefaultValues = () => ({
  ...COMMIT,
  name: createUniqueName("name"),
  email: `${createUniqueName("new")}@example.test`,
  ...Object.fromEntries(
    ["title", "body", "content", "label", "summary", "topic", "value", "sdp", "path"].map((field) => [field, "Plain"]),
  ),
  q: "Confidential",
  query: "Confidential",
  password: PASSWORD,
  setup_token: env.SETUP_TOKEN,
  timezone: "UTC",
  due_at: getNextWeekTimestamp(),
  scopes: ["assign:read"],
  url: `${env.FAKE_INVENTORY_URL}/`,
  messages: [{ id: createUniqueName("m"), role: "user", content: "Plain" }],
  after: 0,
  revision: 1,
  through_sequence: 1,
  limit_bytes: 2 ** 30,
  emoji: "👍",
  read: true,
});

const withFixtureId = (fixtureName) => async (getFixture) => ({ id: (await getFixture(fixtureName)).id });
const getChangeSetArgs = async (getFixture) => toChangeSetRef(await getFixture("changeSet"));
const withPriorRequest = (route, field) => async (getFixture, owner) =>
  void (await owner.requestOk(route, { [field]: await getFixture(field) }));
const getContainerArgs = async (getFixture) => ({ type: "tasks.project", id: await getFixture("project") });
const getPostedMessageArgs = async (getFixture) => ({ id: await getFixture("post"), revision: 0 });
const getReactionArgs = async (getFixture) => ({
  conversation_id: (await getFixture("post")).slice(0, 4),
  message_id: await getFixture("post"),
});
const getPostActionArgs = async (getFixture) => ({
  app_id: "chat",
  local_id: "discussion.post",
  input: { ref: await getFixture("ref"), body: "Plain" },
});
const getInvitationArgs = async (getFixture) => ({
  invitation_token: (await getFixture("invitation")).invitation_token,
});
const withServiceCaller = async (getFixture) => ({ authorizedCaller: await getFixture("service") });
const withNewMemberCaller = async (_, owner) => ({ authorizedCaller: (await owner.invite()).session });
const addProjectMember = async (getFixture, owner) => {
  const projectMember = { project: await getFixture("project"), membership_id: await getFixture("membership_id") };
  await owner.requestOk("PUT W/projects/{project}/members/{membership_id}", { ...projectMember, role: "viewer" });
};
/** An OAuth client belongs to no Workspace, so a separate loader is used and no audience is recorded. */
const getConsentArgs = async (_, owner) => ({ query: await createFixtureLoader(owner)("consent") });
const getLastPathSegment = (url) => url.split("/").at(-1);

/**
 * Arguments that cannot be derived from field names. An override may also return `authorizedCaller`, a caller other
 * than the owner; `raw`, a non-JSON body; and `expectedErrorStatus`, the status expected after every access check has
 * passed.
 */
const exampleOverrides = {
  "deployment.set_up": () => ({ workspace_name: "Again", expectedErrorStatus: 409 }),
  "session.create": () => ({ email: OPERATOR.email }),
  "session.delete": withNewMemberCaller,
  "account.update": withNewMemberCaller,
  "account.password.change": async (getFixture, owner) => ({
    ...(await withNewMemberCaller(getFixture, owner)),
    current_password: PASSWORD,
    new_password: PASSWORD,
  }),
  "password_reset.create": async (_, owner) => ({ email: (await owner.invite()).email }),
  async "password_reset.complete"(_, owner) {
    const { url } = await owner.session.requestOk("POST /api/v1/password-resets", {
      email: (await owner.invite()).email,
    });
    return { reset_token: url.split("token=")[1] };
  },
  "oidc.start": () => ({ expectedErrorStatus: 404 }),
  "oidc.callback": () => ({ expectedErrorStatus: 404 }),
  "account.oidc.link": () => ({ expectedErrorStatus: 404 }),
  "invitation.preview": getInvitationArgs,
  "invitation.accept": async (getFixture) => ({
    ...(await getInvitationArgs(getFixture)),
    name: "Guest",
    password: PASSWORD,
  }),
  "service.member.upsert": withServiceCaller,
  "service.member.get": withServiceCaller,
  "service.member.remove": withServiceCaller,
  "service.member.token.create": withServiceCaller,
  "service.workspace.create": withServiceCaller,
  "project.member.remove": addProjectMember,
  "project.update": () => ({ description: "Plain" }),
  "status.create": async (getFixture) => ({ project: await getFixture("project") }),
  "task.update": () => ({ title: "Plain" }),
  "task.restore": withPriorRequest("POST W/tasks/{task}/trash", "task"),
  "task.delete": withPriorRequest("POST W/tasks/{task}/trash", "task"),
  "document.update": () => ({ title: "Plain" }),
  "document.restore": withPriorRequest("POST W/documents/{document_id}/trash", "document_id"),
  "document.delete": withPriorRequest("POST W/documents/{document_id}/trash", "document_id"),
  "reference.resolve": async (getFixture) => ({ kind: "task", id: await getFixture("task") }),
  "change_set.create": async (getFixture) => ({
    operations: [{ tool: "task_complete", task_id: await getFixture("task") }],
  }),
  "change_set.get": withFixtureId("changeSet"),
  async "change_set.exclude"(getFixture) {
    const { id, operations } = await getFixture("changeSet");
    return { id, expected_version: 1, excluded_ids: [operations[0].operation_id] };
  },
  "change_set.review": getChangeSetArgs,
  async "change_set.apply"(getFixture, owner) {
    await owner.requestOk("POST W/change-sets/{id}/review", {
      ...(await getChangeSetArgs(getFixture)),
      decision: "approve",
    });
    return getChangeSetArgs(getFixture);
  },
  "document_patch.create": () => ({ content: "Plain" }),
  "document_patch.get": withFixtureId("patch"),
  "task_result_set.create": () => ({ query: {} }),
  "task_result_set.get": withFixtureId("resultSet"),
  "task_result_set.hydrate": withFixtureId("resultSet"),
  "task_selection.create": (getFixture) => getFixture("selectionTerms"),
  "task_selection.get": withFixtureId("selection"),
  "task_selection.hydrate": withFixtureId("selection"),
  "task_saved_view.save": () => ({ query: {} }),
  "task_saved_view.delete": async (getFixture) => ({ id: (await getFixture("view")).id, expected_revision: 1 }),
  "evidence_collection.create": async (getFixture) => ({
    sources: [
      { entity_type: "task", entity_id: await getFixture("task"), revision: 1, field: "title", quote: "Confidential" },
    ],
  }),
  async "evidence_collection.exclude"(getFixture, owner) {
    const { id } = await getFixture("evidence");
    const { items } = await owner.requestOk(`GET W/evidence-collections/${id}/hydrate`);
    return { id, expected_version: 1, excluded_ids: [items[0].reference.id] };
  },
  "evidence_collection.get": withFixtureId("evidence"),
  "evidence_collection.hydrate": withFixtureId("evidence"),
  "evidence_collection.delete": withFixtureId("evidence"),
  async "github_webhook.receive"(_, owner) {
    await owner.requestOk("POST W/github-webhook");
    const { path, secret } = (await owner.requestOk("GET W/github-webhook")).webhook;
    const signature = createHmac("sha256", secret).update("{}").digest("hex");
    const headers = { "X-Hub-Signature-256": `sha256=${signature}`, "X-GitHub-Event": "ping" };
    return { workspace: owner.workspaceId, hook_id: getLastPathSegment(path), raw: "{}", headers };
  },
  "ai_provider.create": (getFixture) => getFixture("provider"),
  "ai_provider.test": (getFixture) => getFixture("provider"),
  "ai_provider.model.list": (getFixture) => getFixture("provider"),
  "agent.create": async (getFixture) => ({ project_id: await getFixture("project") }),
  "mcp.exchange": () => ({
    raw: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
    headers: { Accept: "application/json, text/event-stream" },
  }),
  "oauth.client.register": () => ({ raw: JSON.stringify({ redirect_uris: [REDIRECT_URI] }) }),
  "oauth.token.exchange": () => ({
    raw: "grant_type=refresh_token&refresh_token=none&client_id=none",
    expectedErrorStatus: 401,
  }),
  "oauth.consent.get": getConsentArgs,
  "connected_app.create": getConsentArgs,
  "discuss.post_message": (_, owner) => ({ workspace_id: owner.workspaceId }),
  "discuss.turn.create": () => ({ content: "Plain" }),
  "discuss.message.create": () => ({ content: "Plain" }),
  async "discuss.interaction.decide"(getFixture) {
    const { id, revision } = await getFixture("approval");
    return { interaction_id: id, expected_revision: revision, decision: "reject" };
  },
  "discussion.create": async (getFixture) => ({ project_id: await getFixture("project") }),
  "discussion_run.cancel": () => ({ expectedErrorStatus: 409 }),
  "discussion_run.retry": () => ({ only: "synthesis", expectedErrorStatus: 409 }),
  "actor.create": async (getFixture) => ({ project_id: await getFixture("project") }),
  "tool.create": async (getFixture) => ({
    type: "discussion",
    project_id: await getFixture("project"),
    discussion_id: await getFixture("discussion_id"),
  }),
  "tool.call": () => ({ input: { topic: "Plain" } }),
  "panel_document.get": async (getFixture) => ({ document_id: (await getFixture("run")).outcome_document_id }),
  "chat.message.read": async (getFixture) => ({ id: await getFixture("post") }),
  "chat.message.edit": getPostedMessageArgs,
  "chat.message.delete": getPostedMessageArgs,
  "capability.query": async (getFixture) => ({
    app_id: "chat",
    local_id: "message.read",
    input: { id: await getFixture("post") },
  }),
  "capability.action": getPostActionArgs,
  "capability.review": getPostActionArgs,
  "capability.resource.read": (getFixture) => getFixture("ref"),
  "item.thread.get": (getFixture) => getFixture("ref"),
  "item.thread.changes": (getFixture) => getFixture("ref"),
  "item.socket": (getFixture) => getFixture("ref"),
  "item.container.list": () => ({ app_id: "tasks" }),
  "item.container.get": getContainerArgs,
  "item.thread.list": getContainerArgs,
  "item.reaction.list": getReactionArgs,
  "item.reaction.add": getReactionArgs,
  "item.reaction.remove": getReactionArgs,
  "app.register": async (getFixture) => ({ manifest_url: (await getFixture("inventory")).manifestUrl }),
  "inbox.read_through": () => ({ through: "inb_0" }),
  "discuss.preferences.update": async (_, owner) => ({
    revision: (await owner.requestOk("GET W/discuss/preferences")).revision,
  }),
  "discuss.push_subscription.create": async () =>
    (await fetch(`${env.PUSH_ORIGINS}/devices`, { method: "POST", body: "{}" })).json(),
  "discuss.reminder.update": () => ({ state: "completed" }),
  async "specialist.hire"(_, owner) {
    await owner.request("DELETE W/specialists/daily_standup");
    return { definition_id: "daily_standup" };
  },
  "discuss.file.preview": async (getFixture) => ({ file_id: await getFixture("scan") }),
  "discuss.specialist_run.resume": async (getFixture) => ({
    interruptId: (await getFixture("specialistRun")).interaction.id,
    status: "resolved",
    payload: { answer: "Plain" },
  }),
  "discuss.specialist_run.retry": () => ({ expectedErrorStatus: 409 }),
  "discuss.ag_ui.run": () => ({ threadId: "thread", runId: createUniqueName("run") }),
  "discuss.upload.create": () => ({
    filename: "plain.txt",
    content_length: FILE_CONTENT.length,
    sha256: computeSha256(FILE_CONTENT),
  }),
  async "discuss.upload.put"(getFixture) {
    const { upload_url, required_headers } = await getFixture("reserved");
    return { grant: getLastPathSegment(upload_url), raw: FILE_CONTENT, headers: required_headers };
  },
  "discuss.file.content": async (getFixture, owner) => ({
    grant: getLastPathSegment(
      (await owner.requestOk(`POST W/discuss/files/${await getFixture("file_id")}/download`)).url,
    ),
  }),
  "discuss.history.import": async (_, owner) => ({
    authorizedCaller: await owner.invite(),
    raw: '{"role":"user","content":"Plain","created_at":"2025-01-01T00:00:00Z"}',
  }),
  "task.import.preview": () => ({ raw: TASK_CSV }),
  "task.import": () => ({ raw: TASK_CSV }),
  "workspace.import": () => ({ raw: "Not an archive", expectedErrorStatus: 400 }),
};

export const getInputJsonSchema = (operation) =>
  z.toJSONSchema(operation.input, { io: "input", unrepresentable: "any" });

/**
 * Builds valid input for `operation` from the owner's fixtures, and records the audiences of those fixtures. Throws if
 * a required field has no example.
 */
export async function buildExample(name, operation, owner, loadFixture) {
  const audiences = new Set();
  const getFixture = (fixtureName) => {
    audiences.add(getFixtureAudience(fixtureName));
    return loadFixture(fixtureName);
  };
  const { authorizedCaller, raw, headers, expectedErrorStatus, ...args } =
    (await exampleOverrides[name]?.(getFixture, owner)) ?? {};
  const { required = [], properties } = getInputJsonSchema(operation);
  for (const field of required.filter((field) => !(field in args))) {
    args[field] = getFixtureAudience(field)
      ? await getFixture(field)
      : (getDefaultValues()[field] ?? properties[field].enum?.[0]);
    if (args[field] === undefined)
      throw new Error(
        `Operation "${name}" has no example value for required field "${field}". Add one to fixtures.ts or examples.ts.`,
      );
  }
  const needsSession = operation.auth === "account" || operation.scope === "session";
  return {
    name,
    operation,
    args,
    raw,
    headers,
    expectedErrorStatus,
    audiences,
    authorizedCaller: authorizedCaller ?? (needsSession ? owner.session : owner),
  };
}
