import { afterAll, expect, it, onTestFinished } from "vitest";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { clickButton } from "../../support/discuss-page.ts";
import { OPERATOR, PASSWORD } from "../../support/member.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { startOidcProvider } from "../../support/oidc-provider.ts";
import { startWebhookReceiver } from "../../support/webhook-receiver.ts";

const provider = await startOidcProvider();
afterAll(provider.stop);

const fillField = (page, label, value) => page.getByLabel(label, { exact: true }).fill(value);
const waitForText = (page, text) => page.getByText(text).first().waitFor();
const waitForWorkspacePage = (page) => page.waitForURL(/\/w\/ws_/);

async function readSecretAndClose(page, label) {
  const value = await page.getByRole("textbox", { name: label }).inputValue();
  await clickButton(page, "Done");
  return value;
}

async function signIn(page, email, password) {
  await fillField(page, "E-mail", email);
  await fillField(page, "Password", password);
  await page.keyboard.press("Enter");
}

function defineTests(app) {
  it("sets up a new server from the printed link, in the browser's timezone", async () => {
    provider.serve(app.server.url);
    await (await app.visit("/")).waitForURL("**/setup");
    const page = await app.visit(`/setup#token=${app.server.setupToken}`, { timezoneId: "Europe/Budapest" });
    await fillField(page, "Your name", OPERATOR.name);
    await fillField(page, "E-mail", OPERATOR.email);
    await fillField(page, "Password", OPERATOR.password);
    await fillField(page, "Workspace name", "Orchard");
    await checkPage(page, "setup");
    await clickButton(page, "Create Workspace");
    await waitForWorkspacePage(page);
    const { account } = await page.evaluate(async () => (await fetch("/api/v1/session")).json());
    expect(account).toMatchObject({ operator: true, timezone: "Europe/Budapest" });

    await page.goto("/workspaces");
    await fillField(page, "New Workspace", "Second");
    await checkPage(page, "workspaces");
    await clickButton(page, "Create Workspace");
    await page.getByRole("button", { name: /^Second: Workspace/ }).waitFor();
  });

  it("signs in and redirects to the requested page, but never to another site", async () => {
    const member = await (await app.createTeam()).invite();
    const path = `/w/${member.workspaceId}/settings/account`;
    const page = await app.visit(path);
    await signIn(page, member.email, "a wrong password");
    await waitForText(page, "e-mail address or password is wrong");
    await checkPage(page, "sign-in");
    await signIn(page, member.email, PASSWORD);
    await page.waitForURL(`**${path}`);

    const externalRedirectPage = await app.visit(
      `/sign-in?next=${encodeURIComponent(provider.issuer.slice("http:".length))}`,
    );
    await signIn(externalRedirectPage, member.email, PASSWORD);
    await waitForWorkspacePage(externalRedirectPage);
  });

  it("invites a member, changes their role and removes them, which revokes their open page", async () => {
    const page = await app.open(await app.createTeam(), "/settings/members");
    await clickButton(page, "Invite");
    await fillField(page, "E-mail", "ines@example.test");
    await clickButton(page, "Make link");
    const link = await readSecretAndClose(page, "Invitation link");
    await waitForText(page, "ines@example.test");

    const inviteePage = await app.visit(link);
    await fillField(inviteePage, "Your name", "Inês");
    await fillField(inviteePage, "Password", PASSWORD);
    await checkPage(inviteePage, "invite");
    await clickButton(inviteePage, "Join Workspace");
    await waitForWorkspacePage(inviteePage);
    await waitForText(await app.visit(link), "was used, withdrawn or has expired");

    await page.getByLabel("Role of Inês").selectOption("admin");
    await checkPage(page, "members");
    await clickButton(page, "Remove Inês");
    await clickButton(page, "Remove and erase");
    await waitForText(inviteePage, "There is no page here");
  });

  it("joins through single sign-on, and explains a rejected sign-in", async () => {
    const { invitation_token: invitationToken } = await (await app.createTeam()).requestOk("POST W/invitations", {
      email: "sam@example.test",
    });
    provider.signIn({ sub: "sam", name: "Sam", email: "sam@example.test" });
    const page = await app.visit("/sign-in");
    await clickButton(page, "Continue with Example ID");
    await waitForText(page, "Ask an admin for an invitation");

    await page.goto(`/invite#token=${invitationToken}`);
    await clickButton(page, "Continue with Example ID");
    await page.getByLabel("Your name").waitFor({ state: "detached" });
    await clickButton(page, "Join Workspace");
    await waitForWorkspacePage(page);
  });

  it("resets a password by the operator's link, changes it, and leaves the Workspace", async () => {
    const operator = await app.createTeam();
    const member = await operator.invite();
    const operatorPage = await app.open(operator, "/settings/account");
    await fillField(operatorPage, "Their e-mail", member.email);
    await checkPage(operatorPage, "account");
    await clickButton(operatorPage, "Make reset link");

    const page = await app.visit(await readSecretAndClose(operatorPage, "Reset link"));
    await fillField(page, "New password", "from the link");
    await checkPage(page, "reset");
    await clickButton(page, "Set password and sign in");
    await waitForWorkspacePage(page);

    await page.goto(`/w/${member.workspaceId}/settings/account`);
    await clickButton(page, "Change password");
    await fillField(page, "Current password", "from the link");
    await fillField(page, "New password", "my own choice");
    await page.keyboard.press("Enter");
    await waitForText(page, "Password changed");
    await member.anonymous.requestOk("POST /api/v1/session", { email: member.email, password: "my own choice" });

    await page.getByRole("link", { name: "General" }).click();
    await waitForText(page, "Leave this Workspace");
    await checkPage(page, "general");
    await clickButton(page, "Leave");
    await clickButton(page, "Leave and erase");
    await waitForText(page, "You are in no Workspace");
  });

  it("issues and revokes a token for one Project, and one for a service account", async () => {
    const owner = await app.createTeam({ sampleData: true });
    await owner.requestOk("POST W/projects", { name: "Chosen", key: "CHO" });
    const page = await app.open(owner, "/settings/tokens");
    await clickButton(page, "New token");
    await fillField(page, "Name", "Nightly");
    await page.getByLabel("Only certain Projects").check();
    await page.getByRole("dialog").getByLabel("Chosen").check();
    await checkPage(page, "new-token");
    await clickButton(page, "Create token");
    const nightlyClient = owner.withToken(await readSecretAndClose(page, "Token"));
    expect((await nightlyClient.requestOk("GET W/projects")).items.map(({ key }) => key)).toEqual(["CHO"]);
    await checkPage(page, "tokens");
    await clickButton(page, "Revoke Nightly");
    await clickButton(page, "Revoke");
    await expect.poll(async () => (await nightlyClient.request("GET W")).status).toBe(401);

    await page.getByRole("link", { name: "Service accounts" }).click();
    await clickButton(page, "New service account");
    await fillField(page, "Name", "Inventory");
    await clickButton(page, "Create");
    await clickButton(page, "New token");
    await fillField(page, "Name", "Backend");
    await clickButton(page, "Create token");
    await owner
      .withToken(await readSecretAndClose(page, "Token"))
      .requestOk("PUT /api/v1/service/members/1", { name: "Ada" });
    await checkPage(page, "service-accounts");
  });

  it("shows usage and failures, and sets the balance", async () => {
    const owner = await app.createTeam();
    await setUpScriptedModel(owner, [
      { text: "Once", usage: { input: 12_000, cached: 9000, output: 300 } },
      { status: 401 },
    ]);
    await sendAndWaitForResponse(owner, "Tell me a story");
    await sendAndWaitForResponse(owner, "Tell me another");
    await expect.poll(async () => (await owner.requestOk("GET W/usage")).items[0]?.failures).toBe(1);
    const page = await app.open(owner, "/settings/billing");
    await waitForText(page, "scripted: 1 failure");
    expect(await page.getByText("75%", { exact: true }).count()).toBe(2);
    await clickButton(page, "Change");
    await fillField(page, "Credits", "0");
    await clickButton(page, "Save");
    await waitForText(page, "Credits have run out");
    await checkPage(page, "billing");
  });

  it("adds a webhook, tests it and resends a delivery", async () => {
    const receiver = await startWebhookReceiver();
    onTestFinished(receiver.stop);
    const page = await app.open(await app.createTeam(), "/settings/webhooks");
    await clickButton(page, "New webhook");
    await fillField(page, "Address", receiver.url);
    await checkPage(page, "new-webhook");
    await clickButton(page, "Create");
    await clickButton(page, "Show secret");
    expect(await page.getByRole("textbox", { name: "Signing secret" }).inputValue()).toMatch(/^whsec_/);
    await clickButton(page, "Send a test");
    await waitForText(page, "Delivered");
    await clickButton(page, "Resend");
    await expect.poll(() => receiver.receivedRequests.length).toBe(2);
    await checkPage(page, "webhook");
  });

  it("serves the API reference and the operator's account recovery page", async () => {
    const page = await app.visit("/reference");
    await fillField(page, "Search routes", "POST W/tokens");
    await page.getByText("Issue a token for yourself").click();
    await waitForText(page, "project_ids");
    await checkPage(page, "reference");

    await page.goto("/recover");
    await fillField(page, "Setup token", app.server.setupToken);
    await checkPage(page, "recover");
    await clickButton(page, "Reset the operator's password");
    await waitForText(page, "Choose a new password");
  });
}

describeInBrowser("accounts and team settings", defineTests, { settings: provider.settings });
