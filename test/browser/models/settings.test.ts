import { expect, it } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { clickButton } from "../../support/discuss-page.ts";
import { beginOAuth } from "../../support/mcp.ts";
import { setUpScriptedModel } from "../../support/model.ts";

describeInBrowser("Agents and connected apps", (app) => {
  it("an admin defines and pauses an Agent, and a member sees it change without controls", async () => {
    const owner = await app.createTeam();
    const project = await owner.requestOk("POST W/projects", { name: "Website", key: "WEB" });
    const { providerId } = await setUpScriptedModel(owner);
    const memberPage = await app.open(await owner.invite(), "/settings/agents");
    await memberPage.getByText("No Agents yet").waitFor();
    const page = await app.open(owner, "/settings/agents");
    await clickButton(page, "New Agent");
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Name").fill("Reviewer");
    await dialog.getByLabel("Instructions").fill("Look for missing acceptance criteria.");
    await dialog.getByLabel("Provider").selectOption("Scripted");
    await dialog.getByLabel("Access").selectOption("Read only");
    await dialog.getByLabel("Projects", { exact: true }).selectOption("Only some");
    await dialog.getByLabel("Website").check();
    await checkPage(page, "agents-dialog");
    await clickButton(dialog, "Save");
    await clickButton(page, "Actions for Reviewer");
    await page.getByRole("menuitem", { name: "Pause" }).click();

    await memberPage.getByText("Paused").waitFor();
    expect(await memberPage.getByRole("button", { name: /New Agent|Actions for/ }).count()).toBe(0);
    await checkPage(page, "agents");
    expect(await owner.requestOk("GET /api/v1/agents")).toMatchObject([
      { ai_provider_id: providerId, permissions: { access: "read", project_ids: [project.id], operations: null } },
    ]);
  });

  it("a signed-out member signs in, allows an app, and later disconnects it", async () => {
    const member = await (await app.createTeam()).invite();
    const oauthClient = await beginOAuth(app.server, { name: "<b>Desk</b>" });
    const page = await app.visit(oauthClient.consentUrl.href);
    await page.getByLabel(/e-?mail/i).fill(member.email);
    await page.getByLabel("Password", { exact: true }).fill(member.password);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Connect <b>Desk</b>?" }).waitFor();
    await checkPage(page, "consent");
    await page.getByLabel("Read only").check();
    await clickButton(page, "Allow");
    await page.waitForURL(/[?&]code=/);
    const mcpClient = await oauthClient.finish(page.url());
    expect(await mcpClient.listToolNames()).not.toContain("task_update");

    await page.goto(`/w/${member.workspaceId}/settings/connected-apps`);
    await checkPage(page, "connected-apps");
    await clickButton(page, "Disconnect <b>Desk</b>");
    await clickButton(page.getByRole("dialog"), "Disconnect");
    await page.getByText("No apps are connected").waitFor();
    await expect(mcpClient.listToolNames()).rejects.toThrow();
  });

  it("Deny redirects with access_denied, and a tampered redirect_uri is rejected", async () => {
    const owner = await app.createTeam();
    const { consentUrl } = await beginOAuth(app.server);
    const page = await app.open(owner, "/settings/connected-apps");
    await page.goto(consentUrl.href);
    await clickButton(page, "Deny");
    await page.waitForURL(/error=access_denied.*state=the-state/);
    consentUrl.searchParams.set("redirect_uri", "https://other.example/cb");
    await page.goto(consentUrl.href);
    await page.getByText("The app's request is not valid").waitFor();
    expect(await page.getByRole("button", { name: "Allow" }).count()).toBe(0);
    expect((await owner.requestOk("GET W/connected-apps")).items).toEqual([]);
  });
});
