import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { sendMessage } from "../../support/discuss.ts";
import { getButton } from "../../support/discuss-page.ts";
import { importTasks, postWithKey } from "../../support/work.ts";

const listTaskTitles = (scope) => scope.locator("[data-task-link]").allTextContents();
const fetchTask = (member, task) => member.requestOk("GET W/tasks/{task}", { task });

describeInBrowser("the work screens", (app) => {
  async function openWithSampleData(path) {
    const owner = await app.createTeam({ sampleData: true });
    return { owner, page: await app.open(owner, path) };
  }

  it("updates My Tasks live, undoes a move, creates a Task by keyboard and passes a selection to Discuss", async () => {
    const { owner, page } = await openWithSampleData("/tasks");
    await expect.poll(() => listTaskTitles(page)).toHaveLength(3);
    await checkPage(page, "my-tasks");
    await owner.requestOk("PATCH W/tasks/ASG-6", { assignee: "me" });
    await expect.poll(() => listTaskTitles(page)).toContain("Improve onboarding");

    await getButton(page, "Status of ASG-1: In Progress").click();
    await page.getByRole("menuitemradio", { name: "Done" }).click();
    await expect.poll(() => listTaskTitles(page)).not.toContain("Write the launch announcement");
    await getButton(page, "Undo").click();
    await getButton(page, "Status of ASG-1: In Progress").waitFor();

    await page.keyboard.press("c");
    await page.getByLabel("Title").fill("<b>Call</b> the printer");
    await checkPage(page, "new-task");
    await page.getByLabel("Title").press("Enter");
    await page.getByText("Created ASG-9").waitFor();
    expect((await fetchTask(owner, "ASG-9")).title).toBe("<b>Call</b> the printer");

    await page.locator("[data-task-link]").first().focus();
    for (const key of ["x", "ArrowDown", "x"]) await page.keyboard.press(key);
    await checkPage(page, "selection");
    await getButton(page, "Ask Discuss").click();
    await getButton(page, "Remove 2 Tasks").waitFor();
  });

  it("moves a card by dragging, and proposes a bulk change whose items can be excluded", async () => {
    const { owner, page } = await openWithSampleData("/projects/ASG");
    await expect.poll(() => listTaskTitles(page)).toHaveLength(8);
    await checkPage(page, "project-list");
    await getButton(page, "Board").click();
    const getColumn = (name) => page.getByRole("region", { name, exact: true });
    await getColumn("Backlog").getByRole("listitem").dragTo(getColumn("Todo"));
    await expect.poll(() => listTaskTitles(getColumn("Todo"))).toContain("Improve onboarding");
    await checkPage(page, "project-board");

    await getButton(page, "List").click();
    for (const code of ["ASG-2", "ASG-3", "ASG-6"]) await page.getByLabel(`Select ${code}`).check();
    await getButton(page, "Priority").click();
    await page.getByRole("menuitem", { name: "Low" }).click();
    const exclusionGate = Promise.withResolvers();
    await page.route("**/exclusions", (route) => exclusionGate.promise.then(() => route.continue()));
    await page.getByLabel("Include: Change ASG-2").click();
    await expect.poll(() => getButton(page, "Approve and apply").isDisabled()).toBe(true);
    exclusionGate.resolve();
    await page.getByText("Version 2").waitFor();
    await owner.requestOk("PATCH W/tasks/ASG-3", { title: "Changed meanwhile" });
    await page.getByText("This has changed since it was proposed").waitFor();
    await checkPage(page, "proposal");
    await getButton(page, "Approve and apply").click();
    await page.getByText("Partly applied").waitFor();
    const priorities = await Promise.all(
      ["ASG-2", "ASG-3", "ASG-6"].map(async (code) => (await fetchTask(owner, code)).priority),
    );
    expect(priorities).toEqual(["urgent", "medium", "low"]);
  });

  it("edits a Task inline, and preserves a draft across a reload and a concurrent edit", async () => {
    const { owner, page } = await openWithSampleData("/tasks/asg-3");
    const commitRef = { repository: "acme/site", commit: "a1".repeat(20) };
    await owner.requestOk("POST W/tasks/ASG-3/code-references", {
      ...commitRef,
      summary: "The price table",
      path: "src/prices.ts",
      line_start: 4,
      line_end: 30,
    });
    await owner.requestOk("POST W/tasks/ASG-3/test-reports", { ...commitRef, summary: "12 tests", outcome: "passed" });
    await page.getByLabel("Title").fill("Publish prices");
    await page.getByLabel("Title").press("Enter");
    await page.getByText("Renamed ASG-3").waitFor();
    await getButton(page, "Labels: content").click();
    await page.getByLabel("Find or add a label").fill("launch");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Escape");
    await getButton(page, "Labels: content launch").waitFor();
    await getButton(page, "Add a relation").click();
    await page.getByRole("textbox", { name: "Other Task" }).fill("redirect");
    await getButton(page, "Redirect the old blog addresses").click();
    await getButton(page, "Remove the relation to ASG-5").waitFor();

    await getButton(page, "Comment").click();
    await page.getByRole("textbox", { name: "Comment" }).fill("Ready **soon**");
    for (const _ of [1, 2]) await page.keyboard.press("Enter");
    await page.getByRole("article", { name: /Comment by/ }).waitFor();
    expect((await owner.requestOk("GET W/tasks/ASG-3/comments")).items).toHaveLength(1);
    await checkPage(page, "task");

    await getButton(page, "Edit description").click();
    await page.getByLabel("The description, in Markdown").fill("My words");
    await page.reload();
    await owner.requestOk("PATCH W/tasks/ASG-3", { description: "Their words" });
    await getButton(page, "Replace with mine").click();
    await expect.poll(async () => (await fetchTask(owner, "ASG-3")).description).toBe("My words");
    await getButton(page, "Ask Discuss").click();
    await getButton(page, "Remove ASG-3").waitFor();
  });

  it("writes a Document, reviews a draft of it, and restores it from the trash", async () => {
    const { owner, page } = await openWithSampleData("/documents");
    await checkPage(page, "documents");
    await getButton(page, "New Document").click();
    await page.getByLabel("Title").fill("Runbook");
    await getButton(page, "Create Document").click();
    await getButton(page, "Add text").click();
    await page.getByLabel("The text, in Markdown").fill("## Deploy\n\nShip on Monday morning.");
    await getButton(page, "Save").click();
    await page.getByRole("heading", { name: "Deploy" }).waitFor();
    await checkPage(page, "document");

    const [documentId, documentUrl] = [page.url().split("/").at(-1), page.url()];
    const draft = await postWithKey(owner, "document-patches", {
      document_id: documentId,
      edits: [{ find: "Monday", replace: "Tuesday" }],
    });
    const createOperation = {
      tool: "task_create",
      project_id: "ASG",
      title: "Tell support",
      description: "Before the deploy.",
    };
    const proposal = await postWithKey(owner, "change-sets", {
      operations: [{ tool: "document_patch_apply", draft_id: draft.id }, createOperation],
    });
    await page.goto(proposal.review_url);
    expect([await page.locator("del").textContent(), await page.locator("ins").first().textContent()]).toEqual([
      "Monday",
      "Tuesday",
    ]);
    await checkPage(page, "proposal-draft");

    await page.goto(documentUrl);
    await getButton(page, "More actions").click();
    await page.getByRole("menuitem", { name: "Move to trash" }).click();
    await page.getByText("This Document is in the trash.").waitFor();
    await page.getByRole("link", { name: "Archive and trash" }).click();
    await checkPage(page, "trash");
    await getButton(page, "Restore Runbook").click();
    await page.getByText("No Documents are in the trash.").waitFor();
  });

  it("saves search results as evidence, and attaches its version to a Discuss draft", async () => {
    const { owner, page } = await openWithSampleData("/search");
    await page.getByRole("searchbox").fill("pricing");
    await page.getByRole("link", { name: "Launch plan" }).waitFor();
    await checkPage(page, "search");
    await getButton(page, "Save as evidence").click();
    await getButton(page, "Exclude Launch plan").click();
    await page.getByRole("heading", { name: "Evidence · Version 2" }).waitFor();
    await checkPage(page, "evidence");
    await page.getByLabel("Filter the passages").fill("yearly");
    expect(await page.getByRole("list", { name: "Passages" }).getByRole("listitem").count()).toBe(1);
    await getButton(page, "Ask Discuss about this investigation").click();
    await getButton(page, "Remove Evidence · Version 2").waitFor();
    expect((await owner.requestOk("GET W/discuss/messages")).messages).toEqual([]);
  });

  it("binds Approve in Discuss to the version on the card, after an exclusion", async () => {
    const { owner, page } = await openWithSampleData("/discuss");
    await sendMessage(owner, "Assign ASG-6 to me");
    const includeCheckbox = page.getByLabel("Include: Change ASG-6");
    await includeCheckbox.waitFor();
    await checkPage(page, "approval");
    for (const version of [2, 3]) {
      await includeCheckbox.click();
      await page.getByText(`Version ${version}`).waitFor();
    }
    await getButton(page, "Approve").click();
    await page.getByRole("list", { name: "Proposed changes" }).getByText("Applied").waitFor();
    expect((await fetchTask(owner, "ASG-6")).assignee_actor_id).toBe(owner.membershipId);
  });

  it("stores a selection when the Task count exceeds the per-message limit", async () => {
    const owner = await app.createTeam();
    await importTasks(owner, (await owner.requestOk("POST W/projects", { name: "Big" })).id, 21);
    const page = await app.open(owner, "/projects/BIG");
    await expect.poll(() => listTaskTitles(page)).toHaveLength(21);
    await page.locator("[data-task-link]").first().focus();
    for (let rowIndex = 0; rowIndex < 21; rowIndex++) for (const key of ["x", "j"]) await page.keyboard.press(key);
    await page.getByRole("region", { name: "Selected Tasks" }).getByRole("button", { name: "Ask Discuss" }).click();
    await getButton(page, "Remove 21 Tasks").waitFor();
  });

  it("removes a Project from another member's page when it is made private", async () => {
    const { owner, page } = await openWithSampleData("/projects");
    const memberPage = await app.open(await owner.invite("member"), "/tasks/ASG-1");
    await memberPage.getByLabel("Title").waitFor();
    await checkPage(page, "projects");
    await page.goto(`/w/${owner.workspaceId}/projects/ASG/settings`);
    await page.getByRole("checkbox", { name: /Private/ }).check();
    await checkPage(page, "project-settings");
    await getButton(page, "Save").click();
    await memberPage.getByText("Not found").waitFor();
    await expect.poll(() => memberPage.getByText("Website launch").count()).toBe(0);

    await page.goto(`/w/${owner.workspaceId}/settings/github`);
    await getButton(page, "Create a webhook address").click();
    expect(await page.getByRole("textbox", { name: "Payload URL" }).inputValue()).toContain("/api/v1/github/");
    await checkPage(page, "github");
  });
});
