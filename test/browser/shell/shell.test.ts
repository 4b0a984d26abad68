import { globSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { checkPage, describeInBrowser, viewports, waitUntilLoaded } from "../../support/browser.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { expectText, getButton, getComposer, waitUntilRemoved } from "../../support/discuss-page.ts";

const getMainNavigation = (page) => page.getByRole("navigation", { name: "Main" });

describeInBrowser("the shell", (app) => {
  it("loads Discuss with under 200 KB of gzipped script and a strict Content-Security-Policy", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const scriptPaths = new Set();
    const recordScriptRequest = (request) =>
      /\/assets\/.*\.js$/.test(request.url()) && scriptPaths.add(new URL(request.url()).pathname);
    const page = await app.open(owner, "/discuss", { beforeLoad: (page) => page.on("request", recordScriptRequest) });
    await expectText(page.getByRole("list", { name: "Next steps" }), "Remove the sample data");
    await page.waitForLoadState("networkidle");
    // The size budget includes the cards that the first page of history can contain.
    await sendAndWaitForResponse(owner, "Move ASG-1 to Done");
    await expectText(page.getByRole("region", { name: "Current Task" }), "Done");
    await sendAndWaitForResponse(owner, "Create a task in ASG: Paint the zebra");
    await expectText(page.getByRole("region", { name: "Approval" }), "New Task in");
    const gzippedBytes = [...scriptPaths].reduce(
      (sum, path) => sum + gzipSync(readFileSync(`dist/web${path}`)).length,
      0,
    );
    expect(gzippedBytes).toBeGreaterThan(0);
    expect(gzippedBytes).toBeLessThan(200_000);
    const containsZod = (file) => readFileSync(file, "utf8").includes("ZodError");
    expect(globSync("dist/web/assets/*.js").filter(containsZod)).toEqual([]);

    const policy = (await fetch(page.url())).headers.get("Content-Security-Policy");
    expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  });

  it("puts Discuss above Inbox, and opens it with G only outside a text field", async () => {
    const page = await app.open(await app.createTeam(), "/start");
    await getMainNavigation(page).waitFor();
    expect((await getMainNavigation(page).getByRole("link").allInnerTexts()).slice(0, 2)).toEqual(["Discuss", "Inbox"]);
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").press("g");
    await page.keyboard.press("Escape");
    await waitUntilRemoved(page.getByRole("dialog"));
    expect(page.url()).toMatch(/start$/);
    await page.keyboard.press("g");
    await getComposer(page).waitFor();
  });

  it("starts with a skip link, and restores focus after a menu or dialog closes", async () => {
    const page = await app.open(await app.createTeam(), "/start");
    const getFocusedLabel = () =>
      page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    await waitUntilLoaded(page);
    await page.keyboard.press("Tab");
    expect(await getFocusedLabel()).toBe("Skip to content");
    await page.keyboard.press("Tab");
    for (const [key, role] of [
      ["Enter", "menu"],
      ["Control+k", "dialog"],
    ]) {
      await page.keyboard.press(key);
      await page.getByRole(role).waitFor();
      await page.keyboard.press("Escape");
      await waitUntilRemoved(page.getByRole(role));
      await expect.poll(getFocusedLabel).toBe("Acme: Workspace and account menu");
    }
  });

  it("finds work and pages from the command palette", async () => {
    const owner = await app.createTeam({ sampleData: true });
    const { id: projectId } = await owner.requestOk("GET W/projects/ASG");
    const { code } = await owner.requestOk("POST W/tasks", { project_id: projectId, title: "Zebra crossing" });
    const page = await app.open(owner, "/discuss");
    await getComposer(page).press("Control+k");
    await page.getByRole("combobox").waitFor();
    await checkPage(page, "palette");
    await page.keyboard.type("zebra");
    await page.getByRole("option", { name: /Zebra crossing/, selected: true }).waitFor();
    await page.keyboard.press("Enter");
    await page.waitForURL(new RegExp(`/tasks/${code}$`));
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill("members");
    await page.keyboard.press("Enter");
    await page.waitForURL(/settings\/members$/);
  });

  it("switches Workspace and theme, and shows nothing of one Workspace in another", async () => {
    const northwindOwner = await app.createTeam({ name: "Northwind" });
    await app.createTeam({ name: "Southwind" });
    await sendAndWaitForResponse(northwindOwner, "Only in the north");
    const page = await app.open(northwindOwner, "/discuss");
    await expectText(page.getByRole("log"), "Only in the north");
    const menu = page.getByRole("button", { name: /Workspace and account menu/ });
    await menu.press("Enter");
    await page.getByRole("menuitemradio", { name: "Southwind" }).click();
    await page.getByText(/How can I help/).waitFor();
    await menu.click();
    await page.getByRole("menuitemradio", { name: "Dark" }).click();
    await page.reload();
    await getComposer(page).waitFor();
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(14, 15, 18)");
  });

  it("shows a drawer on a phone, and hides settings that the role cannot use", async () => {
    const viewer = await (await app.createTeam()).invite("viewer");
    const page = await app.open(viewer, "/discuss", { viewport: viewports.phone });
    await getButton(page, "Open navigation").click();
    await getMainNavigation(page).getByRole("link", { name: "Settings" }).click();
    await getMainNavigation(page).getByRole("link", { name: "Remembered approvals" }).waitFor();
    expect(await getMainNavigation(page).getByRole("link", { name: "Webhooks" }).count()).toBe(0);
    await getMainNavigation(page).getByRole("link", { name: "Remembered approvals" }).click();
    await waitUntilRemoved(page.getByRole("dialog"));
    await page.getByRole("heading", { name: "Remembered approvals" }).waitFor();
  });

  it("leaves a Workspace when the membership ends, and signs out in every tab", async () => {
    const owner = await app.createTeam();
    const [removedMember, signingOutMember] = [await owner.invite(), await owner.invite()];
    const page = await app.open(removedMember, "/discuss");
    await getComposer(page).waitFor();
    await owner.requestOk(`DELETE W/members/${removedMember.membershipId}`);
    await waitUntilRemoved(getComposer(page));

    const tab = await app.open(signingOutMember, "/discuss");
    const secondTab = await tab.context().newPage();
    await secondTab.goto(tab.url());
    await getComposer(secondTab).waitFor();
    await tab.getByRole("button", { name: /Workspace and account menu/ }).click();
    await tab.getByRole("menuitem", { name: "Sign out" }).click();
    await secondTab.waitForURL(/\/sign-in\?next=.*discuss/);
  });
});
