import { env } from "cloudflare:workers";
import { createLocalJWKSet, jwtVerify } from "jose";
import { describe, expect, it } from "vitest";
import { inventoryManifest } from "../../../examples/inventory/queries.ts";
import { createAssistantCaller } from "../../../shared/api/core/caller.ts";
import { resolveItemAccess } from "../../../shared/server/items/access.ts";
import { ItemRequestContext } from "../../../shared/server/items/request-context.ts";
import { SECOND } from "../../../shared/utilities/time.ts";
import { createChatClient, createInventoryFixture, freezeClock, getStatusAndCode } from "../../support/items.ts";
import { createTestClient } from "../../support/member.ts";
import { createTeam, workerTransport } from "../../support/team.ts";

const drillRef = { type: "inventory.item", id: "drill" };
const workshop = { ref: { type: "inventory.collection", id: "workshop" }, title: "Workshop" };
const buildViewResponse = (view) => ({
  body: { data: { view: { title: "Drill", permission: "read", container: workshop, ...view } } },
});

async function createFixture(options = {}) {
  const owner = await createTeam();
  return { owner, chat: createChatClient(owner), app: await createInventoryFixture(owner, options) };
}

const verifyTokenClaims = async (app, call) =>
  (await jwtVerify(call.headers.authorization.slice("Bearer ".length), createLocalJWKSet(app.jwks))).payload;

describe("reading an app's items", () => {
  it("reads the item once and then its container once, for every execution and review", async () => {
    const { chat, app } = await createFixture();
    const id = await chat.postMessage(drillRef, "Hello");
    await chat.list({ ref: drillRef });
    await chat.read(id);
    await chat.review("discussion.post", { ref: drillRef, body: "x" });
    await chat.review("message.edit", { id, revision: 0, body: "x" });
    await chat.edit({ id, revision: 0, body: "x" });
    await chat.review("message.delete", { id, revision: 1 });
    await chat.delete({ id, revision: 1 });
    await chat.read(`${id.slice(0, 4)}000000`);

    const expectedReads = [
      ["/queries/item.fetch", { id: "drill" }],
      ["/queries/collection.read", { id: "workshop" }],
    ];
    expect((await app.calls()).map((call) => [call.path, call.input])).toEqual(Array(8).fill(expectedReads).flat());
  });

  it("sends a 30-second token for one Query instead of the caller's credential", async () => {
    const { owner, app } = await createFixture();
    const headers = { "X-Request-ID": "trace-1", "x-cloud-locale": "de" };
    await createChatClient(owner.session).query("chat/discussion.list", { ref: drillRef }, { headers });
    await createChatClient(owner).list({ ref: drillRef });

    const [firstCall, secondCall] = await app.calls();
    const claims = await verifyTokenClaims(app, firstCall);
    expect(claims).toMatchObject({
      iss: "http://colloquy.test",
      aud: app.manifestUrl,
      sub: owner.membershipId,
      workspace_id: owner.workspaceId,
      actor_type: "user",
      origin: "http",
      capability: "inventory.item.fetch",
      exp: claims.iat + 30,
    });
    expect((await verifyTokenClaims(app, secondCall)).capability).toBe("inventory.collection.read");
    expect(firstCall.headers).toMatchObject({ "x-request-id": "trace-1", "x-cloud-locale": "de" });
    expect(firstCall.headers).not.toHaveProperty("cookie");
    expect(JSON.stringify(await app.calls())).not.toContain(owner.token);
    expect(app.jwks.keys[0]).not.toHaveProperty("d");
  });

  it("identifies an app's user by external id and managing service account", async () => {
    const { owner, app } = await createFixture();
    async function createBuyer(name) {
      const account = await owner.requestOk("POST W/service-accounts", { name });
      const service = await owner.createScopedClient({ membership_id: account.id, scopes: ["assign:admin"] });
      await service.requestOk("PUT /api/v1/service/members/buyer", { name: "Demo Buyer" });
      const { token } = await service.requestOk("POST /api/v1/service/members/buyer/tokens", {});
      return { serviceAccountId: account.id, chat: createChatClient(owner.withToken(token)) };
    }
    const [trustedBuyer, untrustedBuyer] = [await createBuyer("Inventory"), await createBuyer("Another app")];
    await app.sendControlCommand({ trust: { serviceAccountId: trustedBuyer.serviceAccountId } });

    const glovesRef = { type: "inventory.item", id: "gloves" };
    expect(await getStatusAndCode(trustedBuyer.chat.post({ ref: glovesRef, body: "Ordered" }))).toBe("200");
    const claims = await verifyTokenClaims(app, (await app.calls())[0]);
    expect(claims).toMatchObject({ external_id: "buyer", managed_by: trustedBuyer.serviceAccountId });
    expect(await getStatusAndCode(untrustedBuyer.chat.post({ ref: glovesRef, body: "Ordered" }))).toBe("403 FORBIDDEN");
  });

  it("is rejected by the example app when another Workspace registers the same URL", async () => {
    const { app } = await createFixture();
    const otherTeam = await createTeam();
    await otherTeam.requestOk("POST W/apps", { manifest_url: app.manifestUrl });
    expect(await getStatusAndCode(createChatClient(otherTeam).list({ ref: drillRef }))).toBe(
      "503 PROVIDER_UNAVAILABLE",
    );
  });

  it("gives all occurrences of a series one discussion", async () => {
    const { chat } = await createFixture();
    const { data: occurrences } = (await chat.query("inventory/item.search", { text: "filter" })).body;
    const seriesRef = { type: "inventory.item", id: "filters" };
    expect(occurrences.map((occurrence) => occurrence.ref)).toEqual([seriesRef, seriesRef]);
    await chat.postMessage(seriesRef, "1 Feb: late");
    await chat.postMessage({ ...seriesRef, id: "filters@2027-03-01" }, "1 Mar: on time");
    expect(await chat.listPreviews({ ...seriesRef, id: "filters@2027-02-01" })).toEqual([
      "1 Mar: on time",
      "1 Feb: late",
    ]);
  });

  it("treats ids as opaque, up to 512 characters", async () => {
    const { chat, app } = await createFixture();
    const [containerId, id] = ["😀".repeat(512), "../a b/?#%:é".padEnd(512, "x")];
    const collections = { id: containerId, title: "Odd", access: { "*": "write" } };
    await app.sendControlCommand({
      put: { collections, items: { id, collectionId: containerId, title: "Odd", quantity: 1 } },
    });
    expect((await chat.read(await chat.postMessage({ ...drillRef, id }, "Hi"))).body.data.item.id).toBe(id);
    expect(await getStatusAndCode(chat.list({ ref: { ...drillRef, id: `${id}x` } }))).toBe("400 VALIDATION_FAILED");
  });

  it("does not move a discussion when its item changes container", async () => {
    const { owner, chat, app } = await createFixture();
    const id = await chat.postMessage(drillRef, "In the workshop");
    const collections = { id: "van", title: "Van", access: { "*": "write" } };
    await app.sendControlCommand({ put: { collections, items: { id: "drill", collectionId: "van" } } });

    expect(await chat.listPreviews(drillRef)).toEqual([]);
    expect((await owner.requestOk("GET W/items/threads", workshop.ref)).items).toEqual([]);
    for (const deniedRequest of [
      chat.read(id),
      chat.edit({ id, revision: 0, body: "x" }),
      chat.delete({ id, revision: 0 }),
    ]) {
      expect(await getStatusAndCode(deniedRequest)).toBe("404 NOT_FOUND");
    }
    await app.sendControlCommand({ put: { items: { id: "drill", collectionId: "workshop" } } });
    expect(await chat.listPreviews(drillRef)).toEqual(["In the workshop"]);
  });

  it("requires access to both the item and its container, and a Workspace viewer cannot write", async () => {
    const { owner, chat, app } = await createFixture();
    const viewer = await owner.invite("viewer");
    expect(await getStatusAndCode(createChatClient(viewer).list({ ref: drillRef }))).toBe("200");
    expect(await getStatusAndCode(createChatClient(viewer).post({ ref: drillRef, body: "x" }))).toBe("403 FORBIDDEN");

    await chat.postMessage(drillRef, "For me alone");
    await app.sendControlCommand({ put: { items: { id: "drill", only: [owner.membershipId] } } });
    expect(await getStatusAndCode(createChatClient(viewer).list({ ref: drillRef }))).toBe("404 NOT_FOUND");
    expect((await viewer.requestOk("GET W/items/threads", workshop.ref)).items).toEqual([]);
  });

  it("distinguishes a denial from a provider error, and releases the idempotency key after either", async () => {
    const { chat, app } = await createFixture();
    const [itemPath, containerPath] = ["item.fetch", "collection.read"];
    const cases = [
      ["404 NOT_FOUND", { path: itemPath, status: 403 }],
      ["404 NOT_FOUND", { path: containerPath, status: 403 }],
      ["404 NOT_FOUND", { path: containerPath, status: 404 }],
      ["404 NOT_FOUND", { path: itemPath, ...buildViewResponse({ container: undefined }) }],
      [
        "404 NOT_FOUND",
        { path: itemPath, ...buildViewResponse({ container: { ...workshop, ref: { ...drillRef, id: "workshop" } } }) },
      ],
      ...[400, 401, 418, 429, 500, 503].map((status) => ["503 PROVIDER_UNAVAILABLE", { path: itemPath, status }]),
      ["503 PROVIDER_UNAVAILABLE", { path: itemPath, status: 302, headers: { Location: app.manifestUrl } }],
      ["503 PROVIDER_UNAVAILABLE", { path: itemPath, body: "<html>" }],
      ["503 PROVIDER_UNAVAILABLE", { path: itemPath, body: { data: { title: "No view", container: workshop } } }],
      ["503 PROVIDER_UNAVAILABLE", { path: itemPath, ...buildViewResponse({ ref: { type: "tasks.task", id: "1" } }) }],
      ["503 PROVIDER_UNAVAILABLE", { path: itemPath, ...buildViewResponse(), padding: 256 * 1024 }],
      ["503 PROVIDER_UNAVAILABLE", { path: containerPath, ...buildViewResponse({ permission: "owner" }) }],
      ["503 PROVIDER_UNAVAILABLE", { path: containerPath, status: 500 }],
    ];
    for (const [expected, fault] of cases) {
      await app.setFaults(fault);
      expect(await getStatusAndCode(chat.post({ ref: drillRef, body: "Hi" }, "one key")), JSON.stringify(fault)).toBe(
        expected,
      );
    }
    await app.setFaults();
    expect(await getStatusAndCode(chat.post({ ref: drillRef, body: "Hi" }, "one key"))).toBe("200");
    for (const type of ["inventory.collection", "inventory.constructor", "nobody.item", "chat.message"]) {
      expect(await getStatusAndCode(chat.list({ ref: { type, id: "drill" } }))).toBe("404 NOT_FOUND");
    }
  });
});

describe("an item request context", () => {
  const createItemContext = ({ workspaceId, membershipId }) =>
    new ItemRequestContext({ env, caller: createAssistantCaller(workspaceId, membershipId) });

  async function readUntilLimit(itemContext) {
    for (let readCount = 0; ; readCount++) {
      const readError = await resolveItemAccess(itemContext, drillRef).then(
        () => null,
        (error) => error,
      );
      if (readError) return { readCount, code: readError.code };
    }
  }

  it("is limited to 60 calls, 4 MiB and ten seconds", async () => {
    const { owner, app } = await createFixture();
    expect(await readUntilLimit(createItemContext(owner))).toEqual({ readCount: 20, code: "provider_unavailable" });

    await app.setFaults({ path: "item.fetch", ...buildViewResponse(), padding: 250 * 1024 });
    expect(await readUntilLimit(createItemContext(owner))).toEqual({ readCount: 16, code: "provider_unavailable" });

    await app.setFaults({ path: "item.fetch", hold: true });
    const clock = freezeClock();
    const itemContext = createItemContext(owner);
    clock.advance(10 * SECOND - 50);
    await expect(resolveItemAccess(itemContext, drillRef)).rejects.toMatchObject({
      code: "provider_unavailable",
      message: expect.stringMatching(/too long/),
    });
  });

  it("propagates cancellation to the app, stops reading, and releases the idempotency key", async () => {
    const { owner, chat, app } = await createFixture();
    await app.setFaults({ path: "item.fetch", hold: true });
    const controller = new AbortController();
    const abortableTransport = {
      fetch: (target, init) => workerTransport.fetch(target, { ...init, signal: controller.signal }),
    };
    const abortableChat = createChatClient(
      createTestClient(abortableTransport, { Authorization: `Bearer ${owner.token}` }),
    );
    const pendingPost = abortableChat.post({ ref: drillRef, body: "Abandoned" }, "key").catch((error) => error.name);
    await expect.poll(app.calls).toHaveLength(1);
    controller.abort();
    expect(await pendingPost).toBe("AbortError");
    // The 5 s timeout is below the request deadline, which would also abort the call.
    await expect.poll(app.calls, { timeout: 5 * SECOND }).toMatchObject([{ aborted: true }]);

    await app.setFaults();
    await expect.poll(() => getStatusAndCode(chat.post({ ref: drillRef, body: "Wanted" }, "key"))).toBe("200");
    expect(await chat.listPreviews(drillRef)).toEqual(["Wanted"]);
  });
});

describe("registering an app", () => {
  it("requires an admin, and a private URL requires the operator", async () => {
    const { owner, app } = await createFixture({ register: false });
    const registration = { manifest_url: app.manifestUrl };
    expect(await getStatusAndCode((await owner.invite("member")).request("POST W/apps", registration))).toBe(
      "403 forbidden",
    );
    expect((await (await owner.invite("admin")).request("POST W/apps", registration)).body.error.message).toMatch(
      /operator/,
    );
    expect((await app.sendControlCommand()).calls).toEqual([]);
    expect(await owner.request("POST W/apps", registration)).toMatchObject({
      status: 201,
      body: { app_id: "inventory", item_type: "inventory.item", problems: [] },
    });
    expect(await getStatusAndCode(owner.request("POST W/apps", registration))).toBe("200");
  });

  it("resolves types from the current catalog, and binds an app id to its URL until the app is removed", async () => {
    const { owner, chat } = await createFixture();
    const id = await chat.postMessage(drillRef, "Kept");
    const secondApp = await createInventoryFixture(owner, { register: false });
    expect(await getStatusAndCode(owner.request("POST W/apps", { manifest_url: secondApp.manifestUrl }))).toBe(
      "409 conflict",
    );

    await owner.requestOk("DELETE W/apps/inventory");
    expect(await getStatusAndCode(chat.read(id))).toBe("404 NOT_FOUND");
    await owner.requestOk("POST W/apps", { manifest_url: secondApp.manifestUrl });
    expect(await chat.listPreviews(drillRef)).toEqual(["Kept"]);
  });

  it("rejects an invalid manifest, and ignores an invalid role while registering the Queries", async () => {
    const { owner, chat, app } = await createFixture({ register: false });
    async function registerManifest(changes) {
      await app.setFaults({ path: "manifest", body: { ...inventoryManifest, ...changes } });
      return (await owner.request("POST W/apps", { manifest_url: app.manifestUrl })).body;
    }
    expect((await registerManifest({ protocolVersion: 1 })).error.message).toMatch(/protocolVersion/);
    expect((await registerManifest({ appId: "tasks" })).error.message).toMatch(/built-in/);
    const invalidQuery = { title: "Bad", input: { type: "text" }, output: {} };
    expect((await registerManifest({ queries: { bad: invalidQuery } })).error.message).toMatch(/queries.bad/);

    const { item, collection } = inventoryManifest.types;
    for (const [changes, expectedProblem] of [
      [{ discussions: { item: "collection", containers: "collection.list" } }, /whose container/],
      [{ discussions: { item: "item", containers: "missing" } }, /missing is not a Query/],
      [{ discussions: "item" }, /must name/],
      [{ types: { item, collection: { ...collection, container: "item" } } }, /cycle/],
      [{ types: { item, collection: { ...collection, reader: undefined } } }, /needs a reader/],
      [{ types: { collection, item: { ...item, reader: "item.search" } } }, /string id alone/],
      [
        {
          queries: {
            ...inventoryManifest.queries,
            "item.fetch": { ...inventoryManifest.queries["item.fetch"], output: {} },
          },
        },
        /a view/,
      ],
    ]) {
      expect(await registerManifest(changes)).toMatchObject({
        item_type: null,
        problems: [expect.stringMatching(expectedProblem)],
      });
    }
    expect(await getStatusAndCode(chat.list({ ref: drillRef }))).toBe("404 NOT_FOUND");
    expect(await getStatusAndCode(chat.query("inventory/item.search", {}))).toBe("200");
  });

  it("validates an app's Query against its published schemas", async () => {
    const { chat, app } = await createFixture();
    const searchItems = (input = {}) => getStatusAndCode(chat.query("inventory/item.search", input));
    expect(await searchItems({ text: 5 })).toBe("400 VALIDATION_FAILED");
    expect(await app.calls()).toEqual([]);
    for (const [expected, fault] of [
      ["502 INVALID_APP_RESPONSE", { body: { data: "not a list" } }],
      ["502 INVALID_APP_RESPONSE", { status: 418 }],
      ["502 RESPONSE_TOO_LARGE", { padding: 256 * 1024 }],
      ["409 SCHEMA_MISMATCH", { status: 409, body: { code: "SCHEMA_MISMATCH" } }],
      ["503 APP_UNAVAILABLE", { status: 401 }],
      ["403 FORBIDDEN", { status: 403 }],
    ]) {
      await app.setFaults({ path: "item.search", ...fault });
      expect(await searchItems()).toBe(expected);
    }
  });
});
