import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { encode } from "fast-png";
import { expect, it } from "vitest";
import { fileLimits } from "../../../shared/api/files/limits.ts";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import {
  expectText,
  getAssistantMessages,
  getButton,
  getComposer,
  seedHistory,
  waitUntilRemoved,
} from "../../support/discuss-page.ts";
import { buildPdf } from "../../support/documents.ts";
import { setUpScriptedModel } from "../../support/model.ts";

const createFilePayload = (name, bytes) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes) });
const png = encode({ width: 40, height: 20, data: new Uint8Array(3200).fill(200) });

async function chooseFiles(page, control, ...files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), control.click()]);
  await chooser.setFiles(files);
}

async function downloadFile(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return createFilePayload(download.suggestedFilename(), readFileSync(await download.path()));
}

/** Dispatches a drop or paste event with a text file on the composer. */
const dispatchFileEvent = (page, type, name) =>
  getComposer(page).evaluate(
    (target, [type, name]) => {
      const data = new DataTransfer();
      data.items.add(new File([`Text of ${name}`], name));
      const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      target.dispatchEvent(type === "drop" ? new DragEvent(type, init) : new ClipboardEvent(type, init));
    },
    [type, name],
  );

describeInBrowser("files, imports and exports", (app) => {
  const getAttachmentTray = (page) => page.getByRole("list", { name: "Attachments" });

  it("downscales an image that exceeds the model provider's size limit", async () => {
    const owner = await app.createTeam();
    const page = await app.open(owner, "/discuss");
    await getComposer(page).waitFor();
    await page.getByRole("button", { name: /^Add/ }).click();
    const noiseImage = encode({ width: 2400, height: 1800, channels: 3, data: randomBytes(2400 * 1800 * 3) });
    const picker = page.getByRole("menuitem", { name: "Attach files" });
    const reservationRequest = page.waitForRequest("**/discuss/uploads");
    await chooseFiles(page, picker, { ...createFilePayload("photo.png", noiseImage), mimeType: "image/png" });
    expect((await reservationRequest).postDataJSON().content_length).toBeLessThan(fileLimits.modelImage.bytes);
    await getButton(page, "Remove photo.jpg").waitFor();
  });

  it("attaches by button, drop and paste, then previews, downloads and deletes", async () => {
    const owner = await app.createTeam();
    const model = await setUpScriptedModel(owner, ["Read them all."]);
    const page = await app.open(owner, "/discuss");
    await getComposer(page).waitFor();
    await page.getByRole("button", { name: /^Add/ }).click();
    const picker = page.getByRole("menuitem", { name: "Attach files" });
    await chooseFiles(
      page,
      picker,
      createFilePayload("dot.png", png),
      createFilePayload("locked.pdf", buildPdf([["Secret"]], { locked: true })),
    );
    await expectText(getAttachmentTray(page).getByRole("alert"), "This file is encrypted");
    await getButton(page, "Remove dot.png").waitFor();
    await checkPage(page, "attach-tray");
    await dispatchFileEvent(page, "drop", "dropped.txt");
    await getButton(page, "Remove dropped.txt").waitFor();
    await dispatchFileEvent(page, "paste", "pasted.txt");
    await getButton(page, "Remove pasted.txt").waitFor();

    await page.reload();
    await getButton(page, "Remove pasted.txt").waitFor();
    await getComposer(page).press("Enter");
    await expectText(getAssistantMessages(page), "Read them all.");
    expect(JSON.stringify(await model.getRequests())).toMatch(
      /Text of dropped.txt.*Text of pasted.txt.*data:image\/png/,
    );
    await waitUntilRemoved(getAttachmentTray(page));
    await checkPage(page, "attach-sent");

    await getButton(page, "Preview dot.png").click();
    await expect.poll(() => page.getByRole("img", { name: "dot.png" }).evaluate((img) => img.naturalWidth)).toBe(40);
    await page.keyboard.press("Escape");
    expect(await downloadFile(page, getButton(page, "Download pasted.txt"))).toEqual(
      createFilePayload("pasted.txt", "Text of pasted.txt"),
    );
    await getButton(page, "Delete pasted.txt").click();
    await getButton(page.getByRole("dialog"), "Delete").click();
    await expectText(page.getByRole("list", { name: "Attached files" }), "Deleted");
  });

  it("shows progress, disables Send during an upload, and releases the storage of a cancelled upload", async () => {
    const owner = await app.createTeam();
    const page = await app.open(owner, "/discuss", {
      beforeLoad: (page) => page.route("**/api/v1/uploads/*", () => {}),
    });
    await getComposer(page).fill("Wait for it");
    await page.locator("input[type=file]").waitFor({ state: "attached" });
    await page.getByRole("button", { name: /^Add/ }).click();
    await chooseFiles(
      page,
      page.getByRole("menuitem", { name: "Attach files" }),
      createFilePayload("slow.txt", "slow"),
      createFilePayload("empty.txt", ""),
    );
    await expectText(getAttachmentTray(page), "This file is empty.");
    await page.getByRole("progressbar", { name: "Uploading slow.txt" }).waitFor();
    const getUsedBytes = async () => (await owner.requestOk("GET W/storage")).used_bytes;
    await expect.poll(getUsedBytes).toBe(4);
    expect(await getButton(page, "Send").isDisabled()).toBe(true);
    await getButton(page, "Cancel slow.txt").click();
    await expect.poll(getUsedBytes).toBe(0);
    expect(await getButton(page, "Send").isDisabled()).toBe(false);
  });

  it("imports a backlog through mapping, a date question and a dry run, then undoes it", async () => {
    const owner = await app.createTeam();
    await owner.requestOk("POST W/projects", { name: "Website", key: "WEB" });
    const page = await app.open(owner, "/settings/import");
    await checkPage(page, "import-start");
    const csv =
      "Story,Status,Due,Owner,Priority\nLaunch,Legal,03/04/2027,Ana Silva,High\nPolish,Doing,,,Spicy\n,Doing,,,";
    await chooseFiles(page, getButton(page, "Choose a file"), createFilePayload("backlog.csv", csv));
    await expectText(page.getByRole("status"), "Choose the column that holds");
    await page.getByLabel("Import Story as").selectOption("Title");
    await page.getByLabel("Legal becomes").selectOption("In Review");
    expect(await getButton(page, "Dry run").isDisabled()).toBe(true);
    await page.getByLabel("Day first").check();
    await getButton(page, "Dry run").click();
    await expectText(page.getByRole("status"), "Would create 2 Tasks, update 0 and skip 1 row. 2 problems.");
    await checkPage(page, "import-dry-run");
    expect((await owner.request("GET W/tasks/WEB-1")).status).toBe(404);

    await getButton(page, "Import 3 rows").click();
    await expectText(page.getByRole("status"), "Created 2 Tasks");
    await getButton(page, "Undo").waitFor();
    await checkPage(page, "import-done");
    expect(await owner.requestOk("GET W/tasks/WEB-1")).toMatchObject({
      due_on: "2027-04-03",
      status: { label: "In Review" },
    });
    await getButton(page, "Undo").click();
    await getButton(page, "Undo import").click();
    await page.getByText("Undone", { exact: true }).waitFor();
    expect((await owner.requestOk("GET W/tasks")).items).toEqual([]);
  });

  it("moves a Workspace and a history to another Workspace", async () => {
    const [sourceOwner, targetOwner] = [await app.createTeam({ sampleData: true }), await app.createTeam()];
    await seedHistory(sourceOwner, 4);
    const getLink = (page, name) => page.getByRole("link", { name });
    const sourcePage = await app.open(sourceOwner, "/settings/export");
    await checkPage(sourcePage, "export");
    expect(String((await downloadFile(sourcePage, getLink(sourcePage, "Download CSV"))).buffer)).toContain('"ASG-1"');
    const archive = await downloadFile(sourcePage, getLink(sourcePage, "Download archive"));
    await getLink(sourcePage, "Your history").click();
    const history = await downloadFile(sourcePage, getLink(sourcePage, "JSON Lines"));

    const targetPage = await app.open(targetOwner, "/settings/export");
    await chooseFiles(targetPage, getButton(targetPage, "Import an archive"), archive);
    await expectText(targetPage.getByRole("status"), "Invite your team");
    expect((await targetOwner.request("GET W/tasks/ASG-1")).status).toBe(200);
    await getLink(targetPage, "Your history").click();
    await chooseFiles(targetPage, getButton(targetPage, "Import a history"), history);
    await expectText(targetPage.getByRole("status"), "Imported 4 messages.");
    await chooseFiles(targetPage, getButton(targetPage, "Import a history"), history);
    await expectText(targetPage.getByRole("alert"), "already has messages");
    await checkPage(targetPage, "history");
  });
});
