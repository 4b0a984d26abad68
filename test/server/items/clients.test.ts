import { afterAll, expect, it, onTestFinished } from "vitest";
import { createClient, ItemThread, itemsOf } from "../../../shared/client/index.ts";

import { startFakeInventory } from "../../fakes/inventory.ts";
import { createChatClient, createInventoryFixture } from "../../support/items.ts";
import { connectMcp, withBearerToken } from "../../support/mcp.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

const [server, fakeInventory] = await Promise.all([startTestServer(), startFakeInventory()]);
afterAll(() => Promise.all([server.stop(), fakeInventory.stop()]));

const ref = { type: "inventory.item", id: "drill" };

async function setUpInventory(options = {}) {
  const owner = await createRemoteTeam(server);
  const app = await createInventoryFixture(owner, { fakeUrl: fakeInventory.url, issuer: server.url });
  const client = createClient({ baseUrl: server.url, workspaceId: owner.workspaceId, token: owner.token, ...options });
  return { owner, app, client, items: itemsOf(client), chat: createChatClient(owner) };
}

it("runs the five operations through the typed client, and retries a lost Action with the same idempotency key", async () => {
  let requestCount = 0;
  async function fetchLosingFirstResponse(url, init) {
    const response = await fetch(url, init);
    if (requestCount++ === 0) throw new TypeError("The connection dropped");
    return response;
  }
  const { items } = await setUpInventory({ fetch: fetchLosingFirstResponse });
  const { id } = (await items.post({ ref, body: "One" })).data.ref;
  expect((await items.list({ ref })).data).toMatchObject([{ preview: "One" }]);
  expect((await items.review("chat.message.delete", { id, revision: 0 })).content.body).toBe("One");
  await items.edit({ id, revision: 0, body: "Two" });
  expect((await items.read({ id })).data.body).toBe("Two");
  await expect(items.delete({ id, revision: 0 })).rejects.toMatchObject({ status: 409, code: "MESSAGE_CHANGED" });
  expect((await items.delete({ id, revision: 1 })).data.body).toBeNull();
});

it("sets via to mcp on MCP posts and edits, and a direct edit preserves it", async () => {
  const { owner, chat } = await setUpInventory();
  const mcp = await connectMcp(server, withBearerToken(owner.token));
  const postResult = await mcp.requestOk("chat__action__discussion.post", {
    ref,
    body: "From MCP",
    idempotencyKey: "post",
  });
  expect((await chat.edit({ id: postResult.data.ref.id, revision: 0, body: "By hand" })).body.data.via).toBe("mcp");

  const id = await chat.postMessage(ref, "By hand");
  const editResult = await mcp.requestOk("chat__action__message.edit", {
    id,
    revision: 0,
    body: "By MCP",
    idempotencyKey: "edit",
  });
  expect(editResult.data.via).toBe("mcp");
  const directPostId = await chat.postMessage(ref, "Deleted through MCP");
  const deleteResult = await mcp.requestOk("chat__action__message.delete", {
    id: directPostId,
    revision: 0,
    idempotencyKey: "delete",
  });
  expect(deleteResult.data.via).toBeNull();
});

it("reports an app that has gone down as unavailable", async () => {
  const [owner, separateInventory] = [await createRemoteTeam(server), await startFakeInventory()];
  await createInventoryFixture(owner, { fakeUrl: separateInventory.url, issuer: server.url });
  const id = await createChatClient(owner).postMessage(ref, "While it was up");
  separateInventory.stop();
  expect(await createChatClient(owner).read(id)).toMatchObject({ status: 503, body: { code: "PROVIDER_UNAVAILABLE" } });
});

it("reads any ref over MCP through its type's reader", async () => {
  const { owner, chat } = await setUpInventory();
  const mcp = await connectMcp(server, withBearerToken(owner.token));
  const readResource = async (ref) => (await mcp.requestOk("cloud__resource__read", ref)).data;
  expect(await readResource(ref)).toMatchObject({ view: { title: "Cordless drill" }, quantity: 3 });
  expect(await readResource({ type: "docs.project", id: "workspace" })).toEqual({
    view: { title: "Acme", permission: "write" },
  });
  expect(await readResource({ type: "chat.message", id: await chat.postMessage(ref, "Hi") })).toMatchObject({
    body: "Hi",
  });
  expect((await mcp.call("cloud__resource__read", { type: "inventory.nothing", id: "1" })).isError).toBe(true);
});

it("catches up on more changes than fit a page, and loads earlier messages with no gap", async () => {
  const { owner, client, chat } = await setUpInventory();
  const oldestId = await chat.postMessage(ref, "0");
  const [existingThread, newThread] = [new ItemThread(client, ref), new ItemThread(client, ref)];
  const getMessageNumbers = (thread) => thread.state.messages.map((message) => Number(message.body));
  await existingThread.refresh();
  // The rate limit is ten writes per author in ten seconds.
  for (let count = 0; count < 60;) {
    const author = createChatClient(await owner.invite());
    do await author.postMessage(ref, `${++count}`);
    while (count % 10 > 0);
  }
  const allNumbers = Array.from({ length: 61 }, (_, index) => index);
  await Promise.all([existingThread.refresh(), newThread.refresh()]);
  expect(getMessageNumbers(existingThread)).toEqual(allNumbers);

  await chat.react(oldestId, "👍");
  await newThread.refresh();
  expect(getMessageNumbers(newThread)).toEqual(allNumbers.slice(-50));
  await newThread.loadEarlier();
  expect([getMessageNumbers(newThread), newThread.state.hasEarlier]).toEqual([allNumbers, false]);
  expect(newThread.state.messages[0].reactions).toHaveLength(1);
});

it("keeps a live thread in sync across a restart, and follows its item to another container", async () => {
  const { app, client, chat } = await setUpInventory();
  const firstId = await chat.postMessage(ref, "One");
  const thread = new ItemThread(client, ref);
  onTestFinished(thread.subscribe(() => {}));
  const getBodies = () => thread.state.messages.map((message) => message.body);
  await expect.poll(() => thread.state.connection).toBe("open");

  await server.restart();
  await chat.postMessage(ref, "Two");
  await chat.edit({ id: firstId, revision: 0, body: "One, edited" });
  await expect.poll(getBodies).toEqual(["One, edited", "Two"]);

  const vanCollection = { id: "van", title: "Van", access: { "*": "write" } };
  await app.sendControlCommand({ put: { collections: vanCollection, items: { id: "drill", collectionId: "van" } } });
  await thread.refresh();
  expect(getBodies()).toEqual([]);
  await chat.postMessage(ref, "In the van");
  await expect.poll(getBodies).toEqual(["In the van"]);
});
