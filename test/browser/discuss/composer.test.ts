import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { findPart, listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import {
  expectText,
  getAssistantMessages,
  getButton,
  getComposer,
  getUserMessages,
  submitMessage,
  waitUntilRemoved,
} from "../../support/discuss-page.ts";
import { setUpScriptedModel } from "../../support/model.ts";

const listSentMessages = async (member) =>
  (await listMessages(member)).filter(({ role }) => role === "user").map(({ content }) => content);

describeInBrowser("the composer", (app) => {
  it("sends on Enter, but not on Shift+Enter, in an IME composition, or past 8,000 characters", async () => {
    const owner = await app.createTeam();
    const page = await app.open(owner, "/discuss");
    const composer = getComposer(page);
    await composer.fill("😀".repeat(8001));
    await composer.press("Enter");
    await page.getByText("8,001 of 8,000 characters").waitFor();
    await composer.fill("東京");
    await composer.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await composer.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await composer.press("Shift+Enter");
    await composer.pressSequentially("two");
    expect(await getUserMessages(page).count()).toBe(0);
    await composer.press("Enter");
    await composer.press("Enter");
    await getAssistantMessages(page).waitFor();
    expect(await listSentMessages(owner)).toEqual(["東京\ntwo"]);
    expect(await composer.inputValue()).toBe("");
  });

  it("persists a draft across reloads, in this tab only and for 24 hours", async () => {
    const page = await app.open(await app.createTeam(), "/discuss");
    await getComposer(page).fill("Half a thought");
    await page.reload();
    expect(await getComposer(page).inputValue()).toBe("Half a thought");
    const secondTab = await page.context().newPage();
    await secondTab.goto(page.url());
    expect(await getComposer(secondTab).inputValue()).toBe("");
    await page.clock.setFixedTime(Date.now() + 25 * 3_600_000);
    await page.reload();
    expect(await getComposer(page).inputValue()).toBe("");
  });

  it("shows a message optimistically, and stores it once when the response is lost and the page reloads", async () => {
    const owner = await app.createTeam();
    const page = await app.open(owner, "/discuss");
    const idempotencyKeys = [];
    await page.route("**/discuss/turns", async (route) => {
      idempotencyKeys.push(route.request().headers()["idempotency-key"]);
      if (idempotencyKeys.length === 2) await route.fetch();
      await route.abort();
    });
    await submitMessage(page, "hello");
    await expectText(getUserMessages(page), "hello");
    await getAssistantMessages(page).waitFor();
    expect(await getUserMessages(page).count()).toBe(1);
    await page.unrouteAll({ behavior: "ignoreErrors" });
    const replayResponse = page.waitForResponse("**/discuss/turns");
    await page.reload();
    idempotencyKeys.push((await replayResponse).request().headers()["idempotency-key"]);
    expect(new Set(idempotencyKeys).size).toBe(1);
    expect(await listSentMessages(owner)).toEqual(["hello"]);
    await expect.poll(() => getUserMessages(page).allInnerTexts()).toEqual(["hello"]);
  });

  it("preserves the text of a rejected message", async () => {
    const page = await app.open(await app.createTeam(), "/discuss");
    const error = { code: "limit_reached", message: "Too many are waiting." };
    await page.route("**/discuss/turns", (route) => route.fulfill({ status: 409, json: { error } }));
    await submitMessage(page, "A long request");
    await expectText(page.getByRole("alert"), "Not sent. Too many are waiting.");
    await getButton(page, "Edit").click();
    expect(await getComposer(page).inputValue()).toBe("A long request");
    await waitUntilRemoved(getUserMessages(page));
  });

  it("suggests references after @ and commands after /, from the keyboard or the + menu", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const { id: projectId } = await owner.requestOk("GET W/projects/ASG");
    const task = await owner.requestOk("POST W/tasks", { project_id: projectId, title: "Zebra crossing" });
    const page = await app.open(owner, "/discuss");
    await getComposer(page).fill("Explain");
    await page.getByRole("button", { name: /^Add files/ }).click();
    await page.getByRole("menuitem", { name: "Add a reference" }).click();
    await expect.poll(() => getComposer(page).evaluate((field) => field === document.activeElement)).toBe(true);
    await page.keyboard.type("zeb");
    await page.getByRole("option", { name: /Zebra crossing/ }).waitFor();
    await checkPage(page, "discuss-suggestions");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: /^Remove .*Zebra crossing/ }).waitFor();
    await page.keyboard.press("Enter");
    await getAssistantMessages(page).waitFor();
    const [request] = await listMessages(owner);
    expect(findPart(request, "entity_references").references).toMatchObject([{ kind: "task", entity_id: task.id }]);

    await page.keyboard.type("/");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Tab");
    await page.keyboard.type("I review on Fridays");
    await page.keyboard.press("Enter");
    await expectText(getAssistantMessages(page).last(), "Saved note: I review on Fridays");
  });

  it("queues follow-ups, stops the running answer, and restores its request without sending", async () => {
    const owner = await app.createTeam();
    const model = await setUpScriptedModel(owner, [{ chunks: ["Hel", "lo"], holdAfter: 1 }, "Second answer"]);
    const page = await app.open(owner, "/discuss");
    await submitMessage(page, "Tell me a story");
    await expectText(getAssistantMessages(page), "Hel");
    await submitMessage(page, "And then another");
    await expectText(getAssistantMessages(page).nth(1), "Queued");
    expect(await getButton(page, "Clear page").isDisabled()).toBe(true);
    await checkPage(page, "discuss-running");
    await getButton(page, "Stop response").click();
    await expectText(getAssistantMessages(page).nth(1), "Second answer");
    await expectText(getAssistantMessages(page).first(), "Stopped.");

    await getComposer(page).fill("Do not lose this");
    await getButton(page, "Restore retry draft").click();
    await page.getByText("Send or clear what is in the composer first.").waitFor();
    await getComposer(page).fill("");
    await getButton(page, "Restore retry draft").click();
    await expect.poll(() => getComposer(page).inputValue()).toBe("Tell me a story");
    expect(await model.getRequests()).toHaveLength(2);
  });

  it("sends to the selected Agent, and shows the answer under its name", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const { providerId } = await setUpScriptedModel(owner, ["Not good enough."]);
    const { id: projectId } = await owner.requestOk("GET W/projects/ASG");
    await owner.requestOk("POST /api/v1/agents", { project_id: projectId, name: "Grumpy", ai_provider_id: providerId });
    const page = await app.open(owner, "/discuss");
    await getComposer(page).pressSequentially("@gru");
    await page.getByRole("option", { name: /Grumpy/ }).click();
    await page.keyboard.type("review the plan");
    await page.keyboard.press("Enter");
    await expectText(page.getByRole("article", { name: "Grumpy" }), "Not good enough.");
    expect(await listSentMessages(owner)).toEqual(["@Grumpy review the plan"]);
  });

  it("restores pinned search results with a failed request", async () => {
    const owner = await app.createTeam({ sampleData: true });
    await setUpScriptedModel(owner, [{ status: 401 }, "All about the launch."]);
    const { result_version: resultVersion } = await owner.requestOk("GET W/search", { q: "launch" });
    const searchResultPart = { type: "search_result", query: "launch", result_version: resultVersion };
    await sendAndWaitForResponse(owner, "Compare these for me", { parts: [searchResultPart] });
    const page = await app.open(owner, "/discuss");
    await expectText(getUserMessages(page), "Search results for “launch”");
    await getButton(page, "Restore retry draft").click();
    await getButton(page, "Remove Search results for “launch”").waitFor();
    await getButton(page, "Send").click();
    await expectText(getAssistantMessages(page), "All about the launch.");
    expect(findPart((await listMessages(owner))[2], "search_result")).toEqual(searchResultPart);
  });

  it("includes the Task that it was opened from as context", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const page = await app.open(owner, "/tasks/ASG-2");
    await page.getByRole("button", { name: "Ask Discuss" }).click();
    await page.getByRole("button", { name: /^Remove .*ASG-2/ }).waitFor();
    await submitMessage(page, "Explain this Task");
    await getAssistantMessages(page).waitFor();
    const contextPart = findPart((await listMessages(owner))[0], "context_capsule");
    expect(contextPart.entities).toContainEqual(expect.objectContaining({ kind: "task", locator: "ASG-2" }));
  });
});
