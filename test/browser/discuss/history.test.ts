import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { listMessages, sendAndWaitForResponse, sendMessage } from "../../support/discuss.ts";
import {
  expectText,
  getAssistantMessages,
  getButton,
  getComposer,
  getUserMessages,
  seedHistory,
  submitMessage,
  waitUntilRemoved,
} from "../../support/discuss-page.ts";
import { setUpScriptedModel } from "../../support/model.ts";

const getDiscussLink = (page) => page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: /^Discuss/ });
const getLastReadSequence = async (member) => (await member.requestOk("GET W/discuss/messages")).last_read_sequence;
const getHighlightedMessage = (page) => page.getByRole("log").locator("[aria-current]");
const longAnswer = Array.from({ length: 80 }, (_, index) => `Line ${index + 1}`).join("\n\n");

async function isInViewport(locator) {
  const { y } = await locator.boundingBox();
  return y > 40 && y < 650;
}

describeInBrowser("history and read state", (app) => {
  it("finds an old message by search, date and link without loading the messages in between", async () => {
    const owner = await app.createTeam();
    await seedHistory(owner, 600);
    const page = await app.open(owner, "/discuss");
    await getButton(page, "Search Discuss history").click();
    await expect
      .poll(async () => (await owner.requestOk("GET W/discuss/messages/search", { q: "Message 234" })).messages)
      .not.toEqual([]);
    await page.getByRole("searchbox").fill("Message 234");
    const resultLink = page.getByRole("dialog").getByRole("link", { name: "Message 234", exact: true });
    await resultLink.waitFor();
    await checkPage(page, "discuss-search");
    await resultLink.click();
    await expectText(getHighlightedMessage(page), "Message 234");
    await page.reload();
    await expectText(getHighlightedMessage(page), "Message 234");
    expect(await isInViewport(getHighlightedMessage(page))).toBe(true);
    expect(await page.locator("[data-message]").count()).toBe(50);
    await getButton(page, "Load later").click();
    await expectText(page.getByRole("log"), "Message 323");

    await getButton(page, "Archives").click();
    await page.getByRole("dialog").getByRole("link", { name: "2 Jan 2025" }).waitFor();
    await checkPage(page, "discuss-archives");
    await page.getByRole("dialog").getByRole("link", { name: "2 Jan 2025" }).click();
    await expectText(getHighlightedMessage(page), "Message 101");
    await getButton(page, "Jump to latest").click();
    await expect.poll(() => isInViewport(page.getByText("Message 600", { exact: true }))).toBe(true);
  });

  it("clears the page in this browser only, until Undo", async () => {
    const owner = await app.createTeam();
    await sendAndWaitForResponse(owner, "Before");
    const page = await app.open(owner, "/discuss");
    await getButton(page, "Clear page").click();
    await waitUntilRemoved(getUserMessages(page));
    await submitMessage(page, "After");
    await getAssistantMessages(page).waitFor();
    await page.reload();
    await expect.poll(() => getUserMessages(page).allInnerTexts()).toEqual(["After"]);
    expect(await listMessages(owner)).toHaveLength(4);
    await getButton(page, "Undo").click();
    await expect.poll(() => getUserMessages(page).allInnerTexts()).toEqual(["Before", "After"]);
  });

  it("counts unread answers and marks them read on entry with the prompt in view, except later or pending ones", async () => {
    const owner = await app.createTeam();
    const model = await setUpScriptedModel(owner, [longAnswer, { chunks: ["Sl", "ow"], holdAfter: 1 }]);
    const page = await app.open(owner, "/start");
    await sendAndWaitForResponse(owner, "Write eighty lines");
    await expect.poll(() => getDiscussLink(page).textContent()).toBe("Discuss1 unread");
    await page.keyboard.press("g");
    await expect.poll(() => getDiscussLink(page).textContent()).toBe("Discuss");
    expect(await isInViewport(getUserMessages(page))).toBe(true);
    expect(await getComposer(page).inputValue()).toBe("");

    await sendMessage(owner, "Answer slowly");
    await expectText(getAssistantMessages(page).last(), "Sl");
    expect(await getLastReadSequence(owner)).toBe(2);
    await page.reload();
    await expect.poll(() => getLastReadSequence(owner)).toBe(3);
    await page.getByRole("log").evaluate((log) => log.scrollTo(0, 0));
    await getButton(page, "Jump to latest").waitFor();
    await model.release();
    await expect.poll(() => getDiscussLink(page).textContent()).toBe("Discuss1 unread");
    expect(await getLastReadSequence(owner)).toBe(3);
    await getButton(page, "Jump to latest").click();
    await expect.poll(() => getLastReadSequence(owner)).toBe(4);
  });

  it("marks nothing read when opened by a message link, and offers a retry when the read-state update fails", async () => {
    const owner = await app.createTeam();
    const answer = await sendAndWaitForResponse(owner, "hello");
    const page = await app.open(owner, `/discuss?message=${answer.id}`);
    await getHighlightedMessage(page).waitFor();
    await expect.poll(() => getDiscussLink(page).textContent()).toBe("Discuss1 unread");
    expect(await getLastReadSequence(owner)).toBe(0);

    await page.route("**/read-state", (route) => route.abort());
    await page.goto(`/w/${owner.workspaceId}/discuss`);
    await getButton(page, "Retry updating read status").waitFor();
    expect(await getDiscussLink(page).textContent()).toBe("Discuss1 unread");
    await page.unrouteAll();
    await getButton(page, "Retry updating read status").click();
    await waitUntilRemoved(getButton(page, "Retry updating read status"));
    expect(await getLastReadSequence(owner)).toBe(2);
  });
});
