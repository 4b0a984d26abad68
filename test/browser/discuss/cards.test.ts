import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { sendAndWaitForResponse, sendMessage, submitDecisionAndWait } from "../../support/discuss.ts";
import {
  expectText,
  getAssistantMessages,
  getButton,
  getComposer,
  submitMessage,
  waitUntilRemoved,
} from "../../support/discuss-page.ts";
import { setUpScriptedModel } from "../../support/model.ts";

const createCommentReply = (body) => ({ calls: [{ name: "task_comment_create", arguments: { task: "ASG-1", body } }] });
const getLastApproval = (page) => page.getByRole("region", { name: "Approval" }).last();
const listCommentBodies = async (member) =>
  (await member.requestOk("GET W/tasks/ASG-1/comments")).items.map(({ body }) => body);

describeInBrowser("answer cards", (app) => {
  it("show the full text for approval, and stay rejected after a reload", async () => {
    const owner = await app.createTeam({ sampleData: true });
    await setUpScriptedModel(owner, [
      createCommentReply("Not this"),
      "Left as it was.",
      createCommentReply("Ship <b>it</b>"),
      "Posted.",
    ]);
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Write a status note");
    await getButton(getLastApproval(page), "Reject").click();
    await expectText(getAssistantMessages(page), "Left as it was.");
    await page.reload();
    await expectText(getLastApproval(page), "Rejected");
    expect(await getLastApproval(page).getByRole("button").count()).toBe(0);

    await submitMessage(page, "Write a better one");
    await expectText(getLastApproval(page), "Ship <b>it</b>");
    await checkPage(page, "discuss-approval");
    await getButton(getLastApproval(page), "Approve").dblclick();
    await expectText(page.getByRole("list", { name: "Receipts" }), "ASG-1");
    expect((await listCommentBodies(owner)).filter((body) => /^(Not this|Ship <b>)/.test(body))).toEqual([
      "Ship <b>it</b>",
    ]);
  });

  it("remember an approval on request, until it is revoked in Settings", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const postCall = {
      name: "chat_discussion_post",
      arguments: { ref: { type: "tasks.task", id: "ASG-1" }, body: "Ready" },
    };
    await setUpScriptedModel(owner, [{ calls: [postCall] }, "Posted."]);
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Tell the others that it is ready");
    await getLastApproval(page).getByRole("checkbox").check();
    await getButton(getLastApproval(page), "Approve").click();
    await expectText(getLastApproval(page), "Approved");
    await page.goto(`/w/${owner.workspaceId}/settings/approvals`);
    await checkPage(page, "remembered-approvals");
    await getButton(page, "Ask again").click();
    await page.getByText("Discuss asks every time").waitFor();
  });

  it("prompt for a reload when another tab decided first, and expire after the deadline", async () => {
    const owner = await app.createTeam({ sampleData: true });
    await setUpScriptedModel(owner, [createCommentReply("One"), "Left.", createCommentReply("Two")]);
    const pendingResponse = await sendAndWaitForResponse(owner, "Write a status note");
    const page = await app.open(owner, "/discuss", {
      beforeLoad: (page) => page.routeWebSocket(/discuss\/socket/, () => {}),
    });
    await getButton(getLastApproval(page), "Approve").waitFor();
    await submitDecisionAndWait(owner, pendingResponse, "reject");
    await getButton(getLastApproval(page), "Approve").click();
    await getButton(getLastApproval(page), "Reload").click();
    await expectText(getLastApproval(page), "Rejected");

    await sendAndWaitForResponse(owner, "Write another");
    await page.clock.setFixedTime(Date.now() + 25 * 3_600_000);
    await page.reload();
    await expectText(getLastApproval(page), "Expired");
    expect(await getLastApproval(page).getByRole("button").count()).toBe(0);
  });

  it("ask which Task was meant, and submit the choice only on Send answer", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const { id: projectId } = await owner.requestOk("GET W/projects/ASG");
    await owner.requestOk("POST W/tasks", { project_id: projectId, title: "Zebra north" });
    const southTask = await owner.requestOk("POST W/tasks", { project_id: projectId, title: "Zebra south" });
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Move zebra to Done");
    const question = page.getByRole("region", { name: "Question" });
    await question.getByRole("radio", { name: /Zebra south/ }).check();
    await checkPage(page, "discuss-question");
    expect(await getAssistantMessages(page).count()).toBe(1);
    await getButton(question, "Send answer").click();
    await expectText(page.getByRole("list", { name: "Receipts" }), southTask.code);
    await expectText(question, "Answered");
  });

  it("show a proposal before a Task is created", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Create a task in ASG: Paint the zebra");
    await expectText(getLastApproval(page), "Paint the zebra");
    await checkPage(page, "discuss-proposal");
    expect((await owner.requestOk("GET W/search", { q: "zebra" })).items).toEqual([]);
    await getButton(getLastApproval(page), "Approve").click();
    await expectText(page.getByRole("region", { name: "Current Task" }), "Paint the zebra");
  });

  it("undo a move, and update the Current Task card live", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const { status } = await owner.requestOk("GET W/tasks/ASG-1");
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Move ASG-1 to Done");
    const card = page.getByRole("region", { name: "Current Task" }).first();
    await expectText(card, "Done");
    expect(await card.innerText()).not.toContain("Changed since");
    await getButton(page.getByRole("list", { name: "Receipts" }), "Undo").click();
    await expectText(page.getByRole("list", { name: "Receipts" }).first(), "Undone");
    await expectText(card, status.label);
    await expectText(card, "Changed since this answer");
    await owner.requestOk("PATCH W/tasks/ASG-1", { title: "Renamed elsewhere" });
    await expectText(card, "Renamed elsewhere");
  });

  it("label evidence, and ignore unknown part types", async () => {
    const owner = await app.createTeam();
    await sendAndWaitForResponse(owner, "hello");
    const source = { kind: "file", id: "file_1", label: "notes.pdf", href: null };
    const references = [
      { kind: "verified_ci", summary: "Build passed", commit: "a".repeat(40) },
      { kind: "reported_test", summary: "12 tests passed" },
      { kind: "code", summary: "The retry loop", path: "src/retry.ts", line_start: 4, line_end: 9 },
    ];
    const parts = [
      { type: "from_the_future", text: "Unseen" },
      { type: "constructor" },
      { type: "knowledge_answer", status: "conflicting", truncated: true, sources: [source] },
      { type: "evidence_references", references },
      { type: "evidence_collection", id: "evc_1", version: 2 },
      { type: "web_search", activities: [{ id: "1", state: "completed", queries: ["zebras"] }] },
      { type: "response_outcome", execution_state: "cut_short" },
      { type: "suggestions", suggestions: ["Summarize my projects"] },
    ];
    const mockMessageParts = (page) =>
      page.route(/discuss\/messages\?/, async (route) => {
        const json = await (await route.fetch()).json();
        json.messages[1].parts = parts;
        await route.fulfill({ json });
      });
    const page = await app.open(owner, "/discuss", { beforeLoad: mockMessageParts });
    const labels = ["Conflicting evidence", "More results", "Verified CI", "Reported tests", "src/retry.ts:4-9"];
    for (const label of [...labels, "Evidence · Version 2", "“zebras”", "cut short"])
      await expectText(getAssistantMessages(page), label);
    expect(await getAssistantMessages(page).innerText()).not.toMatch(/Unseen|could not be shown/);
    await getButton(getAssistantMessages(page), "Summarize my projects").click();
    expect(await getComposer(page).inputValue()).toBe("Summarize my projects");
    await page.getByRole("button", { name: /^Sources/ }).click();
    await expectText(page.getByRole("list", { name: "Sources" }), "Link unavailable");
    await checkPage(page, "discuss-evidence");
  });

  it("are replaced by a locked preview that requests no history on the free plan", async () => {
    const owner = await app.createTeam();
    await owner.requestOk("PUT W/billing", { plan: "free", credits: null });
    const requestedEndpoints = new Set();
    const recordRequest = (request) => requestedEndpoints.add(/discuss\/(\w+)/.exec(request.url())?.[1]);
    const page = await app.open(owner, "/discuss", {
      beforeLoad: (page) => page.on("request", recordRequest).on("websocket", recordRequest),
    });
    await page.getByText("Discuss is locked in this Workspace").waitFor();
    await page.getByRole("navigation").getByRole("img", { name: "Locked" }).waitFor();
    await checkPage(page, "discuss-locked");
    expect([...requestedEndpoints].filter(Boolean)).toEqual(["availability"]);
    await owner.requestOk("PUT W/billing", { plan: "team", credits: null });
    await getComposer(page).waitFor();
  });

  it("stay readable, and a running turn can be stopped, after credits run out or the plan ends", async () => {
    const owner = await app.createTeam();
    await setUpScriptedModel(owner, [{ chunks: ["Hel", "lo"], holdAfter: 1 }]);
    await sendMessage(owner, "Tell me a story");
    const page = await app.open(owner, "/discuss");
    await expectText(getAssistantMessages(page), "Hel");
    await owner.requestOk("PUT W/billing", { plan: "team", credits: 0 });
    await page.getByRole("link", { name: "Add credits" }).waitFor();
    await waitUntilRemoved(getComposer(page));
    await checkPage(page, "discuss-read-only");
    await owner.requestOk("PUT W/billing", { plan: "free", credits: null });
    await page.getByRole("link", { name: "Manage plan" }).waitFor();
    await getButton(page, "Stop response").click();
    await expectText(getAssistantMessages(page), "Stopped.");
  });
});
