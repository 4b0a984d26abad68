import { expect, it, onTestFinished } from "vitest";
import { startFakeInventory } from "../../fakes/inventory.ts";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { sendAndWaitForResponse, submitDecisionAndWait } from "../../support/discuss.ts";
import { getComposer } from "../../support/discuss-page.ts";
import { createChatClient, createInventoryFixture } from "../../support/items.ts";

const drillRef = { type: "inventory.item", id: "drill" };
const buildItemPath = (ref) => `/items/item?${new URLSearchParams(ref)}`;
const getMessageByText = (page, text) =>
  page.getByRole("article").filter({ has: page.locator(".prose", { hasText: text }) });

describeInBrowser("item discussions in the web app", (app) => {
  async function setUpFixture(options = {}) {
    const fakeInventory = await startFakeInventory();
    onTestFinished(fakeInventory.stop);
    const owner = await app.createTeam({ sampleData: true });
    const inventory = await createInventoryFixture(owner, {
      fakeUrl: fakeInventory.url,
      issuer: app.server.url,
      ...options,
    });
    return { owner, inventory, mira: await owner.invite("member", { name: "Mira Member" }) };
  }

  it("follows a link to a message that is older than the first page", async () => {
    const { owner } = await setUpFixture();
    const ref = { type: "tasks.task", id: "ASG-1" };
    const oldestMessage = await createChatClient(owner).postMessage(ref, "The very first");
    // The rate limit allows each member a burst of ten posts.
    for (let memberIndex = 0; memberIndex < 6; memberIndex++) {
      const chat = createChatClient(await owner.invite());
      for (let postIndex = 0; postIndex < 10; postIndex++) await chat.postMessage(ref, "Later");
    }
    const [{ href }] = (await createChatClient(owner).read(oldestMessage)).body.links;
    const page = await app.open(owner, href.replace(`/w/${owner.workspaceId}`, ""));
    expect(await getMessageByText(page, "The very first").getAttribute("aria-current")).toBe("true");
  });

  it("lets two members mention, reply, react, edit and delete with live updates", async () => {
    const { owner, mira } = await setUpFixture();
    const [ownerPage, miraPage] = [await app.open(owner, buildItemPath(drillRef)), await app.open(mira, "/inbox")];
    await miraPage.getByText("Your Inbox is empty").waitFor();

    await getComposer(ownerPage).pressSequentially("Is it charged, @mi");
    await ownerPage.getByRole("option", { name: "Mira Member" }).waitFor();
    await ownerPage.keyboard.press("Enter");
    await ownerPage.keyboard.type("?");
    await ownerPage.keyboard.press("Enter");

    await miraPage.getByRole("link", { name: /Inbox.*1 unread/ }).waitFor();
    await checkPage(miraPage, "inbox");
    await miraPage.getByRole("link", { name: "Olive Operator mentioned you in Cordless drill" }).click();
    const question = getMessageByText(miraPage, "Is it charged, @Mira Member ?");
    expect(await question.getAttribute("aria-current")).toBe("true");
    await miraPage.getByRole("link", { name: "Inbox", exact: true }).waitFor();
    expect(await question.getByRole("button", { name: "Message actions" }).count()).toBe(0);
    await question.getByRole("button", { name: "React" }).click();
    await miraPage.getByRole("dialog", { name: "Reactions" }).getByRole("button", { name: "👀" }).click();
    await question.getByRole("button", { name: "Reply" }).click();
    await getComposer(miraPage).fill("Yes, **fuly** <img src=x>");
    await getComposer(miraPage).press("Enter");

    await getMessageByText(miraPage, "fuly").getByRole("button", { name: "Message actions" }).click();
    await miraPage.getByRole("menuitem", { name: "Edit" }).click();
    await miraPage.getByRole("textbox", { name: "Edit message" }).fill("Yes, **fully** <img src=x>");
    await miraPage.getByRole("button", { name: "Save" }).click();
    const answer = getMessageByText(ownerPage, "Yes, fully <img src=x>");
    await answer.getByText("edited").waitFor();
    await answer.getByRole("button", { name: /Olive Operator: Is it charged/ }).waitFor();
    await ownerPage.getByRole("button", { name: "👀 1" }).waitFor();
    await checkPage(ownerPage, "item");

    await getMessageByText(ownerPage, "Is it charged").getByRole("button", { name: "Message actions" }).click();
    await ownerPage.getByRole("menuitem", { name: "Delete" }).click();
    await ownerPage.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await miraPage.getByText("This message was deleted.").waitFor();
    expect(await miraPage.getByText("Is it charged").count()).toBe(0);
  });

  it("stores a draft per item, and posts once when the response is lost", async () => {
    const { owner } = await setUpFixture();
    const page = await app.open(owner, buildItemPath(drillRef));
    const openItem = (ref) => page.goto(`/w/${owner.workspaceId}${buildItemPath(ref)}`);
    await getComposer(page).fill("Only once");
    await getComposer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await getComposer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await openItem({ ...drillRef, id: "scope" });
    expect(await getComposer(page).inputValue()).toBe("");
    await openItem(drillRef);
    expect(await getComposer(page).inputValue()).toBe("Only once");
    expect(await createChatClient(owner).listPreviews(drillRef)).toEqual([]);

    await page.route("**/discussion.post", (route) => route.fetch().then(() => route.abort()));
    await getComposer(page).press("Enter");
    await getComposer(page).press("Enter");
    await page.getByRole("alert").getByText("could not be reached").waitFor();
    await page.unrouteAll();
    await page.reload();
    expect(await getComposer(page).inputValue()).toBe("Only once");
    await getComposer(page).press("Enter");
    await expect.poll(() => getComposer(page).inputValue()).toBe("");
    expect(await createChatClient(owner).listPreviews(drillRef)).toEqual(["Only once"]);
  });

  it("shows a Task's comments and messages in one timeline, and a discussion beside a Document", async () => {
    const { owner, mira } = await setUpFixture();
    await createChatClient(mira).postMessage({ type: "tasks.task", id: "ASG-1" }, "First, a message");
    await owner.requestOk("POST W/tasks/ASG-1/comments", { body: "Second, a comment" });
    await submitDecisionAndWait(
      owner,
      await sendAndWaitForResponse(owner, "Post to ASG-1: Third, from the assistant"),
      "approve",
    );
    const page = await app.open(owner, "/tasks/ASG-1");
    const timeline = page.getByRole("log", { name: "Timeline" });
    await expect
      .poll(() => timeline.innerText())
      .toMatch(/First, a message.*Second, a comment.*via Assistant.*Third, from/s);
    await timeline.scrollIntoViewIfNeeded();
    await checkPage(page, "task-discussion");

    const { id } = await owner.requestOk("POST W/documents", { title: "Plan", content: "Words" });
    await page.goto(`/w/${owner.workspaceId}/documents/${id}`);
    await getComposer(page).fill("About the plan");
    await getComposer(page).press("Enter");
    await getMessageByText(page, "About the plan").waitFor();
    expect(await createChatClient(mira).listPreviews({ type: "docs.document", id })).toEqual(["About the plan"]);
  });

  it("registers an app, browses its discussions, and handles provider errors and revoked access", async () => {
    const { owner, inventory } = await setUpFixture({ register: false });
    const page = await app.open(owner, "/settings/apps");
    await page.getByRole("button", { name: "Register an app" }).click();
    await page.getByLabel("Manifest address").fill(inventory.manifestUrl);
    await page.getByRole("button", { name: "Register", exact: true }).click();
    await page.getByRole("list", { name: "Apps" }).getByText("Inventory").waitFor();
    await checkPage(page, "item-providers");

    await createChatClient(owner).postMessage(drillRef, "The chuck is loose");
    await page.goto(`/w/${owner.workspaceId}/inbox`);
    await page.getByRole("link", { name: "App discussions" }).click();
    await page.getByRole("link", { name: "Workshop" }).click();
    await page.getByText("Olive Operator: The chuck is loose").waitFor();
    await checkPage(page, "item-container");

    await inventory.setFaults({ path: "item.fetch", status: 500 });
    await page.getByRole("link", { name: "Cordless drill" }).click();
    await page.getByRole("alert").getByText("unavailable").waitFor();
    await inventory.setFaults();
    await getMessageByText(page, "The chuck is loose").waitFor();

    await inventory.sendControlCommand({ put: { items: { id: "drill", only: [] } } });
    await createChatClient(owner).postMessage({ ...drillRef, id: "scope" }, "A change in the same container");
    await page.getByText("Not found").waitFor();
    expect(await page.getByText("The chuck is loose").count()).toBe(0);
  });
});
