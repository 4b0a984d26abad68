import { applyMigrations } from "../../../durable-objects/actor/migrate.ts";
import { conversationDefinition } from "../../../durable-objects/conversation/definition.ts";
import { discussionRunDefinition } from "../../../durable-objects/discussion-run/definition.ts";
import { itemChatDefinition } from "../../../durable-objects/item-chat/definition.ts";
import { workspaceDefinition } from "../../../durable-objects/workspace/definition.ts";
import { VIEWER_HEADER } from "../../../shared/api/core/rpc.ts";
import { app } from "../../../workers/app.ts";
import { createSocketRejectionError } from "../../support/member.ts";
import { noop, simulateNetworkCall } from "./faults.ts";
import { SimulatedObject } from "./object.ts";
import { SqliteStore } from "./sqlite.ts";
import { bucket, createFakeD1, createFakeR2, directoryStore } from "./stores.ts";

export const SETUP_TOKEN = "a setup token";

const definitions = {
  WORKSPACE: workspaceDefinition,
  CONVERSATION: conversationDefinition,
  DISCUSSION_RUN: discussionRunDefinition,
  ITEM_CHAT: itemChatDefinition,
};

export const simulatedObjects = new Map<string, SimulatedObject>();

/** Every RPC call sent to an object, including those that failed. */
export const rpcCalls: { name: string; input }[] = [];

/**
 * `initialStores` holds the stores that each history starts with, by object id. `storePool` holds reusable empty
 * stores, by binding.
 */
const initialStores = new Map<string, SqliteStore>();
const storePool = new Map<string, SqliteStore[]>();

function createEmptyStore(binding) {
  const store = new SqliteStore();
  applyMigrations({ sql: store, transactionSync: store.transactionSync }, definitions[binding].migrations);
  store.createSavepoint();
  return store;
}

export function getObject(binding, name) {
  const id = `${binding} ${name}`;
  return simulatedObjects.getOrInsertComputed(id, () => {
    const store = initialStores.get(id) ?? storePool.get(binding)?.pop() ?? createEmptyStore(binding);
    return new SimulatedObject({ binding, name, definition: definitions[binding], store, createEnv });
  });
}

export const listObjects = (binding) => [...simulatedObjects.values()].filter((object) => object.binding === binding);

/** Creates the bindings for `sender`. After a reset its new calls never settle, but calls already sent still arrive. */
function createEnv(sender) {
  const sendCall = (kind, work) => (sender.isAlive ? simulateNetworkCall(kind, work) : new Promise(noop));
  const createNamespace = (binding) => ({
    getByName: (objectName) => ({
      call(name, originalInput) {
        const input = structuredClone(originalInput);
        if (sender.isAlive) rpcCalls.push({ name, input });
        return sendCall("call", () => getObject(binding, objectName).call(name, input));
      },
      fetch: (_, { headers }) =>
        sendCall("call", () =>
          getObject(binding, objectName).connect(JSON.parse(decodeURIComponent(headers[VIEWER_HEADER]))),
        ),
    }),
  });
  return {
    ...Object.fromEntries(Object.keys(definitions).map((binding) => [binding, createNamespace(binding)])),
    DIRECTORY: createFakeD1(sendCall),
    FILES: createFakeR2(sendCall),
    COLLOQUY_SECRET: "a secret for the simulation and nothing else",
    SETUP_TOKEN,
  };
}

const edgeEnv = createEnv({ isAlive: true });
const origin = "http://colloquy.test";

/** A transport for `createTestClient` that calls the real Worker app in this process. */
export const simulatedTransport = {
  origin,
  fetch: async (target, init) =>
    app.fetch(new Request(origin + target, init), edgeEnv, { waitUntil: (work) => work.catch(noop) }),
  async connect(target, headers, attachListeners) {
    const response = await simulatedTransport.fetch(target, { headers: { ...headers, Upgrade: "websocket" } });
    if (!response.webSocket) throw createSocketRejectionError(response.status, await response.text());
    attachListeners(response.webSocket);
    response.webSocket.accept();
    return response.webSocket;
  },
};

/** Saves the current contents of every store as the initial state of each history. */
export function saveInitialState() {
  for (const [id, { store }] of simulatedObjects) initialStores.set(id, store);
  for (const store of [directoryStore, ...initialStores.values()]) store.createSavepoint();
}

export function restoreInitialState() {
  for (const [id, { binding, store }] of simulatedObjects) {
    store.rollBackToSavepoint();
    if (!initialStores.has(id)) storePool.getOrInsert(binding, []).push(store);
  }
  directoryStore.rollBackToSavepoint();
  simulatedObjects.clear();
  bucket.clear();
  rpcCalls.length = 0;
}
