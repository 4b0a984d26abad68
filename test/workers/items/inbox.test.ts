import { describe, expect, it } from "vitest";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createChatClient, createInventoryFixture, freezeClock, getStatusAndCode } from "../../support/items.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { getInvalidations } from "../support/socket-frames.ts";

async function createFixture() {
  const owner = await createTeam();
  const mira = await owner.invite("member", { name: "Mira Member" });
  const project = await owner.requestOk("POST W/projects", { name: "Doors", key: "DOOR" });
  const task = await owner.requestOk("POST W/tasks", { project_id: project.id, title: "Oil the hinge" });
  const listEntries = async (query = {}) => (await mira.requestOk("GET W/inbox", query)).items;
  const getUnreadCount = async () => (await mira.requestOk("GET W/inbox/unread")).unread_count;
  return { owner, mira, project, task, ref: { type: "tasks.task", id: task.id }, listEntries, getUnreadCount };
}

describe("the Inbox", () => {
  it("G9: lists assignments, comments, replies and mentions once each, excluding the member's own", async () => {
    const { owner, mira, task, ref, listEntries } = await createFixture();
    const clock = freezeClock();
    const socket = await mira.openSocket("W/realtime");
    const miraMessageId = await createChatClient(mira).postMessage(ref, "@Mira, a note to myself");
    const steps = [
      () => owner.requestOk(`PATCH W/tasks/${task.id}`, { assignee: mira.membershipId }),
      () => owner.requestOk(`POST W/tasks/${task.id}/comments`, { body: "A comment" }),
      () => owner.requestOk(`POST W/tasks/${task.id}/comments`, { body: "A comment for @mira member" }),
      () => createChatClient(owner).postMessage(ref, "A message"),
      () => createChatClient(owner).postMessage(ref, "A reply", { replyTo: miraMessageId }),
      () => createChatClient(owner).postMessage(ref, "A reply to @Mira", { replyTo: miraMessageId }),
    ];
    for (const [index, runStep] of steps.entries()) {
      clock.advance(1);
      await runStep();
      await expect.poll(listEntries).toHaveLength(index + 1);
    }
    expect((await listEntries()).reverse().map(({ kind, title, excerpt }) => [kind, title, excerpt])).toEqual([
      ["assignment", "Olive Operator assigned you DOOR-1 Oil the hinge", ""],
      ["comment", "Olive Operator commented on DOOR-1 Oil the hinge", "A comment"],
      ["mention", "Olive Operator mentioned you in DOOR-1 Oil the hinge", "A comment for @mira member"],
      ["comment", "Olive Operator commented on DOOR-1 Oil the hinge", "A message"],
      ["reply", "Olive Operator replied to you in DOOR-1 Oil the hinge", "A reply"],
      ["mention", "Olive Operator mentioned you in DOOR-1 Oil the hinge", "A reply to @Mira"],
    ]);
    expect((await owner.requestOk("GET W/inbox")).items).toEqual([]);
    expect(getInvalidations(socket)).toContainEqual({ topic: "inbox" });
    socket.close();
  });

  it("reflects edits and deletions, and hides entries that the member can no longer access", async () => {
    const { owner, project, task, ref, listEntries, getUnreadCount } = await createFixture();
    const chat = createChatClient(owner);
    const listExcerpts = async () => (await listEntries()).map((entry) => entry.excerpt);
    const id = await chat.postMessage(ref, "No one");
    await chat.edit({ id, revision: 0, body: "@Mira one" });
    await expect.poll(listExcerpts).toEqual(["@Mira one"]);
    await chat.edit({ id, revision: 1, body: "@Mira two" });
    await expect.poll(listExcerpts).toEqual(["@Mira two"]);
    await chat.delete({ id, revision: 2 });
    await expect.poll(listExcerpts).toEqual([]);

    const comment = await owner.requestOk(`POST W/tasks/${task.id}/comments`, { body: "@Mira three" });
    await owner.requestOk(`DELETE W/tasks/${task.id}/comments/${comment.id}`);
    await owner.requestOk(`POST W/tasks/${task.id}/comments`, { body: "@Mira four" });
    expect(await listExcerpts()).toEqual(["@Mira four"]);
    await owner.requestOk(`PATCH W/projects/${project.id}`, { visibility: "private" });
    expect([await listExcerpts(), await getUnreadCount()]).toEqual([[], 0]);
  });

  it("paginates, and lets only the recipient mark an entry as read", async () => {
    const { owner, mira, task, listEntries, getUnreadCount } = await createFixture();
    const clock = freezeClock();
    for (const body of ["@Mira 1", "@Mira 2", "@Mira 3"]) {
      clock.advance(1);
      await owner.requestOk(`POST W/tasks/${task.id}/comments`, { body });
    }
    const page = await mira.requestOk("GET W/inbox", { limit: 2 });
    const [thirdEntry, secondEntry] = page.items;
    expect(await listEntries({ cursor: page.next_cursor })).toMatchObject([{ excerpt: "@Mira 1" }]);
    expect(await getStatusAndCode(owner.request(`PATCH W/inbox/${thirdEntry.id}`, { read: true }))).toBe(
      "404 not_found",
    );

    expect(await mira.requestOk("POST W/inbox/read", { through: secondEntry.id })).toEqual({ unread_count: 1 });
    expect(await listEntries({ unread: true })).toEqual([thirdEntry]);
    await mira.requestOk(`PATCH W/inbox/${secondEntry.id}`, { read: false });
    expect(await getUnreadCount()).toBe(2);
  });

  it("G9: delivers a mention after the item's app recovers", async () => {
    const { owner, listEntries } = await createFixture();
    const app = await createInventoryFixture(owner);
    await app.setFaults({ path: "collection.read", hold: true });
    const pendingPost = createChatClient(owner).postMessage(
      { type: "inventory.item", id: "drill" },
      "@Mira, it is back",
    );
    await expect.poll(app.calls).toHaveLength(2);
    await app.setFaults({ path: "item.fetch", status: 503 });
    await pendingPost;
    await expect.poll(app.calls).toHaveLength(3);
    await app.setFaults();
    await expect.poll(listEntries).toMatchObject([{ title: "Olive Operator mentioned you in Cordless drill" }]);
  });

  it("notifies billing managers when credits are exhausted", async () => {
    const { owner, mira, listEntries } = await createFixture();
    await setUpScriptedModel(owner, ["The last answer"]);
    await owner.requestOk("PUT W/billing", { credits: 1 });
    await sendAndWaitForResponse(mira, "Tell me a story");
    await expect
      .poll(async () => (await owner.requestOk("GET W/inbox")).items)
      .toMatchObject([{ kind: "credits_exhausted" }]);
    expect(await listEntries()).toEqual([]);
  });
});
