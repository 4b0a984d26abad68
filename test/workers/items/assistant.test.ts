import { abortAllDurableObjects } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import {
  findPart,
  getMessageReceipts,
  postDecision,
  sendAndWaitForResponse,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { createChatClient, createInventoryFixture } from "../../support/items.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { buildToolCallReply, getLastModelRequest, getToolResultTexts } from "../support/scripted-model.ts";

const drillRef = { type: "inventory.item", id: "drill" };
const oscilloscopeRef = { type: "inventory.item", id: "scope" };
const buildPostReply = (ref, body) => buildToolCallReply("chat_discussion_post", { ref, body });

async function createFixture() {
  const owner = await createTeam();
  const model = await setUpScriptedModel(owner);
  const app = await createInventoryFixture(owner);
  await app.sendControlCommand({ put: { collections: { id: "stores", access: { [owner.membershipId]: "write" } } } });
  return {
    owner,
    model,
    app,
    chat: createChatClient(owner),
    /** Scripts the model to reply with `toolCallReply`, sends a message, and returns the response. */
    async runToolCall(toolCallReply, requestOptions = {}) {
      await model.add(toolCallReply, "Done.");
      return sendAndWaitForResponse(owner, "Please", requestOptions);
    },
    getLastToolResult: async () => JSON.parse(getToolResultTexts(await getLastModelRequest(model)).at(-1)),
  };
}

/** Approves a post, waits until `app` holds the execution's first read, and returns the pending response. */
async function approveAndHoldExecution(owner, app, approvalResponse) {
  const initialCallCount = (await app.calls()).length;
  await app.setFaults({ path: "collection.read", hold: true });
  const { response } = (await postDecision(owner, findPart(approvalResponse, "interaction"), "approve")).body.turn;
  await expect.poll(app.calls).toHaveLength(initialCallCount + 2);
  // Releases the final review request, and holds the first read of the execution.
  await app.setFaults({ path: "item.fetch", hold: true });
  await expect.poll(app.calls).toHaveLength(initialCallCount + 3);
  return response;
}

describe("the assistant", () => {
  it("posts only after the full text is approved, and marks the post as via the assistant", async () => {
    const { owner, chat, runToolCall } = await createFixture();
    const text = "😀".repeat(20_000);
    const approvalResponse = await runToolCall(buildPostReply(drillRef, text));
    expect(findPart(approvalResponse, "interaction").review).toEqual({
      title: "Post in the discussion of Cordless drill (Bench 2)",
      body: text,
      remember: { scope: "inventory.collection:workshop", label: "Inventory in Workshop" },
    });
    await submitDecisionAndWait(owner, approvalResponse, "reject");
    expect(await chat.listPreviews(drillRef)).toEqual([]);

    await submitDecisionAndWait(owner, await runToolCall(buildPostReply(drillRef, text)), "approve");
    const [{ ref }, ...otherMessages] = (await chat.list({ ref: drillRef })).body.data;
    expect(otherMessages).toEqual([]);
    expect((await chat.read(ref.id)).body.data).toMatchObject({
      body: text,
      via: "assistant",
      author: { id: owner.membershipId },
    });
  });

  it("remembers approval for one container, until it is revoked, and still checks access", async () => {
    const { owner, app, chat, runToolCall, getLastToolResult } = await createFixture();
    await submitDecisionAndWait(owner, await runToolCall(buildPostReply(drillRef, "One")), "approve", {
      remember: true,
    });
    expect(findPart(await runToolCall(buildPostReply(oscilloscopeRef, "Two")), "interaction")).toBeUndefined();
    expect(await chat.listPreviews(oscilloscopeRef)).toEqual(["Two"]);
    await submitDecisionAndWait(
      owner,
      await runToolCall(buildPostReply({ ...drillRef, id: "gloves" }, "Another container")),
      "reject",
    );

    const setAccess = (permission) =>
      app.sendControlCommand({ put: { collections: { id: "workshop", access: { "*": permission } } } });
    await setAccess("read");
    await runToolCall(buildPostReply(oscilloscopeRef, "Three"));
    expect(await getLastToolResult()).toMatchObject({ error: { code: "forbidden" } });
    await setAccess("write");

    const { items } = await owner.requestOk("GET W/discuss/remembered-approvals");
    expect(items).toMatchObject([{ tool: "chat_discussion_post", label: "Inventory in Workshop" }]);
    await owner.requestOk(`DELETE W/discuss/remembered-approvals/${items[0].id}`);
    expect(findPart(await runToolCall(buildPostReply(oscilloscopeRef, "Four")), "interaction").state).toBe("open");
    expect(await chat.listPreviews(oscilloscopeRef)).toEqual(["Two"]);
  });

  it("requests approval again if the item moved after the first approval", async () => {
    const { owner, app, chat, runToolCall } = await createFixture();
    const approvalResponse = await runToolCall(buildPostReply(drillRef, "Here"));
    await app.sendControlCommand({ put: { items: { id: "drill", collectionId: "stores" } } });
    const secondApprovalResponse = await submitDecisionAndWait(owner, approvalResponse, "approve");
    expect(findPart(secondApprovalResponse, "interaction")).toMatchObject({
      state: "open",
      review: { remember: { label: "Inventory in Stores" } },
    });
    expect(await chat.listPreviews(drillRef)).toEqual([]);
  });

  it("requests approval for every edit and delete, and `via` survives a direct edit", async () => {
    const { owner, chat, runToolCall } = await createFixture();
    const id = await chat.postMessage(drillRef, "By hand");
    const editResponse = await runToolCall(
      buildToolCallReply("chat_message_edit", { id, revision: 0, body: "By the assistant" }),
    );
    expect(findPart(editResponse, "interaction").review).toEqual({
      title: expect.stringMatching(/^Edit/),
      body: "By the assistant",
    });
    expect(
      (await postDecision(owner, findPart(editResponse, "interaction"), "approve", { remember: true })).status,
    ).toBe(400);
    await submitDecisionAndWait(owner, editResponse, "approve");
    expect((await chat.edit({ id, revision: 1, body: "By hand again" })).body.data.via).toBe("assistant");

    const deleteResponse = await runToolCall(buildToolCallReply("chat_message_delete", { id, revision: 2 }));
    expect(findPart(deleteResponse, "interaction").review).toEqual({
      title: expect.any(String),
      body: "By hand again",
      destructive: true,
    });
    await submitDecisionAndWait(owner, deleteResponse, "approve");
    expect((await chat.read(id)).body.data).toMatchObject({ body: null, via: "assistant" });
  });

  it("posts nothing when it is stopped during a request to the app", async () => {
    const { owner, app, chat, runToolCall } = await createFixture();
    const approvalResponse = await runToolCall(buildPostReply(drillRef, "Never"));
    const response = await approveAndHoldExecution(owner, app, approvalResponse);
    await owner.requestOk(`POST W/discuss/messages/${response.id}/cancel`);
    expect((await waitUntilFinished(owner, response)).state).toBe("cancelled");
    await expect.poll(async () => (await app.calls()).at(-1).aborted).toBe(true);
    await app.setFaults();
    expect(await chat.listPreviews(drillRef)).toEqual([]);
  });

  it("posts once, with a receipt, when its Durable Object is aborted mid-call", async () => {
    const { owner, app, chat, runToolCall } = await createFixture();
    const approvalResponse = await runToolCall(buildPostReply(drillRef, "Once"));
    const response = await approveAndHoldExecution(owner, app, approvalResponse);
    await abortAllDurableObjects();
    await app.setFaults();
    expect(getMessageReceipts(await waitUntilFinished(owner, response))).toMatchObject([
      { tool: "chat_discussion_post", reversible: false },
    ]);
    expect(await chat.listPreviews(drillRef)).toEqual(["Once"]);
  });

  it("reads an app through its Queries, and receives the current item as context", async () => {
    const { model, chat, runToolCall, getLastToolResult } = await createFixture();
    await runToolCall(buildToolCallReply("app_query", { query: "inventory" }));
    expect((await model.getRequests())[0].messages[0].content).toMatch(/^Further tools.*app_query/m);
    expect((await getLastToolResult()).queries.map(({ query }) => query)).toContain("inventory.item.search");
    await runToolCall(buildToolCallReply("app_query", { query: "inventory.item.search", input: { text: "drill" } }));
    expect((await getLastToolResult()).data).toMatchObject([{ ref: drillRef, quantity: 3 }]);

    await chat.postMessage(oscilloscopeRef, "The probe is bent");
    const response = await runToolCall(buildToolCallReply("chat_discussion_list", { ref: oscilloscopeRef }), {
      context: { surface: "item", item: oscilloscopeRef },
    });
    expect(JSON.stringify((await model.getRequests()).at(-2).messages)).toContain("Oscilloscope");
    expect((await getLastToolResult()).messages).toMatchObject([{ preview: "The probe is bent" }]);
    expect(findPart(response, "knowledge_answer").sources).toContainEqual(
      expect.objectContaining({ kind: "item", label: "Oscilloscope" }),
    );
  });

  it.each([
    ["inventory", drillRef, ["inventory.item.fetch", "inventory.collection.read"]],
    ["tasks", { type: "tasks.task", id: "DOOR-1" }, ["tasks.task.read", "tasks.project.read"]],
  ])(
    "lets a restricted Agent access %s only with both read operations and the list operation",
    async (_, ref, readOperations) => {
      const { owner, runToolCall, getLastToolResult } = await createFixture();
      await owner.requestOk("POST W/projects", { name: "Doors", key: "DOOR" });
      await owner.requestOk("POST W/tasks", { project_id: "DOOR", title: "Oil the hinge" });
      async function listWithOperations(operations) {
        const { id } = await owner.requestOk("POST /api/v1/agents", {
          name: "Narrow",
          ai_provider_id: null,
          permissions: { operations },
        });
        await runToolCall(buildToolCallReply("chat_discussion_list", { ref }), {
          entity_references: [{ kind: "agent", id }],
        });
        return (await getLastToolResult()).error?.code ?? "listed";
      }
      expect(await listWithOperations(["chat.discussion.list", ...readOperations])).toBe("listed");
      for (const readOperation of readOperations)
        expect(await listWithOperations(["chat.discussion.list", readOperation])).toBe("not_found");
      expect(await listWithOperations(readOperations)).toBe("insufficient_scope");
    },
  );

  it("shows and posts to a discussion with no model, and still requires approval", async () => {
    const owner = await createTeam({ sampleData: true });
    const approvalResponse = await sendAndWaitForResponse(owner, "Post to asg-1: Ready for *review*\nThanks");
    expect(findPart(approvalResponse, "interaction").review.body).toBe("Ready for *review*\nThanks");
    expect((await submitDecisionAndWait(owner, approvalResponse, "approve")).content).toMatch(
      /^Posted in the discussion of /,
    );
    expect((await sendAndWaitForResponse(owner, "Show the discussion on ASG-1")).content).toContain(
      "Ready for \\*review\\* Thanks",
    );
  });
});
