import { beforeAll, describe, expect, it } from "vitest";
import { DAY, MINUTE, SECOND } from "../../../shared/utilities/time.ts";
import { createChatClient, freezeClock, getStatusAndCode, providerFixtures } from "../../support/items.ts";
import { createTeam } from "../../support/team.ts";

describe.each(Object.keys(providerFixtures))("item discussions on %s", (provider) => {
  let owner = null;
  let member = null;
  let backend = null;

  beforeAll(async () => {
    owner = await createTeam();
    member = await owner.invite("member", { name: "Mira Member" });
    backend = await providerFixtures[provider](owner);
  });

  /** Creates an item in a new container, and grants `member` the given `permission` on the container. */
  async function createFixture(permission = "write", title = "Widget") {
    const clock = freezeClock();
    // Advances past the per-minute rate limit window that previous tests used.
    clock.advance(MINUTE);
    const container = await backend.container();
    if (permission) await backend.grant(container, member.membershipId, permission);
    return {
      clock,
      container,
      ref: await backend.item(container, title),
      ownerChat: createChatClient(owner),
      memberChat: createChatClient(member),
    };
  }

  it("lists nothing before the first post, and then the post", async () => {
    const { ref, ownerChat, memberChat } = await createFixture();
    expect((await ownerChat.list({ ref })).body).toEqual({ data: [], page: { hasMore: false } });

    const { body } = await memberChat.post({ ref, body: "  **Hello**\n" });
    const commonFields = {
      ref: { type: "chat.message", id: expect.stringMatching(/^[0-9A-Za-z]{10}$/) },
      item: ref,
      author: { type: "user", id: member.membershipId, name: "Mira Member" },
      createdAt: new Date().toISOString(),
      editedAt: null,
      deletedAt: null,
      revision: 0,
      via: null,
      replyTo: null,
    };
    expect(body.data).toMatchObject({ ...commonFields, body: "  **Hello**\n", refs: [], attachments: [] });
    expect(body.links).toMatchObject([{ rel: "open", href: expect.stringContaining(`message=${body.data.ref.id}`) }]);
    expect((await ownerChat.read(body.data.ref.id)).body).toEqual(body);
    expect((await ownerChat.list({ ref })).body.data).toEqual([
      { ...commonFields, preview: "  **Hello**\n", previewTruncated: false },
    ]);
  });

  it("paginates by twenty, newest first, and separates the items of a container", async () => {
    const { clock, container, ref, ownerChat } = await createFixture();
    const siblingRef = await backend.item(container);
    for (let messageNumber = 1; messageNumber <= 23; messageNumber++) {
      clock.advance(3 * SECOND);
      await ownerChat.postMessage(ref, `${messageNumber}`);
      if (messageNumber % 10 === 0) await ownerChat.postMessage(siblingRef, "elsewhere");
    }
    const firstPage = (await ownerChat.list({ ref })).body;
    expect(firstPage.data.map((message) => Number(message.preview))).toEqual(
      Array.from({ length: 20 }, (_, index) => 23 - index),
    );
    await ownerChat.postMessage(ref, "posted between the pages");
    const secondPage = (await ownerChat.list({ ref, cursor: firstPage.page.nextCursor, limit: 3 })).body;
    expect(secondPage.data.map((message) => message.preview)).toEqual(["3", "2", "1"]);
    expect([firstPage.page.hasMore, secondPage.page]).toEqual([true, { hasMore: false }]);
    expect(await ownerChat.listPreviews(siblingRef)).toEqual(["elsewhere", "elsewhere"]);
  });

  it("measures previews and bodies in code points", async () => {
    const { ref, ownerChat } = await createFixture();
    const longestId = await ownerChat.postMessage(ref, "😀".repeat(20_000));
    await ownerChat.postMessage(ref, "😀".repeat(300));
    await ownerChat.postMessage(ref, `a${"😀".repeat(300)}`);
    expect((await ownerChat.list({ ref })).body.data).toMatchObject([
      { preview: `a${"😀".repeat(299)}`, previewTruncated: true },
      { preview: "😀".repeat(300), previewTruncated: false },
      { preview: "😀".repeat(300), previewTruncated: true },
    ]);
    expect((await ownerChat.read(longestId)).body.data.body).toBe("😀".repeat(20_000));
    for (const body of ["😀".repeat(20_001), "a".repeat(20_001), "", " \n\t\u00a0", "a\0b"]) {
      expect(await getStatusAndCode(ownerChat.post({ ref, body }))).toBe("400 VALIDATION_FAILED");
    }
  });

  it("links a reply to a message of the same item, until that message is deleted", async () => {
    const { container, ref, ownerChat, memberChat } = await createFixture();
    const questionId = await ownerChat.postMessage(ref, "Why?");
    const replyId = await memberChat.postMessage(ref, "Because.", { replyTo: questionId });
    expect((await ownerChat.read(replyId)).body.data.replyTo).toBe(questionId);

    const siblingRef = await backend.item(container);
    expect(await getStatusAndCode(ownerChat.post({ ref: siblingRef, body: "x", replyTo: questionId }))).toBe(
      "400 VALIDATION_FAILED",
    );
    expect(await getStatusAndCode(ownerChat.post({ ref, body: "x", replyTo: `${questionId.slice(0, 4)}000000` }))).toBe(
      "404 NOT_FOUND",
    );
    await ownerChat.delete({ id: questionId, revision: 0 });
    expect((await ownerChat.read(replyId)).body.data.replyTo).toBeNull();
    expect(await getStatusAndCode(ownerChat.post({ ref, body: "x", replyTo: questionId }))).toBe("404 NOT_FOUND");
  });

  it("requires the current revision to edit or delete, and leaves a tombstone", async () => {
    const { ref, ownerChat } = await createFixture();
    const id = await ownerChat.postMessage(ref, "Frist");
    const editedMessage = (await ownerChat.edit({ id, revision: 0, body: "First" })).body.data;
    expect(editedMessage).toMatchObject({ body: "First", revision: 1, editedAt: expect.any(String), deletedAt: null });
    expect(await getStatusAndCode(ownerChat.edit({ id, revision: 0, body: "Stale" }))).toBe("409 MESSAGE_CHANGED");
    expect(await getStatusAndCode(ownerChat.delete({ id, revision: 0 }))).toBe("409 MESSAGE_CHANGED");

    const tombstoneFields = { revision: 2, editedAt: editedMessage.editedAt, deletedAt: expect.any(String) };
    expect((await ownerChat.delete({ id, revision: 1 })).body.data).toMatchObject({ ...tombstoneFields, body: null });
    expect((await ownerChat.list({ ref })).body.data).toMatchObject([
      { ...tombstoneFields, preview: "", previewTruncated: false },
    ]);
    expect(await getStatusAndCode(ownerChat.edit({ id, revision: 2, body: "Back" }))).toBe(
      "409 MESSAGE_MUTATION_EXPIRED",
    );
  });

  it("lets only the author change a message, for less than ten minutes after posting", async () => {
    const { clock, ref, ownerChat, memberChat } = await createFixture();
    const id = await memberChat.postMessage(ref, "Mine");
    expect(await getStatusAndCode(ownerChat.edit({ id, revision: 0, body: "An admin's" }))).toBe("403 FORBIDDEN");
    expect(await getStatusAndCode(ownerChat.delete({ id, revision: 0 }))).toBe("403 FORBIDDEN");
    expect(await getStatusAndCode(ownerChat.review("message.delete", { id, revision: 0 }))).toBe("403 FORBIDDEN");

    clock.advance(10 * MINUTE - 1);
    expect(await getStatusAndCode(memberChat.edit({ id, revision: 0, body: "Just in time" }))).toBe("200");
    expect(await getStatusAndCode(memberChat.review("message.delete", { id, revision: 0 }))).toBe(
      "409 MESSAGE_CHANGED",
    );
    clock.advance(1);
    expect(await getStatusAndCode(memberChat.edit({ id, revision: 1, body: "Late" }))).toBe(
      "409 MESSAGE_MUTATION_EXPIRED",
    );
    expect(await getStatusAndCode(memberChat.delete({ id, revision: 1 }))).toBe("409 MESSAGE_MUTATION_EXPIRED");
    expect(await getStatusAndCode(memberChat.review("message.delete", { id, revision: 1 }))).toBe(
      "409 MESSAGE_MUTATION_EXPIRED",
    );
  });

  it("lets a container reader read and react but not write, and reactions do not change the revision", async () => {
    const { container, ref, ownerChat, memberChat } = await createFixture();
    const memberMessageId = await memberChat.postMessage(ref, "While I could");
    await backend.grant(container, member.membershipId, "read");

    expect(await memberChat.listPreviews(ref)).toEqual(["While I could"]);
    expect(await getStatusAndCode(memberChat.post({ ref, body: "x" }))).toBe("403 FORBIDDEN");
    expect(await getStatusAndCode(memberChat.review("discussion.post", { ref, body: "x" }))).toBe("403 FORBIDDEN");
    expect(await getStatusAndCode(memberChat.edit({ id: memberMessageId, revision: 0, body: "x" }))).toBe(
      "403 FORBIDDEN",
    );
    expect(await getStatusAndCode(memberChat.delete({ id: memberMessageId, revision: 0 }))).toBe("403 FORBIDDEN");
    expect(await getStatusAndCode(memberChat.react(memberMessageId, "👍"))).toBe("204");
    expect((await ownerChat.read(memberMessageId)).body.data.revision).toBe(0);
  });

  it("returns the same 404 for denied and missing resources, immediately after access is revoked", async () => {
    const { container, ref, memberChat } = await createFixture();
    const id = await memberChat.postMessage(ref, "Seen");
    await backend.grant(container, member.membershipId, null);

    const deniedResponse = await memberChat.list({ ref });
    expect([deniedResponse.status, deniedResponse.body]).toEqual([
      404,
      (await memberChat.list({ ref: { ...ref, id: "none" } })).body,
    ]);
    expect((await memberChat.read(id)).body).toEqual((await memberChat.read("0000000000")).body);
    for (const deniedRequest of [
      memberChat.read(id),
      memberChat.post({ ref, body: "x" }),
      memberChat.review("discussion.post", { ref, body: "x" }),
      memberChat.edit({ id, revision: 0, body: "x" }),
      memberChat.delete({ id, revision: 0 }),
      memberChat.react(id, "👍"),
      memberChat.reactions(id),
      memberChat.list({ ref: container }),
      createChatClient(await createTeam()).read(id),
    ]) {
      expect(await getStatusAndCode(deniedRequest)).toBe("404 NOT_FOUND");
    }
    await expect(member.openSocket(`W/items/socket?${new URLSearchParams(ref)}`)).rejects.toMatchObject({
      status: 404,
    });
  });

  it("limits users and service accounts to their credential's scopes and Projects", async () => {
    const { container, ref } = await createFixture();
    const serviceAccount = await owner.requestOk("POST W/service-accounts", { name: "Robot" });
    await backend.grant(container, serviceAccount.id, "write");
    const otherProject = await owner.requestOk("POST W/projects", { name: "Elsewhere" });
    for (const [membershipId, type] of [
      [undefined, "user"],
      [serviceAccount.id, "service_account"],
    ]) {
      const createScopedChat = async (tokenOptions) =>
        createChatClient(await owner.createScopedClient({ membership_id: membershipId, ...tokenOptions }));
      const writer = await createScopedChat({ scopes: ["assign:write"] });
      const { data } = (await writer.post({ ref, body: "Hi" })).body;
      expect(data.author.type).toBe(type);

      const reader = await createScopedChat({ scopes: ["assign:read"] });
      expect(await getStatusAndCode(reader.read(data.ref.id))).toBe("200");
      expect(await getStatusAndCode(reader.post({ ref, body: "x" }))).toBe("403 FORBIDDEN");
      expect(await getStatusAndCode(reader.review("discussion.post", { ref, body: "x" }))).toBe("403 FORBIDDEN");
      expect(await getStatusAndCode(reader.react(data.ref.id, "👍"))).toBe("403 FORBIDDEN");
      expect(await getStatusAndCode((await createScopedChat({ scopes: ["assign:discuss"] })).list({ ref }))).toBe(
        "403 FORBIDDEN",
      );

      const projectScopedChat = await createScopedChat({ scopes: ["assign:write"], project_ids: [otherProject.id] });
      expect(await getStatusAndCode(projectScopedChat.list({ ref }))).toBe("404 NOT_FOUND");
      expect(await getStatusAndCode(projectScopedChat.read(data.ref.id))).toBe("404 NOT_FOUND");
    }
  });

  it("reviews an Action with its full text, and changes nothing", async () => {
    const { container, ref, ownerChat } = await createFixture("write", `Two\u202eways ${"x".repeat(220)}`);
    const text = "😀".repeat(20_000);
    const title = `Two ways ${"x".repeat(191)}`;
    const review = (await ownerChat.review("discussion.post", { ref, body: text })).body.data;
    expect(review).toEqual({
      locale: "en",
      sentence: expect.objectContaining({ action: expect.stringContaining("{item}"), confirm: "Post" }),
      slots: { item: { kind: "object", title, ref } },
      content: { kind: "page", title, body: text, format: "plain" },
      reach: "shared",
      scope: `${container.type}:${container.id}`,
    });
    expect(await ownerChat.listPreviews(ref)).toEqual([]);

    const id = await ownerChat.postMessage(ref, text);
    const germanOptions = { headers: { "x-cloud-locale": "de-AT" } };
    const deleteReview = (await ownerChat.review("message.delete", { id, revision: 0 }, germanOptions)).body.data;
    expect(deleteReview).toMatchObject({ locale: "de", content: { body: text, baseRevision: 0 } });
    expect(deleteReview).not.toHaveProperty("scope");
    const editReview = (await ownerChat.review("message.edit", { id, revision: 0, body: "New" })).body.data;
    expect(editReview.content).toMatchObject({ body: "New", baseRevision: 0 });
    expect((await ownerChat.read(id)).body.data).toMatchObject({ revision: 0, body: text });
  });

  it("replays a claim's recorded result, and returns the message's current state after the claim expires", async () => {
    const { clock, container, ref, ownerChat, memberChat } = await createFixture();
    const key = crypto.randomUUID();
    const originalResult = (await memberChat.post({ ref, body: "Once" }, key)).body;
    const { id } = originalResult.data.ref;
    await memberChat.edit({ id, revision: 0, body: "Edited" });
    expect(await getStatusAndCode(memberChat.post({ ref, body: "Other" }, key))).toBe("409 IDEMPOTENCY_CONFLICT");

    await backend.grant(container, member.membershipId, null);
    clock.advance(DAY - 1);
    expect((await memberChat.post({ ref, body: "Once" }, key)).body).toEqual(originalResult);
    clock.advance(1);
    expect(await getStatusAndCode(memberChat.post({ ref, body: "Once" }, key))).toBe("404 NOT_FOUND");

    await backend.grant(container, member.membershipId, "write");
    expect(await getStatusAndCode(memberChat.post({ ref, body: "Edited" }, key))).toBe("409 IDEMPOTENCY_CONFLICT");
    expect(await getStatusAndCode(memberChat.post({ ref, body: "Once", replyTo: id }, key))).toBe(
      "409 IDEMPOTENCY_CONFLICT",
    );
    expect(await getStatusAndCode(memberChat.post({ ref: await backend.item(container), body: "Once" }, key))).toBe(
      "404 NOT_FOUND",
    );
    expect((await memberChat.post({ ref, body: "Once" }, key)).body.data).toMatchObject({
      ref: { id },
      body: "Edited",
    });
    expect(await ownerChat.listPreviews(ref)).toEqual(["Edited"]);
  });

  it("never reposts a deleted message, and replays an edit and a delete after the edit window", async () => {
    const { clock, ref, ownerChat } = await createFixture();
    const key = crypto.randomUUID();
    const { id } = (await ownerChat.post({ ref, body: "Oops" }, key)).body.data.ref;
    await ownerChat.edit({ id, revision: 0, body: "Still oops" }, key);
    await ownerChat.delete({ id, revision: 1 }, key);

    clock.advance(DAY);
    expect(await getStatusAndCode(ownerChat.post({ ref, body: "Oops" }, key))).toBe("409 IDEMPOTENCY_CONFLICT");
    expect(await getStatusAndCode(ownerChat.edit({ id, revision: 0, body: "Another" }, key))).toBe(
      "409 IDEMPOTENCY_CONFLICT",
    );
    const currentState = { body: null, revision: 2 };
    expect((await ownerChat.edit({ id, revision: 0, body: "Still oops" }, key)).body.data).toMatchObject(currentState);
    expect((await ownerChat.delete({ id, revision: 1 }, key)).body.data).toMatchObject(currentState);
    expect(await ownerChat.listPreviews(ref)).toEqual([""]);
  });

  it("sends a container's viewers only a counter, which they use to fetch the changes", async () => {
    const { container, ref, ownerChat, memberChat } = await createFixture();
    const earlyMessageId = await ownerChat.postMessage(ref, "Early");
    const initialThread = await member.requestOk("GET W/items/thread", ref);
    expect(initialThread).toMatchObject({ can_post: true, item: { title: "Widget" }, messages: [{ body: "Early" }] });
    const socket = await member.openSocket(`W/items/socket?${new URLSearchParams(ref)}`);

    await ownerChat.postMessage(await backend.item(container), "About another item");
    await ownerChat.postMessage(ref, "Late", { replyTo: earlyMessageId });
    await memberChat.react(earlyMessageId, "🎉");
    const counters = [0, 1, 2, 3].map((step) => ({ type: "changed", counter: initialThread.counter + step }));
    await expect.poll(() => socket.frames).toEqual(counters);
    expect(
      (await member.requestOk("GET W/items/changes", { ...ref, after: initialThread.counter })).messages,
    ).toMatchObject([
      { body: "Late", quote: { author: owner.name, preview: "Early" } },
      { body: "Early", reactions: [{ emoji: "🎉", count: 1, own: true }] },
    ]);
    expect(await getStatusAndCode(member.request("GET W/items/changes", { ...ref, after: 99 }))).toBe(
      "409 resync_required",
    );

    const threadList = await member.requestOk("GET W/items/threads", container);
    expect(threadList.items.map(({ latest }) => latest.preview)).toEqual(["Late", "About another item"]);
    const containers = await member.requestOk("GET W/items/containers", { app_id: provider, limit: 100 });
    expect(containers.items).toContainEqual({ ref: container, title: "Shelf" });
    socket.close();
  });

  it("adds a mention to the Inbox only if the member can see the item", async () => {
    const hiddenFixture = await createFixture(null);
    const hiddenMessageId = await hiddenFixture.ownerChat.postMessage(
      hiddenFixture.ref,
      "@Mira Member must not hear this",
    );
    const { ref, ownerChat } = await createFixture("read");
    const id = await ownerChat.postMessage(ref, "@Mira, have a look");
    const { href } = (await ownerChat.read(id)).body.links[0];
    const listInboxLinks = async () => (await member.requestOk("GET W/inbox")).items.map((entry) => entry.href);
    await expect.poll(listInboxLinks).toContain(href);
    expect(await listInboxLinks()).not.toContain(
      (await hiddenFixture.ownerChat.read(hiddenMessageId)).body.links[0].href,
    );
    expect((await member.requestOk("GET W/inbox")).items[0]).toMatchObject({
      kind: "mention",
      // Access to an external app's item cannot be rechecked when the Inbox is read, so the excerpt is omitted.
      excerpt: provider === "inventory" ? "" : "@Mira, have a look",
      title: expect.stringMatching(/^Olive Operator mentioned you in .*Widget$/),
      href,
    });
  });
});
