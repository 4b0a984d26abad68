import { once } from "node:events";
import { serve } from "@hono/node-server";
import { afterAll, expect, it } from "vitest";
import { createInventoryApp } from "../../../examples/inventory/app.ts";
import { checkPage, describeInBrowser } from "../../support/browser.ts";
import { createChatClient } from "../../support/items.ts";
import { setUpScriptedModel } from "../../support/model.ts";

const sites = {};

/**
 * Starts listening before the app exists: Colloquy needs the site's origin at startup, and the app needs Colloquy's
 * URL.
 */
async function startSiteServer(name) {
  const server = serve({
    fetch: (request) => sites[name].app.fetch(request),
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  });
  await once(server, "listening");
  sites[name] = { server, origin: `http://127.0.0.1:${server.address().port}` };
  return sites[name].origin;
}

async function createServerSettings() {
  await startSiteServer("unlisted");
  return { ALLOWED_ORIGINS: await startSiteServer("listed") };
}

afterAll(() => {
  for (const { server } of Object.values(sites)) server.close().closeAllConnections();
});

describeInBrowser(
  "the inventory example, on its own origin",
  (app) => {
    /** Follows the setup steps in docs/embedding.md. */
    async function installInventoryApp(site, tokenSeconds = undefined) {
      const owner = await app.createTeam();
      const account = await owner.requestOk("POST W/service-accounts", { name: "Inventory" });
      const { token } = await owner.createScopedClient({ membership_id: account.id, scopes: ["assign:admin"] });
      const { origin } = site;
      site.app = await createInventoryApp({
        origin,
        colloquyUrl: app.server.url,
        workspaceId: owner.workspaceId,
        serviceToken: token,
        tokenSeconds,
      });
      await owner.requestOk("POST W/apps", { manifest_url: `${origin}/colloquy/manifest` });
      return owner;
    }

    async function signIn(site, name) {
      const page = await app.visit(site.origin);
      const tokenRequests = [];
      page.on("request", (request) => request.url().endsWith("/api/colloquy-token") && tokenRequests.push(request));
      await page.getByRole("button", { name }).click();
      async function submitText(label, text) {
        await page.getByRole("textbox", { name: label }).fill(text);
        await page.keyboard.press("Enter");
      }
      const discussion = page.getByRole("region", { name: "Discussion" });
      const assistant = page.getByRole("complementary", { name: "Assistant" });
      const expectMessages = (...texts) =>
        expect.poll(() => discussion.locator("article p").allTextContents()).toEqual(texts);
      return { page, tokenRequests, submitText, discussion, assistant, expectMessages };
    }

    it("gives two users a shared discussion and private assistants, with no Colloquy sign-in", async () => {
      const owner = await installInventoryApp(sites.listed);
      const ref = { type: "inventory.item", id: "drill" };
      const model = await setUpScriptedModel(owner, [
        { chunks: ["There are ", "three."], holdAfter: 1 },
        { calls: [{ name: "chat_discussion_post", arguments: { ref, body: "I will order two." } }] },
        "Posted.",
      ]);
      const [buyer, technician] = [
        await signIn(sites.listed, "Demo Buyer"),
        await signIn(sites.listed, "Demo Technician"),
      ];

      await technician.submitText("Message", "One is broken.");
      await buyer.expectMessages("One is broken.");
      await buyer.submitText("Ask about this item", "How many do we have?");
      await buyer.assistant.getByText("There are").waitFor();
      await model.release();
      await buyer.assistant.getByText("There are three.").waitFor();
      expect(JSON.stringify((await model.getRequests())[0].messages)).toContain("3 in stock");

      await buyer.submitText("Ask about this item", "Say that I will order two");
      await buyer.assistant.getByRole("button", { name: "Approve" }).waitFor();
      await checkPage(buyer.page, "example-inventory");
      await buyer.assistant.getByRole("button", { name: "Approve" }).click();
      await technician.expectMessages("One is broken.", "I will order two.");
      await technician.discussion.getByText("via Assistant").waitFor();
      expect(await technician.assistant.locator("article").count()).toBe(0);
      expect(await createChatClient(owner).listPreviews(ref)).toEqual(["I will order two.", "One is broken."]);

      await technician.page.getByRole("link", { name: "Nitrile gloves" }).click();
      await technician.discussion.getByText("You can read this discussion, but not write in it.").waitFor();
      expect((await buyer.page.context().cookies()).map((cookie) => cookie.name)).toEqual(["inventory_user"]);
    });

    it("recovers from token expiry and a Colloquy restart", async () => {
      const owner = await installInventoryApp(sites.listed, 4);
      const ref = { type: "inventory.item", id: "drill" };
      const buyer = await signIn(sites.listed, "Demo Buyer");
      await buyer.submitText("Message", "Before");
      await buyer.expectMessages("Before");

      const initialTokenCount = buyer.tokenRequests.length;
      await expect.poll(() => buyer.tokenRequests.length).toBeGreaterThan(initialTokenCount);
      await createChatClient(owner).postMessage(ref, "After the expiry");
      await buyer.expectMessages("Before", "After the expiry");

      await app.server.restart(async () => {
        await buyer.discussion.getByText("Reconnecting").waitFor();
        await buyer.submitText("Ask about this item", "Post to this item: Asked while it was down");
      });
      await createChatClient(owner).postMessage(ref, "After the restart");
      await buyer.assistant.getByRole("button", { name: "Approve" }).click();
      await buyer.expectMessages("Before", "After the expiry", "After the restart", "Asked while it was down");
      expect(await buyer.assistant.getByText("Post to this item: Asked while it was down").count()).toBe(1);
    });

    it("is rejected from an origin outside ALLOWED_ORIGINS, even with a valid token", async () => {
      const owner = await installInventoryApp(sites.unlisted);
      const buyer = await signIn(sites.unlisted, "Demo Buyer");
      await buyer.discussion.getByRole("alert").getByText("Colloquy could not be reached").waitFor();

      const { token } = await (await buyer.page.request.post(`${sites.unlisted.origin}/api/colloquy-token`)).json();
      const buyerClient = owner.withToken(token);
      expect((await buyerClient.request("GET W")).status).toBe(200);
      const rejectedResponse = await buyerClient.request("GET W", {}, { headers: { Origin: sites.unlisted.origin } });
      expect([rejectedResponse.status, rejectedResponse.body.error.code]).toEqual([403, "origin_not_allowed"]);
    });
  },
  { settings: createServerSettings },
);
