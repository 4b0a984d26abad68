import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { createTeam } from "../../support/team.ts";

const getResponseStatus = async (client, route, args = undefined) => (await client.request(route, args)).status;
const createTicket = async (client) => (await client.requestOk("POST /api/v1/socket-tickets")).ticket;
const getTimestampAfterDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

describe("a token", () => {
  test("is shown once and stored only as a hash", async () => {
    const owner = await createTeam();
    const { token, id } = await owner.requestOk("POST W/tokens", { name: "CI", scopes: ["assign:read"] });
    expect(token).toMatch(/^sk_[\w-]{43}$/);
    const tokenList = await owner.requestOk("GET W/tokens");
    expect(tokenList.items.find((item) => item.id === id)).toMatchObject({ hint: token.slice(-4), last_used_at: null });
    const storedRows = await env.DIRECTORY.prepare("SELECT * FROM tokens").all();
    expect(JSON.stringify([tokenList, storedRows])).not.toContain(token.slice(3));
  });

  test("is restricted to its scopes, Projects and actions", async () => {
    const owner = await createTeam();
    const allowedProject = await owner.requestOk("POST W/projects", { name: "Inside", key: "IN" });
    const otherProject = await owner.requestOk("POST W/projects", { name: "Outside", key: "OUT" });
    const buildTaskBody = ({ id }) => ({ project_id: id, title: "A Task" });

    const reader = await owner.createScopedClient({ scopes: ["assign:read"] });
    expect(await getResponseStatus(reader, "GET W/tasks")).toBe(200);
    expect(await getResponseStatus(reader, "POST W/tasks", buildTaskBody(allowedProject))).toBe(403);
    expect(await getResponseStatus(reader, "GET W/discuss/messages")).toBe(403);

    const projectClient = await owner.createScopedClient({
      scopes: ["assign:admin"],
      project_ids: [allowedProject.id],
    });
    expect(await getResponseStatus(projectClient, "POST W/tasks", buildTaskBody(allowedProject))).toBe(201);
    expect(await getResponseStatus(projectClient, "POST W/tasks", buildTaskBody(otherProject))).toBe(404);

    const panelsOnlyClient = await owner.createScopedClient({ scopes: ["assign:admin"], actions: ["discussions:*"] });
    expect(await getResponseStatus(panelsOnlyClient, "GET W/tasks")).toBe(403);
    for (const scopedClient of [reader, projectClient, panelsOnlyClient]) {
      expect(await getResponseStatus(scopedClient, "POST /api/v1/socket-tickets")).toBe(201);
      expect(await getResponseStatus(scopedClient, "POST W/tokens", { name: "Wider", scopes: ["assign:read"] })).toBe(
        403,
      );
    }
  });

  test("cannot create a token with broader scopes or a later expiry", async () => {
    const owner = await createTeam();
    const expiresAt = getTimestampAfterDays(1);
    const parent = await owner.createScopedClient({ scopes: ["assign:admin"], expires_at: expiresAt });
    expect(await getResponseStatus(parent, "POST W/tokens", { name: "Child", scopes: ["assign:discuss"] })).toBe(403);
    for (const requestedExpiry of [undefined, getTimestampAfterDays(9)]) {
      const child = await parent.requestOk("POST W/tokens", {
        name: "Child",
        scopes: ["assign:read"],
        expires_at: requestedExpiry,
      });
      expect(child.expires_at).toBe(expiresAt);
    }
    const projectScopedDiscussToken = { name: "No", scopes: ["assign:discuss"], project_ids: ["proj_1"] };
    expect(await getResponseStatus(owner, "POST W/tokens", projectScopedDiscussToken)).toBe(400);
  });

  test("is private to its member: an owner cannot issue, list or revoke another member's token", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    const { tokenId } = await member.createScopedClient({ scopes: ["assign:read"] });
    const membershipId = member.membershipId;
    expect(
      await getResponseStatus(owner, "POST W/tokens", {
        name: "Spy",
        scopes: ["assign:discuss"],
        membership_id: membershipId,
      }),
    ).toBe(404);
    expect(await getResponseStatus(owner, "GET W/tokens", { membership_id: membershipId })).toBe(404);
    expect(await getResponseStatus(owner, `DELETE W/tokens/${tokenId}`)).toBe(404);
    expect(await getResponseStatus(await createTeam(), `DELETE W/tokens/${tokenId}`)).toBe(404);
  });

  test("closes its sockets and invalidates its tickets when revoked", async () => {
    const owner = await createTeam();
    const appClient = await owner.createScopedClient({ scopes: ["assign:read", "assign:discuss"] });
    const ticketSocket = await owner.anonymous.openSocket(`W/discuss/socket?ticket=${await createTicket(appClient)}`);
    const [headerSocket, ownerSocket] = [
      await appClient.openSocket("W/realtime"),
      await owner.openSocket("W/realtime"),
    ];
    const unusedTicket = await createTicket(appClient);

    await owner.requestOk(`DELETE W/tokens/${appClient.tokenId}`);
    expect([(await ticketSocket.closed).code, (await headerSocket.closed).code]).toEqual([4401, 4401]);
    expect(await getResponseStatus(appClient, "GET W")).toBe(401);
    await expect(owner.anonymous.openSocket(`W/discuss/socket?ticket=${unusedTicket}`)).rejects.toMatchObject({
      status: 401,
    });
    ownerSocket.send("ping");
    await expect.poll(() => ownerSocket.frames).toContain("pong");
  });

  test("has its sockets closed by the next sweep if a crash interrupted its revocation", async () => {
    const owner = await createTeam();
    const appClient = await owner.createScopedClient({ scopes: ["assign:read"] });
    const socket = await appClient.openSocket("W/realtime");
    await env.DIRECTORY.batch([
      env.DIRECTORY.prepare("UPDATE socket_records SET expires_at = 0 WHERE credential_id = ?").bind(appClient.tokenId),
      env.DIRECTORY.prepare("DELETE FROM tokens WHERE id = ?").bind(appClient.tokenId),
    ]);
    await owner.createScopedClient({ scopes: ["assign:read"] });
    expect((await socket.closed).code).toBe(4401);
  });

  test("closes sockets that were connecting during its revocation", async () => {
    const owner = await createTeam();
    const appClient = await owner.createScopedClient({ scopes: ["assign:read"] });
    const connectSocket = () => appClient.openSocket("W/realtime").catch((error) => error);
    const earlyConnections = Array.from({ length: 5 }, connectSocket);
    const pendingRevocation = owner.requestOk(`DELETE W/tokens/${appClient.tokenId}`);
    const outcomes = [];
    for (let index = 0; index < 8; index++) outcomes.push(await connectSocket());
    await pendingRevocation;
    for (const outcome of [...(await Promise.all(earlyConnections)), ...outcomes]) {
      expect(outcome.status ?? (await outcome.closed).code).toBeOneOf([401, 4401]);
    }
  });
});

describe("a socket ticket", () => {
  test("opens one socket, before it expires, with its creator's permissions", async () => {
    const owner = await createTeam();
    const openSocket = (ticket, path = "W/realtime") => owner.anonymous.openSocket(`${path}?ticket=${ticket}`);
    const ticket = await createTicket(owner.session);
    expect(await getResponseStatus(owner.anonymous, `GET W?ticket=${ticket}`)).toBe(401);
    const attempts = await Promise.allSettled([openSocket(ticket), openSocket(ticket)]);
    expect(attempts.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);

    const readerTicket = await createTicket(await owner.createScopedClient({ scopes: ["assign:read"] }));
    await expect(openSocket(readerTicket, "W/discuss/socket")).rejects.toMatchObject({ status: 403 });
    await expect(openSocket(await createTicket(await createTeam()))).rejects.toMatchObject({ status: 404 });

    const expiredTicket = await createTicket(owner);
    await env.DIRECTORY.exec("UPDATE socket_tickets SET expires_at = expires_at - 30000");
    await expect(openSocket(expiredTicket)).rejects.toMatchObject({ status: 401 });
  });
});

describe("a service account", () => {
  const MEMBER_ROUTE = "/api/v1/service/members/{external_id}";

  async function createServiceClient(admin) {
    const { id } = await admin.requestOk("POST W/service-accounts", { name: "Inventory" });
    return { ...(await admin.createScopedClient({ scopes: ["assign:admin"], membership_id: id })), id };
  }

  test("upserts a member by external id, and issues tokens that let the member use Discuss", async () => {
    const owner = await createTeam();
    const service = await createServiceClient(owner);
    const externalId = "auth0|user/42 é";
    const createdMember = await service.requestOk(`PUT ${MEMBER_ROUTE}`, {
      external_id: externalId,
      name: "Ada",
      timezone: "Asia/Tokyo",
    });
    const updatedMember = await service.requestOk(`PUT ${MEMBER_ROUTE}`, { external_id: externalId, name: "Ada L." });
    expect(updatedMember).toEqual({ ...createdMember, name: "Ada L." });
    expect(updatedMember).toMatchObject({ external_id: externalId, role: "member", managed_by: service.id });

    const ada = owner.withToken(
      (await service.requestOk(`POST ${MEMBER_ROUTE}/tokens`, { external_id: externalId })).token,
    );
    await sendAndWaitForResponse(ada, "Hello");
    expect(await listMessages(ada)).toHaveLength(2);
    expect(await getResponseStatus(ada, "POST W/tokens", { name: "Lasting", scopes: ["assign:read"] })).toBe(403);
    expect(await getResponseStatus(owner, `PATCH W/members/${createdMember.id}`, { role: "admin" })).toBe(403);
    expect(await getResponseStatus(owner, `DELETE W/members/${service.id}`)).toBe(409);

    const socket = await ada.openSocket("W/discuss/socket");
    await service.requestOk(`DELETE ${MEMBER_ROUTE}`, { external_id: externalId });
    expect((await socket.closed).code).toBe(4401);
    expect(await getResponseStatus(ada, "GET W")).toBe(401);
    expect(await getResponseStatus(service, `POST ${MEMBER_ROUTE}/tokens`, { external_id: externalId })).toBe(404);
    expect((await service.requestOk(`PUT ${MEMBER_ROUTE}`, { external_id: externalId, name: "Ada" })).id).not.toBe(
      createdMember.id,
    );
  });

  test("issues tokens whose sockets close on expiry", async () => {
    const owner = await createTeam();
    const service = await createServiceClient(owner);
    await service.requestOk(`PUT ${MEMBER_ROUTE}`, { external_id: "1", name: "Ada" });
    const ada = owner.withToken(
      (await service.requestOk(`POST ${MEMBER_ROUTE}/tokens`, { external_id: "1", expires_in: 2 })).token,
    );
    expect((await (await ada.openSocket("W/discuss/socket")).closed).code).toBe(4401);
    expect(await getResponseStatus(ada, "GET W")).toBe(401);
  });

  test("can access only the members that it created, regardless of the id or email that it sends", async () => {
    const owner = await createTeam();
    const [service, otherService, humanMember] = [
      await createServiceClient(owner),
      await createServiceClient(owner),
      await owner.invite(),
    ];
    await otherService.requestOk(`PUT ${MEMBER_ROUTE}`, { external_id: "1", name: "Theirs" });
    for (const externalId of ["1", humanMember.membershipId, humanMember.email]) {
      expect(await getResponseStatus(service, `POST ${MEMBER_ROUTE}/tokens`, { external_id: externalId })).toBe(404);
      expect(await getResponseStatus(service, `DELETE ${MEMBER_ROUTE}`, { external_id: externalId })).toBe(404);
    }
    const sameEmailMember = await service.requestOk(`PUT ${MEMBER_ROUTE}`, {
      external_id: "2",
      name: "Twin",
      email: humanMember.email,
    });
    expect(sameEmailMember.id).not.toBe(humanMember.membershipId);
    expect(await getResponseStatus(owner, `PUT ${MEMBER_ROUTE}`, { external_id: "3", name: "By a person" })).toBe(403);
  });

  test("gets tokens only from its creator or the operator, although any admin can revoke them", async () => {
    const owner = await createTeam();
    const [creator, otherAdmin] = [await owner.invite("admin"), await owner.invite("admin")];
    const service = await createServiceClient(creator);
    const tokenFields = { name: "Another", scopes: ["assign:admin"], membership_id: service.id };
    expect(await getResponseStatus(otherAdmin, "POST W/tokens", tokenFields)).toBe(403);
    expect(await getResponseStatus(owner, "POST W/tokens", tokenFields)).toBe(201);
    await otherAdmin.requestOk(`DELETE W/tokens/${service.tokenId}`);
    expect(await getResponseStatus(service, "GET W")).toBe(401);
  });

  test("creates Workspaces only with a token from the operator, once per idempotency key", async () => {
    const operator = await createTeam();
    const createWorkspace = (client) =>
      client.request("POST /api/v1/service/workspaces", { name: "Tenant" }, { key: "tenant-7" });
    expect((await createWorkspace(await createServiceClient(await operator.invite("owner")))).status).toBe(403);

    const service = await createServiceClient(operator);
    const [{ body: tenant }, { body: replayedTenant }] = [
      await createWorkspace(service),
      await createWorkspace(service),
    ];
    expect(replayedTenant.workspace_id).toBe(tenant.workspace_id);
    const tenantClient = operator.withToken(tenant.token);
    await tenantClient.requestOk(`PUT ${MEMBER_ROUTE}`, { external_id: "1", name: "Ada" });
    const memberToken = await tenantClient.requestOk(`POST ${MEMBER_ROUTE}/tokens`, { external_id: "1" });
    const workspace = await operator
      .withToken(memberToken.token)
      .requestOk(`GET /api/v1/workspaces/${tenant.workspace_id}`);
    expect(workspace).toMatchObject({ name: "Tenant", me: { name: "Ada" } });
  });
});
