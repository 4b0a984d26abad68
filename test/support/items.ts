import { inject, onTestFinished, vi } from "vitest";
import { postJson } from "./http.ts";

const CAPABILITIES_ROUTE = "POST /api/capabilities/v1";

/** Wraps the chat capability routes for `client`. Each method resolves to `{status, body, headers}`. */
export function createChatClient(client) {
  const defineAction =
    (id) =>
    (input, key = crypto.randomUUID()) =>
      client.request(`${CAPABILITIES_ROUTE}/actions/chat/${id}`, { input }, { key });
  const buildReactionsPath = (id) => `/api/chat/conversations/${id.slice(0, 4)}/messages/${id}/reactions`;
  const chat = {
    query: (path, input, options = undefined) =>
      client.request(`${CAPABILITIES_ROUTE}/queries/${path}`, { input }, options),
    list: (input) => chat.query("chat/discussion.list", input),
    read: (id) => chat.query("chat/message.read", { id }),
    post: defineAction("discussion.post"),
    edit: defineAction("message.edit"),
    delete: defineAction("message.delete"),
    review: (id, input, options = undefined) =>
      client.request(`${CAPABILITIES_ROUTE}/actions/chat/${id}/review`, { input }, options),
    react: (id, emoji, method = "PUT") =>
      client.request(`${method} ${buildReactionsPath(id)}/${encodeURIComponent(emoji)}`),
    reactions: (id) => client.request(`GET ${buildReactionsPath(id)}`),

    /** Posts a message and returns its id. */
    async postMessage(ref, body, extraFields = {}) {
      const response = await chat.post({ ref, body, ...extraFields });
      if (response.status !== 200)
        throw new Error(`discussion.post returned ${response.status}: ${JSON.stringify(response.body)}`);
      return response.body.data.ref.id;
    },
    listPreviews: async (ref) => (await chat.list({ ref })).body.data.map((message) => message.preview),
  };
  return chat;
}

/** Formats a response as `"200"` on success, or as status and error code, such as `"404 NOT_FOUND"`. */
export const getStatusAndCode = async (responsePromise) => {
  const { status, body } = await responsePromise;
  return status < 300 ? String(status) : `${status} ${body.code ?? body.error.code}`;
};

/**
 * Creates a new instance of the example provider. `owner` must be the operator, because the provider's URL is private.
 */
export async function createInventoryFixture(
  owner,
  { register = true, fakeUrl = undefined, issuer = "http://colloquy.test" } = {},
) {
  const jwks = await owner.anonymous.requestOk("GET /api/capabilities/v1/jwks.json");
  const origin = fakeUrl ?? inject("fakeSettings").FAKE_INVENTORY_URL;
  const { url } = await postJson(`${origin}/instances`, { jwks, issuer, workspaceId: owner.workspaceId });
  const sendControlCommand = (command) => postJson(`${url}/control`, command);
  const manifestUrl = `${url}/manifest`;
  if (register) await owner.requestOk("POST W/apps", { manifest_url: manifestUrl });
  return {
    manifestUrl,
    jwks,
    sendControlCommand,
    /**
     * Each fault is `{path, status?, body?, headers?, padding?}` or `{path, hold: true}`. Call with no arguments to
     * clear them.
     */
    setFaults: (...faults) => sendControlCommand({ faults }),
    /** The Queries received so far. */
    calls: async () => (await sendControlCommand()).calls.filter((call) => call.path !== "/manifest"),
  };
}

let idCounter = 0;

/** Containers and items behind one interface, so that one suite runs against every provider. */
export const providerFixtures = {
  async inventory(owner) {
    const app = await createInventoryFixture(owner);
    return {
      ...app,
      async container(title = "Shelf") {
        const id = `c${++idCounter}`;
        await app.sendControlCommand({
          put: { collections: { id, title, access: { [owner.membershipId]: "admin" } } },
        });
        return { type: "inventory.collection", id };
      },
      async item(container, title = "Widget") {
        const id = `i${++idCounter}`;
        await app.sendControlCommand({
          put: { items: { id, title, collectionId: container.id, location: "", quantity: 1 } },
        });
        return { type: "inventory.item", id };
      },
      grant: (container, membershipId, permission) =>
        app.sendControlCommand({ put: { collections: { id: container.id, access: { [membershipId]: permission } } } }),
      move: (item, container) =>
        app.sendControlCommand({ put: { items: { id: item.id, collectionId: container.id } } }),
    };
  },

  tasks: (owner) => ({
    ...createProjectFixture(owner, "tasks"),
    async item(container, title = "Widget") {
      return {
        type: "tasks.task",
        id: (await owner.requestOk("POST W/tasks", { project_id: container.id, title })).id,
      };
    },
  }),

  docs: (owner) => ({
    ...createProjectFixture(owner, "docs"),
    async item(container, title = "Widget") {
      return {
        type: "docs.document",
        id: (await owner.requestOk("POST W/documents", { project_id: container.id, title })).id,
      };
    },
  }),
};

function createProjectFixture(owner, appId) {
  const roles = { read: "viewer", write: "contributor", admin: "manager" };
  return {
    async container(name = "Shelf") {
      const { id } = await owner.requestOk("POST W/projects", { name, key: `P${++idCounter}`, visibility: "private" });
      return { type: `${appId}.project`, id };
    },
    grant(container, membershipId, permission) {
      const path = `W/projects/${container.id}/members/${membershipId}`;
      return permission
        ? owner.requestOk(`PUT ${path}`, { role: roles[permission] })
        : owner.requestOk(`DELETE ${path}`);
    },
  };
}

let latestTimeMs = 0;

/**
 * Freezes the clock shared by the test, the Worker and its objects. The clock never goes backwards, and timers stay
 * real.
 */
export function freezeClock() {
  const advance = (ms) => {
    latestTimeMs = Math.max(latestTimeMs, Date.now()) + ms;
    vi.setSystemTime(latestTimeMs);
  };
  advance(0);
  onTestFinished(() => vi.useRealTimers());
  return { advance };
}
