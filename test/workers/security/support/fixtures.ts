import { env } from "cloudflare:workers";
import { expect, vi } from "vitest";
import { findPart, sendAndWaitForResponse, submitDecisionAndWait } from "../../../support/discuss.ts";
import { buildPdf } from "../../../support/documents.ts";
import { createChatClient, createInventoryFixture } from "../../../support/items.ts";
import { createModelScript } from "../../../support/model.ts";
import { putUploadContent, reserveUpload, uploadTestFile } from "../../../support/uploads.ts";
import { postWithKey } from "../../../support/work.ts";

/**
 * Marker strings, by who may read them: only the owner (`holder`), the private Project's members (`project`), or nobody
 * (`key`, `reasoning`).
 */
export const markers = { holder: "zqholderqz", project: "zqprojectqz", key: "zqkeyqz", reasoning: "zqreasoningqz" };

const [PERSONAL_TEXT, PROJECT_TEXT] = [`Confidential ${markers.holder}`, `Confidential ${markers.project}`];
export const FILE_CONTENT = `Confidential file ${markers.holder}`;
export const TASK_CSV = `Title\n${PROJECT_TEXT}`;
export const REDIRECT_URI = new URL("/callback", env.FAKE_INVENTORY_URL).href;

let nameCounter = 0;
export const createUniqueName = (prefix) => `${prefix}${++nameCounter}`;

const resolveId = async (resourcePromise) => (await resourcePromise).id;

/**
 * Fixtures that every Workspace member, or every admin, may reference. Each factory receives the owner and the fixture
 * loader.
 */
const sharedFixtures = {
  script: () => createModelScript([{ text: "Noted.", reasoning: markers.reasoning, repeat: true }]),
  membership_id: async (owner) => (await owner.invite()).membershipId,
  invitation: (owner) => postWithKey(owner, "invitations", { email: `${createUniqueName("guest")}@example.test` }),
  invitation_id: (_, getFixture) => resolveId(getFixture("invitation")),
  async service(owner) {
    const membership_id = await resolveId(postWithKey(owner, "service-accounts", { name: "Portal", role: "admin" }));
    return owner.createScopedClient({ scopes: ["assign:admin", "assign:discuss"], membership_id });
  },
  webhook_id: (owner) => resolveId(postWithKey(owner, "webhooks", { url: `${env.FAKE_INVENTORY_URL}/` })),
  delivery_id: async (owner, getFixture) =>
    resolveId(owner.requestOk(`POST W/webhooks/${await getFixture("webhook_id")}/ping`)),
  secret_id: (owner) =>
    resolveId(
      owner.requestOk(
        "POST /api/v1/secrets",
        { name: createUniqueName("Key"), value: markers.key },
        { key: createUniqueName("k") },
      ),
    ),
  provider: async (_, getFixture) => ({
    provider: "custom",
    default_model: "scripted",
    base_url: (await getFixture("script")).baseUrl,
    api_key: markers.key,
  }),
  ai_provider_id: async (owner, getFixture) =>
    resolveId(
      owner.requestOk(
        "POST /api/v1/ai-providers",
        { name: createUniqueName("Model"), ...(await getFixture("provider")) },
        { key: createUniqueName("k") },
      ),
    ),
  async model(owner, getFixture) {
    await owner.requestOk("PUT W/default-model", { ai_provider_id: await getFixture("ai_provider_id") });
    return getFixture("script");
  },
  inventory: (owner) => createInventoryFixture(owner, { register: false, issuer: owner.session.headers.Origin }),
  async app_id(owner, getFixture) {
    await owner.request("DELETE W/apps/inventory");
    await owner.requestOk("POST W/apps", { manifest_url: (await getFixture("inventory")).manifestUrl });
    return "inventory";
  },
  async definition_id(owner) {
    await owner.request("POST W/specialists", { definition_id: "task_revisor" });
    return "task_revisor";
  },
  async consent(owner) {
    const client = { client_name: "Desk", redirect_uris: [REDIRECT_URI], token_endpoint_auth_method: "none" };
    const { client_id } = await owner.anonymous.requestOk("POST /oauth/register", client);
    const challenge = { code_challenge: "c".repeat(43), code_challenge_method: "S256" };
    return String(new URLSearchParams({ response_type: "code", client_id, redirect_uri: REDIRECT_URI, ...challenge }));
  },
};

const defineProjectFixture = (path, buildFields) => async (owner, getFixture) =>
  resolveId(
    owner.requestOk(`POST ${path}`, { project_id: await getFixture("project"), ...(await buildFields(getFixture)) }),
  );

const defineRunFieldFixture = (field) => async (_, getFixture) => (await getFixture("run"))[field];

/** Fixtures inside a private Project. */
const projectFixtures = {
  async project(owner) {
    const projectId = await resolveId(
      owner.requestOk("POST W/projects", {
        name: createUniqueName(PROJECT_TEXT),
        key: createUniqueName("P"),
        visibility: "private",
      }),
    );
    for (const { membershipId } of owner.projectMembers ?? []) {
      await owner.requestOk(`PUT W/projects/${projectId}/members/${membershipId}`, { role: "contributor" });
    }
    return projectId;
  },
  project_id: (_, getFixture) => getFixture("project"),
  status_id: async (owner, getFixture) =>
    resolveId(
      owner.requestOk("POST W/statuses", {
        project: await getFixture("project"),
        label: createUniqueName(PROJECT_TEXT),
        category: "todo",
      }),
    ),
  task: defineProjectFixture("W/tasks", () => ({
    title: PROJECT_TEXT,
    description: PROJECT_TEXT,
    labels: [PROJECT_TEXT],
  })),
  target: defineProjectFixture("W/tasks", () => ({ title: PROJECT_TEXT })),
  ref: async (_, getFixture) => ({ type: "tasks.task", id: await getFixture("task") }),
  relation_id: async (owner, getFixture) =>
    resolveId(
      owner.requestOk(`POST W/tasks/${await getFixture("task")}/relations`, {
        type: "blocks",
        target: await getFixture("target"),
      }),
    ),
  comment_id: async (owner, getFixture) =>
    resolveId(owner.requestOk(`POST W/tasks/${await getFixture("task")}/comments`, { body: PROJECT_TEXT })),
  operation_id: async (owner, getFixture) =>
    (await owner.requestOk(`PATCH W/tasks/${await getFixture("task")}`, { status: "Done" })).receipt.operation_id,
  document_id: defineProjectFixture("W/documents", () => ({ title: PROJECT_TEXT, content: PROJECT_TEXT })),
  post: async (owner, getFixture) => createChatClient(owner).postMessage(await getFixture("ref"), PROJECT_TEXT),
  import_id: async (owner, getFixture) =>
    (await owner.requestOk(`POST W/tasks/import?project_id=${await getFixture("project")}`, TASK_CSV)).import_id,
  actor_id: defineProjectFixture("/api/v1/actors", () => ({ name: PROJECT_TEXT })),
  agent_id: defineProjectFixture("/api/v1/agents", async (getFixture) => ({
    name: PROJECT_TEXT,
    ai_provider_id: await getFixture("ai_provider_id"),
  })),
  discussion_id: defineProjectFixture("/api/v1/discussions", async (getFixture) => ({
    name: PROJECT_TEXT,
    ai_provider_id: await getFixture("ai_provider_id"),
    participants: [{ name: "Ann" }],
  })),
  tool_id: defineProjectFixture("/api/v1/tools", async (getFixture) => ({
    name: createUniqueName("ask"),
    description: PROJECT_TEXT,
    type: "discussion",
    discussion_id: await getFixture("discussion_id"),
  })),
  run: async (owner, getFixture) =>
    owner.requestOk(`POST /api/v1/discussions/${await getFixture("discussion_id")}/runs`, { topic: PROJECT_TEXT }),
  run_id: defineRunFieldFixture("id"),
  conversation_id: defineRunFieldFixture("conversation_id"),
  trace_id: defineRunFieldFixture("trace_id"),
  generation_id: async (owner, getFixture) =>
    resolveId(
      owner.requestOk(`POST /api/v1/agents/${await getFixture("agent_id")}/generate`, {
        messages: [{ role: "user", content: PROJECT_TEXT }],
      }),
    ),
};

/** Sets a default model whose next reply calls the tool `name` with `args`. */
async function scriptToolCall(owner, getFixture, name, args) {
  const script = await createModelScript([{ calls: [{ name, arguments: args }] }, { text: "Done.", repeat: true }]);
  const ai_provider_id = await resolveId(
    owner.requestOk("POST /api/v1/ai-providers", {
      ...(await getFixture("provider")),
      name: createUniqueName("Model"),
      base_url: script.baseUrl,
    }),
  );
  await owner.requestOk("PUT W/default-model", { ai_provider_id });
}

/** Fixtures that only their owner may reference. */
const personalFixtures = {
  token_id: async (owner) => (await owner.createScopedClient({ name: PERSONAL_TEXT, scopes: ["assign:read"] })).tokenId,
  async external_id(_, getFixture) {
    const external_id = createUniqueName("customer");
    await (await getFixture("service")).requestOk(`PUT /api/v1/service/members/${external_id}`, { name: "Customer" });
    return external_id;
  },
  async connected_app_id(owner, getFixture) {
    await owner.session.requestOk("POST W/connected-apps", { query: await getFixture("consent"), access: "read" });
    return (await owner.requestOk("GET W/connected-apps")).items[0].id;
  },
  privateDocument: (owner) =>
    resolveId(owner.requestOk("POST W/documents", { title: PERSONAL_TEXT, content: PERSONAL_TEXT, private: true })),
  changeSet: async (owner, getFixture) =>
    postWithKey(owner, "change-sets", {
      operations: [
        { tool: "task_update", task_id: await getFixture("task"), title: `${PROJECT_TEXT}!` },
        { tool: "task_update", task_id: await getFixture("target"), priority: "high" },
      ],
    }),
  patch: async (owner, getFixture) =>
    postWithKey(owner, "document-patches", { document_id: await getFixture("document_id"), content: PERSONAL_TEXT }),
  async resultSet(owner, getFixture) {
    await getFixture("task");
    return postWithKey(owner, "task-result-sets", { query: { project_ids: [await getFixture("project")] } });
  },
  async selectionTerms(_, getFixture) {
    const { id, version } = await getFixture("resultSet");
    return { result_set_id: id, result_set_version: version, task_ids: [await getFixture("task")] };
  },
  selection: async (owner, getFixture) => postWithKey(owner, "task-selections", await getFixture("selectionTerms")),
  view: (owner) => postWithKey(owner, "task-saved-views", { name: createUniqueName(PERSONAL_TEXT), query: {} }),
  evidence: async (owner, getFixture) =>
    postWithKey(owner, "evidence-collections/gather", {
      query: "Confidential",
      sources: [{ entity_type: "task", entity_id: await getFixture("task") }],
    }),
  async entry_id(owner) {
    const { id: project_id } = await owner.requestOk("POST W/projects", {
      name: createUniqueName("Open"),
      key: createUniqueName("P"),
    });
    await (await owner.invite()).requestOk("POST W/tasks", {
      project_id,
      title: "Yours",
      assignee: owner.membershipId,
    });
    return (await owner.requestOk("GET W/inbox")).items[0].id;
  },
  async message_id(owner, getFixture) {
    await getFixture("model");
    await sendAndWaitForResponse(owner, `/remember ${PERSONAL_TEXT}`);
    return resolveId(
      sendAndWaitForResponse(owner, PERSONAL_TEXT, {
        attachment_ids: [await resolveId(uploadTestFile(owner, "sent.txt", FILE_CONTENT))],
      }),
    );
  },
  async approval(owner, getFixture) {
    await scriptToolCall(owner, getFixture, "task_update", { task: await getFixture("task"), priority: "high" });
    return findPart(await sendAndWaitForResponse(owner, PERSONAL_TEXT), "interaction");
  },
  async approval_id(owner, getFixture) {
    await scriptToolCall(owner, getFixture, "chat_discussion_post", {
      ref: await getFixture("ref"),
      body: PROJECT_TEXT,
    });
    await submitDecisionAndWait(owner, await sendAndWaitForResponse(owner, PERSONAL_TEXT), "approve", {
      remember: true,
    });
    return (await owner.requestOk("GET W/discuss/remembered-approvals")).items[0].id;
  },
  async specialistRun(owner, getFixture) {
    await getFixture("definition_id");
    const { code } = await owner.requestOk(`GET W/tasks/${await getFixture("task")}`);
    for (const { id } of (await owner.requestOk("GET W/discuss/specialist-runs")).specialist_runs) {
      await owner.requestOk(`POST W/discuss/specialist-runs/${id}/cancel`);
    }
    await scriptToolCall(owner, getFixture, "ask_member", { text: PERSONAL_TEXT });
    const { specialist_run_id } = findPart(
      await sendAndWaitForResponse(owner, `Run the Task Revisor on ${code}`),
      "specialist_run",
    );
    const fetchRun = () => owner.requestOk(`GET W/discuss/specialist-runs/${specialist_run_id}`);
    await expect.poll(fetchRun).toMatchObject({ state: "input_required" });
    return fetchRun();
  },
  specialist_run_id: (_, getFixture) => resolveId(getFixture("specialistRun")),
  device: async () => (await fetch(`${env.PUSH_ORIGINS}/devices`, { method: "POST", body: "{}" })).json(),
  subscription_id: async (owner, getFixture) =>
    resolveId(owner.session.requestOk("POST W/discuss/push-subscriptions", await getFixture("device"))),
  reminder_id: (owner) =>
    resolveId(
      owner.requestOk("POST W/discuss/reminders", {
        title: PERSONAL_TEXT,
        due_at: getNextWeekTimestamp(),
        timezone: "UTC",
      }),
    ),
  async session_id(owner) {
    // An earlier session may still be closing.
    const startVoiceSession = () => owner.session.requestOk("POST W/discuss/voice/sessions", { sdp: "offer" });
    return (await vi.waitFor(startVoiceSession, 20_000)).session_id;
  },
  reserved: async (owner) => (await reserveUpload(owner, `${PERSONAL_TEXT}.txt`, FILE_CONTENT)).body,
  async upload_id(owner, getFixture) {
    await putUploadContent(owner, await getFixture("reserved"), FILE_CONTENT);
    return (await getFixture("reserved")).upload_id;
  },
  scan: (owner) => resolveId(uploadTestFile(owner, "scan.pdf", buildPdf([[PERSONAL_TEXT]]))),
  file_id: (owner) => resolveId(uploadTestFile(owner, `${PERSONAL_TEXT}.txt`, FILE_CONTENT)),
};

export const getNextWeekTimestamp = () => new Date(Date.now() + 7 * 86_400_000).toISOString();

const fixtureFactories = new Map(
  Object.entries({ shared: sharedFixtures, project: projectFixtures, holder: personalFixtures }).flatMap(
    ([audience, group]) => Object.entries(group).map(([name, create]) => [name, { audience, create }]),
  ),
);

export const getFixtureAudience = (name) => fixtureFactories.get(name)?.audience;

/** Returns a function that gets a fixture of `owner` by name, creating it through the API on first use. */
export function createFixtureLoader(owner) {
  const fixtureCache = new Map();
  return function getFixture(name) {
    return fixtureCache.getOrInsertComputed(name, () => fixtureFactories.get(name).create(owner, getFixture));
  };
}
