import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { getPrivateContainerRef } from "../../../shared/server/items/built-in.ts";
import { buildItemChatName, getItemChatStubByContainer } from "../../../shared/server/items/ids.ts";
import { DAY, SECOND } from "../../../shared/utilities/time.ts";
import { itemsArchiveSection } from "../../../workers/routes/items/archive.ts";
import {
  createChatClient,
  createInventoryFixture,
  freezeClock,
  getStatusAndCode,
  providerFixtures,
} from "../../support/items.ts";
import { createTeam } from "../../support/team.ts";

const drillRef = { type: "inventory.item", id: "drill" };

async function createFixture() {
  const owner = await createTeam();
  const backend = providerFixtures.tasks(owner);
  const container = await backend.container();
  return {
    owner,
    backend,
    container,
    ref: await backend.item(container),
    chat: createChatClient(owner),
    clock: freezeClock(),
  };
}

describe("the capability routes", () => {
  it("list five operations with closed schemas and policies, alongside the providers, paginated", async () => {
    const { owner } = await createFixture();
    await createInventoryFixture(owner);
    const firstPage = await owner.requestOk("GET /api/capabilities/v1/catalog", { limit: 3 });
    const secondPage = await owner.requestOk("GET /api/capabilities/v1/catalog", { cursor: firstPage.page.nextCursor });
    expect([firstPage, secondPage].map(({ data }) => data.map((app) => app.appId))).toEqual([
      ["chat", "docs", "inventory"],
      ["tasks"],
    ]);
    expect(secondPage.page).toEqual({ hasMore: false });

    const [chat, , inventory] = firstPage.data;
    expect(Object.keys({ ...chat.queries, ...chat.actions })).toEqual([
      "discussion.list",
      "message.read",
      "discussion.post",
      "message.edit",
      "message.delete",
    ]);
    expect(chat.policies).toEqual({
      "discussion.post": { silent: "shared" },
      "message.edit": { ask: "cannot_undo" },
      "message.delete": { ask: "deletes" },
    });
    expect(chat.actions["discussion.post"].input).toMatchObject({
      additionalProperties: false,
      required: ["ref", "body"],
    });
    expect(inventory.resourceTypes[0]).toEqual({
      type: "inventory.item",
      container: "inventory.collection",
      view: true,
      readable: true,
    });
    expect(JSON.stringify(inventory)).not.toContain("127.0.0.1");
  });

  it("reject unknown capabilities, missing or unexpected idempotency keys, extra fields and oversized requests", async () => {
    const { owner, ref, chat } = await createFixture();
    for (const path of ["chat/conversation.read", "chat/discussion.post", "nobody/item.read", "tasks/constructor"]) {
      expect(await getStatusAndCode(chat.query(path, {}))).toBe("404 CAPABILITY_NOT_FOUND");
    }
    expect(await getStatusAndCode(chat.review("message.read", {}))).toBe("404 CAPABILITY_NOT_FOUND");
    for (const action of [chat.post, chat.edit, chat.delete]) {
      expect(await getStatusAndCode(action({}, null))).toBe("400 IDEMPOTENCY_KEY_REQUIRED");
    }
    expect(await getStatusAndCode(chat.query("chat/discussion.list", { ref }, { key: "k" }))).toBe(
      "400 IDEMPOTENCY_KEY_NOT_ALLOWED",
    );
    for (const page of [{ limit: 21 }, { limit: 0 }, { cursor: "01" }]) {
      expect(await getStatusAndCode(chat.list({ ref, ...page }))).toBe("400 VALIDATION_FAILED");
    }
    expect((await chat.post({ ref, body: "Hi", via: "assistant" })).body).toEqual({
      code: "VALIDATION_FAILED",
      message: "via: Unknown field",
      details: { issues: [{ path: "via", message: "Unknown field" }] },
    });
    expect(await getStatusAndCode(chat.post({ ref, body: "x".repeat(256 * 1024) }))).toBe("413 PAYLOAD_TOO_LARGE");
    expect(await getStatusAndCode(createChatClient(owner.anonymous).list({ ref }))).toBe("401 AUTHENTICATION_REQUIRED");
  });
});

describe("built-in items", () => {
  it("share a Task's discussion between its id and its code, separately from its comments", async () => {
    const { owner, ref, chat } = await createFixture();
    const { code } = await owner.requestOk("GET W/tasks/{task}", { task: ref.id });
    await owner.requestOk("POST W/tasks/{task}/comments", { task: code, body: "A comment" });
    expect((await chat.post({ ref: { ...ref, id: code }, body: "A message" })).body.data.item).toEqual(ref);
    expect(await chat.listPreviews(ref)).toEqual(["A message"]);
    expect((await owner.requestOk("GET W/tasks/{task}/comments", { task: code })).items).toMatchObject([
      { body: "A comment" },
    ]);
  });

  it("hide a private Document's discussion until it is published, and erase unpublished discussions with their owner", async () => {
    const { owner, chat } = await createFixture();
    const member = await owner.invite();
    const { id } = await member.requestOk("POST W/documents", { title: "Draft", private: true });
    const draftRef = { type: "docs.document", id };
    const noteId = await createChatClient(member).postMessage(draftRef, "A note to myself");
    expect(await getStatusAndCode(chat.list({ ref: draftRef }))).toBe("404 NOT_FOUND");

    const unpublishedDocument = await member.requestOk("POST W/documents", { title: "Diary", private: true });
    await createChatClient(member).postMessage({ ...draftRef, id: unpublishedDocument.id }, "Never shared");
    await createChatClient(member).post({ ref: draftRef, body: "And a reply", replyTo: noteId });

    await member.requestOk(`PATCH W/documents/${id}`, { private: false });
    await expect.poll(() => chat.listPreviews(draftRef)).toEqual(["And a reply", "A note to myself"]);
    await createChatClient(member).postMessage(draftRef, "For everyone");
    expect(await getStatusAndCode(chat.read(noteId))).toBe("404 NOT_FOUND");
    const exportedRecords = await Array.fromAsync(itemsArchiveSection.exportRecords({ env, caller: owner }));
    expect(exportedRecords.map(({ message }) => message.body)).toEqual([
      "A note to myself",
      "And a reply",
      "For everyone",
    ]);
    expect(exportedRecords[1].message.replyTo).toBe(exportedRecords[0].message.id);

    const listStoredMessages = async () =>
      (
        await getItemChatStubByContainer(
          env,
          owner.workspaceId,
          getPrivateContainerRef(member.membershipId),
        ).exportMessages({ after: 0 })
      ).messages;
    await expect.poll(listStoredMessages).toMatchObject([{ body: null }, { body: "Never shared" }, { body: null }]);
    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    await expect.poll(listStoredMessages).toEqual([]);
  });

  it("are read-only in an archived Project, and erased with a deleted one", async () => {
    const { owner, container, ref, chat } = await createFixture();
    const id = await chat.postMessage(ref, "Soon gone");
    await owner.requestOk(`PATCH W/projects/${container.id}`, { archived: true });
    expect(await getStatusAndCode(chat.post({ ref, body: "x" }))).toBe("403 FORBIDDEN");
    await owner.requestOk(`DELETE W/projects/${container.id}`, { force: true });
    expect(await getStatusAndCode(chat.read(id))).toBe("404 NOT_FOUND");
    await expect
      .poll(() => getItemChatStubByContainer(env, owner.workspaceId, container).exportMessages({ after: 0 }))
      .toMatchObject({ messages: [] });
  });

  it("close a removed member's socket", async () => {
    const { owner, backend, container, ref } = await createFixture();
    const member = await owner.invite();
    await backend.grant(container, member.membershipId, "read");
    const socket = await member.openSocket(`W/items/socket?${new URLSearchParams(ref)}`);
    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    expect((await socket.closed).code).toBe(4401);
  });
});

describe("idempotency claims", () => {
  it("accept one of two concurrent posts with the same key, and are scoped to one member", async () => {
    const { owner, backend, container, ref, chat } = await createFixture();
    const concurrentPosts = ["A", "B"].map((body) => getStatusAndCode(chat.post({ ref, body }, "shared key")));
    expect((await Promise.all(concurrentPosts)).sort()).toEqual(["200", "409 IDEMPOTENCY_CONFLICT"]);
    const member = await owner.invite();
    await backend.grant(container, member.membershipId, "write");
    expect(await getStatusAndCode(createChatClient(member).post({ ref, body: "C" }, "shared key"))).toBe("200");
    expect(await chat.listPreviews(ref)).toHaveLength(2);
  });

  it("report an Action that is in progress, and then replay it without calling the app", async () => {
    const { owner, chat } = await createFixture();
    const app = await createInventoryFixture(owner);
    await app.setFaults({ path: "item.fetch", hold: true });
    const postMessage = () => chat.post({ ref: drillRef, body: "Once" }, "key");
    const pendingPost = postMessage();
    await expect.poll(app.calls).toHaveLength(1);
    expect(await getStatusAndCode(postMessage())).toBe("409 IDEMPOTENCY_IN_PROGRESS");
    await app.setFaults();
    expect((await pendingPost).body).toEqual((await postMessage()).body);
    expect(await app.calls()).toHaveLength(2);
  });

  it("block retries when a write's outcome is unknown, until they expire", async () => {
    const { owner, container, ref, chat, clock } = await createFixture();
    const stub = env.ITEM_CHAT.getByName(buildItemChatName(owner.workspaceId, container));
    const executeSql = (statement) => runInDurableObject(stub, (_, { storage }) => void storage.sql.exec(statement));
    const postMessage = () => getStatusAndCode(chat.post({ ref, body: "Once" }, "key"));
    await executeSql("CREATE TRIGGER fault BEFORE INSERT ON messages BEGIN SELECT RAISE(ABORT, 'fault'); END");
    expect(await postMessage()).toBe("500 INTERNAL_ERROR");
    await executeSql("DROP TRIGGER fault");

    expect(await postMessage()).toBe("409 IDEMPOTENCY_UNCERTAIN");
    expect(await chat.listPreviews(ref)).toEqual([]);
    clock.advance(DAY);
    expect(await postMessage()).toBe("200");
  });
});

describe("rate limits", () => {
  it("allow ten writes of any kind per ten seconds in one container, not counting replays or rejected requests", async () => {
    const { backend, ref, chat, clock } = await createFixture();
    const { id } = (await chat.post({ ref, body: "1" }, "first")).body.data.ref;
    clock.advance(2500);
    await chat.post({ ref, body: "1" }, "first");
    await chat.edit({ id, revision: 9, body: "Refused" });
    await chat.edit({ id, revision: 0, body: "2" });
    await chat.react(id, "👍");
    await chat.delete({ id, revision: 1 });
    for (let index = 5; index <= 10; index++) await chat.postMessage(ref, `${index}`);

    const { status, body, headers } = await chat.post({ ref, body: "11" }, "eleventh");
    expect([status, body.code, body.details, headers.get("Retry-After")]).toEqual([
      429,
      "RATE_LIMITED",
      { retryAfter: 8 },
      "8",
    ]);
    expect(
      await getStatusAndCode(chat.post({ ref: await backend.item(await backend.container()), body: "Elsewhere" })),
    ).toBe("200");
    clock.advance(7500);
    expect(await getStatusAndCode(chat.post({ ref, body: "11" }, "eleventh"))).toBe("200");
  });

  it("allow sixty writes in a minute across containers", async () => {
    const { backend, chat, clock } = await createFixture();
    const refs = [];
    for (let index = 0; index < 7; index++) refs.push(await backend.item(await backend.container()));
    const concurrentPosts = Array.from({ length: 63 }, (_, index) =>
      getStatusAndCode(chat.post({ ref: refs[index % 7], body: "x" })),
    );
    expect(Object.groupBy(await Promise.all(concurrentPosts), String)["429 RATE_LIMITED"]).toHaveLength(3);
    clock.advance(59 * SECOND);
    expect((await chat.post({ ref: refs[0], body: "x" })).body.details).toEqual({ retryAfter: 1 });
    clock.advance(SECOND);
    expect(await getStatusAndCode(chat.post({ ref: refs[0], body: "x" }))).toBe("200");
  });
});

describe("reactions", () => {
  it("are idempotent, listed in order of first use, and deleted with their message", async () => {
    const { owner, ref, chat } = await createFixture();
    const admin = createChatClient(await owner.invite("admin", { name: "Abe Admin" }));
    const id = await chat.postMessage(ref, "Done");
    for (const [client, emoji] of [
      [admin, "🎉"],
      [chat, "👩🏽‍🔬"],
      [chat, "🎉"],
      [chat, "🎉"],
      [chat, "🇭🇺"],
    ]) {
      expect(await getStatusAndCode(client.react(id, emoji))).toBe("204");
    }
    for (const _ of [1, 2]) expect(await getStatusAndCode(chat.react(id, "🇭🇺", "DELETE"))).toBe("204");
    expect((await admin.reactions(id)).body.items).toEqual([
      { emoji: "🎉", count: 2, own: true, people: [owner.name, "Abe Admin"] },
      { emoji: "👩🏽‍🔬", count: 1, own: false, people: [owner.name] },
    ]);
    for (const text of ["a", "👍👍", `👍${"\u0301".repeat(15)}`]) {
      expect(await getStatusAndCode(chat.react(id, text))).toBe("400 VALIDATION_FAILED");
    }
    expect(await getStatusAndCode(chat.delete({ id, revision: 0 }))).toBe("200");
    expect(await getStatusAndCode(chat.react(id, "🎉"))).toBe("404 NOT_FOUND");
    expect((await owner.requestOk("GET W/items/thread", ref)).messages[0].reactions).toEqual([]);
  });

  it("are limited to 20 per person and 50 distinct emoji per message", async () => {
    const { owner, ref, chat, clock } = await createFixture();
    const clients = [
      chat,
      createChatClient(await owner.invite("admin")),
      createChatClient(await owner.invite("admin")),
    ];
    const id = await chat.postMessage(ref, "Popular");
    const getEmoji = (index) => String.fromCodePoint(0x1f600 + index);
    for (let index = 0; index < 50; index++) {
      clock.advance(2 * SECOND);
      expect(await getStatusAndCode(clients[Math.floor(index / 20)].react(id, getEmoji(index)))).toBe("204");
    }
    expect(await getStatusAndCode(clients[0].react(id, getEmoji(30)))).toBe("409 REACTION_PERSON_LIMIT");
    expect(await getStatusAndCode(clients[2].react(id, getEmoji(50)))).toBe("409 REACTION_MESSAGE_LIMIT");
    expect(await getStatusAndCode(clients[2].react(id, getEmoji(0)))).toBe("204");
  });
});
