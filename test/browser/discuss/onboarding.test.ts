import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import {
  expectText,
  getAssistantMessages,
  getButton,
  getUserMessages,
  submitMessage,
  waitUntilRemoved,
} from "../../support/discuss-page.ts";
import { OPERATOR } from "../../support/member.ts";
import { setUpScriptedModel } from "../../support/model.ts";

async function openSecondTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  return tab;
}

async function moveTaskAndExpectReceipt(firstTab, secondTab) {
  await submitMessage(firstTab, "Move ASG-1 to Done");
  for (const tab of [firstTab, secondTab]) {
    await expectText(tab.getByRole("list", { name: "Receipts" }), `Discuss agent, at the request of ${OPERATOR.name}`);
    await expectText(tab.getByRole("list", { name: "Receipts" }), "to Done");
    await expectText(tab.getByRole("region", { name: "Current Task" }), "Done");
    expect(await getUserMessages(tab).allInnerTexts()).toEqual(["What should I work on today?", "Move ASG-1 to Done"]);
    expect(await getAssistantMessages(tab).count()).toBe(2);
  }
}

describeInBrowser("onboarding", (app) => {
  it("goes from the setup link to a Task change with a receipt, live in two tabs, with no model", async () => {
    const page = await app.visit(`/setup#token=${app.server.setupToken}`);
    await page.getByLabel("Your name").fill(OPERATOR.name);
    await page.getByLabel(/^e-?mail/i).fill(OPERATOR.email);
    await page.getByLabel("Password", { exact: true }).fill(OPERATOR.password);
    await page.getByLabel("Workspace name").fill("Acme");
    await page.getByLabel(/sample/i).check();
    await page.getByLabel("Workspace name").press("Enter");

    const steps = page.getByRole("list", { name: "Next steps" });
    for (const step of ["Connect a model", "Import your backlog", "Invite someone", "Remove the sample data"]) {
      await expectText(steps, step);
    }
    await checkPage(page, "discuss-welcome");
    const secondTab = await openSecondTab(page);
    await getButton(page, "What should I work on today?").click();
    for (const tab of [page, secondTab])
      await getAssistantMessages(tab).getByRole("link", { name: "ASG-1", exact: true }).waitFor();
    await moveTaskAndExpectReceipt(page, secondTab);
    await checkPage(page, "discuss-receipt");

    await secondTab.getByRole("region", { name: "Current Task" }).getByRole("link").click();
    await secondTab.waitForURL(/\/tasks\/ASG-1$/);
  });

  it("works with a model, whose answer shows its tool calls, links and sources", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const model = await setUpScriptedModel(owner, [
      { calls: [{ name: "task_get", arguments: { task: "ASG-1" } }] },
      { chunks: ["Start with ", "**ASG-1**, not ASG-999."] },
    ]);
    const page = await app.open(owner);
    await page.waitForURL(/discuss$/);
    const secondTab = await openSecondTab(page);
    await submitMessage(page, "What should I work on today?");
    await getAssistantMessages(secondTab).getByRole("link", { name: "ASG-1" }).waitFor();
    expect(await getAssistantMessages(secondTab).getByRole("link", { name: "ASG-999" }).count()).toBe(0);
    await page.getByText(/^\d steps?$/).click();
    await expectText(page.getByRole("list", { name: "Tool activity" }), " ms");
    await page.getByRole("button", { name: /^Sources/ }).click();
    await expectText(page.getByRole("list", { name: "Sources" }).getByRole("link"), "ASG-1");

    await moveTaskAndExpectReceipt(page, secondTab);
    expect((await owner.requestOk("GET W/tasks/ASG-1")).status.label).toBe("Done");
    expect(await model.getRequests()).toHaveLength(2);
  });

  it("offers next steps until they are hidden, and removes the sample data", async () => {
    const owner = await app.createTeam({ sampleData: true });
    await owner.invite();
    const page = await app.open(owner);
    await page.getByRole("link", { name: "Get started" }).click();
    await page.getByRole("listitem").filter({ hasText: "Invite someone" }).getByRole("img", { name: "Done" }).waitFor();
    await getButton(page, "Remove the sample data").click();
    await getButton(page.getByRole("dialog"), "Remove").click();
    await waitUntilRemoved(page.getByRole("dialog"));
    expect((await owner.requestOk("GET W/tasks")).items).toEqual([]);
    await waitUntilRemoved(getButton(page, "Remove the sample data"));
    await getButton(page, "Hide these steps").click();
    await waitUntilRemoved(page.getByRole("link", { name: "Get started" }));
  });
});
