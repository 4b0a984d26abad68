import { abortAllDurableObjects, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { queryConversation } from "../../support/conversation.ts";
import { listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { PASSWORD } from "../../support/member.ts";
import { createTeam } from "../../support/team.ts";
import { getMemberConversationStub, runWorkspaceSql } from "../support/durable-objects.ts";
import { getInvalidations } from "../support/socket-frames.ts";

const createUniqueEmail = () => `${crypto.randomUUID()}@example.test`;
const createInvitation = (actor, role = "member", email = createUniqueEmail()) =>
  actor.requestOk("POST W/invitations", { email, role });
const acceptInvitation = (team, { invitation_token: invitationToken }, fields = {}) =>
  team.anonymous.request("POST /api/v1/invitations/accept", {
    invitation_token: invitationToken,
    name: "New",
    password: PASSWORD,
    ...fields,
  });
const setRole = (actor, member, role) => actor.request(`PATCH W/members/${member.membershipId}`, { role });
const removeMember = (actor, member) => actor.request(`DELETE W/members/${member.membershipId}`);
const listMemberIds = async (actor) => (await actor.requestOk("GET W/members")).items.map(({ id }) => id);

const countStoredMessages = async (member) =>
  (await queryConversation(member, "SELECT count(*) AS count FROM messages"))[0].count;

describe("an invitation", () => {
  test("previews its Workspace and role, and only one of several concurrent accepts succeeds", async () => {
    const owner = await createTeam({ name: "Orchard" });
    const invitation = await createInvitation(owner, "viewer");
    const { invitation_token: invitationToken } = invitation;
    expect(
      await owner.anonymous.requestOk("POST /api/v1/invitations/preview", { invitation_token: invitationToken }),
    ).toMatchObject({
      workspace_name: "Orchard",
      role: "viewer",
      account_exists: false,
    });
    const attempts = await Promise.all(
      [1, 2, 3].map((index) => acceptInvitation(owner, invitation, { password: `password ${index}` })),
    );
    expect(attempts.filter(({ status }) => status === 201)).toHaveLength(1);
    expect(attempts.filter(({ status }) => status >= 500)).toEqual([]);
    expect(await listMemberIds(owner)).toHaveLength(2);
    expect((await acceptInvitation(owner, invitation)).status).toBe(404);
    expect((await owner.requestOk("GET W/invitations")).items).toEqual([]);
  });

  test("is invalid once withdrawn, replaced, expired or altered", async () => {
    const owner = await createTeam();
    const [withdrawnInvitation, replacedInvitation, expiredInvitation] = [
      await createInvitation(owner),
      await createInvitation(owner),
      await createInvitation(owner),
    ];
    await owner.requestOk(`DELETE W/invitations/${withdrawnInvitation.id}`);
    const openInvitation = await createInvitation(owner, "viewer", replacedInvitation.email);
    await runWorkspaceSql(
      owner,
      (sql) => void sql.exec("UPDATE invitations SET expires_at = 1 WHERE id = ?", expiredInvitation.id),
    );
    const alteredInvitation = {
      invitation_token: withdrawnInvitation.invitation_token.replace(withdrawnInvitation.id, openInvitation.id),
    };
    for (const invalidInvitation of [withdrawnInvitation, replacedInvitation, expiredInvitation, alteredInvitation])
      expect((await acceptInvitation(owner, invalidInvitation)).status).toBe(404);
    expect((await owner.requestOk("GET W/invitations")).items.map(({ id }) => id)).toEqual([openInvitation.id]);
  });

  test("stays valid after an accept with a password that is too short", async () => {
    const owner = await createTeam();
    const invitation = await createInvitation(owner);
    const rejectedResponse = await acceptInvitation(owner, invitation, { password: "short" });
    expect([rejectedResponse.status, rejectedResponse.body.error.message]).toEqual([
      400,
      expect.stringContaining("password"),
    ]);
    expect((await acceptInvitation(owner, invitation)).status).toBe(201);
  });

  test("cannot grant a role above its inviter's, at creation or at acceptance", async () => {
    const owner = await createTeam();
    const [admin, member] = [await owner.invite("admin"), await owner.invite("member")];
    expect((await member.request("POST W/invitations", { email: createUniqueEmail(), role: "viewer" })).status).toBe(
      403,
    );
    expect((await admin.request("POST W/invitations", { email: createUniqueEmail(), role: "owner" })).status).toBe(403);
    expect((await admin.request("POST W/invitations", { email: member.email, role: "admin" })).status).toBe(409);
    const invitation = await createInvitation(admin, "admin");
    await setRole(owner, admin, "member");
    expect((await acceptInvitation(owner, invitation)).status).toBe(404);
  });

  test("to an existing account requires that account's credentials, and does not modify it", async () => {
    const existingMember = await (await createTeam()).invite("member", { name: "Vic" });
    const admin = await (await createTeam()).invite("admin");
    const invitation = await createInvitation(admin, "member", existingMember.email);
    const { invitation_token: invitationToken } = invitation;

    expect((await acceptInvitation(admin, invitation, { password: "the admin's choice" })).status).toBe(401);
    expect(
      (await admin.session.request("POST /api/v1/invitations/accept", { invitation_token: invitationToken })).status,
    ).toBe(401);
    expect((await acceptInvitation(admin, invitation, { name: "Renamed" })).status).toBe(201);
    const { account, workspaces } = await existingMember.session.requestOk("GET /api/v1/session");
    expect([account.name, workspaces.length]).toEqual(["Vic", 2]);
  });
});

describe("roles", () => {
  test("take effect on the next request, and invalidate connected clients", async () => {
    const owner = await createTeam();
    const member = await owner.invite("admin");
    const socket = await member.openSocket("W/realtime");
    await setRole(owner, member, "viewer");
    expect((await member.request("POST W/projects", { name: "No", key: "NO" })).status).toBe(403);
    await expect.poll(() => getInvalidations(socket)).toContainEqual({ topic: "members" });
  });

  test("prevent an admin from modifying an owner, and a Workspace from losing its last owner", async () => {
    const owner = await createTeam();
    const admin = await owner.invite("admin");
    expect((await setRole(admin, admin, "owner")).status).toBe(403);
    expect((await setRole(admin, owner, "viewer")).status).toBe(403);
    expect((await removeMember(admin, owner)).status).toBe(403);
    expect((await setRole(owner, owner, "admin")).status).toBe(409);
    expect((await removeMember(owner, owner)).status).toBe(409);
    await setRole(owner, admin, "owner");
    expect((await removeMember(owner, owner)).status).toBe(204);
  });

  test("the member list is paginated, and visible only within its Workspace", async () => {
    const owner = await createTeam();
    const otherMembers = [await owner.invite(), await owner.invite()];
    const firstPage = await owner.requestOk("GET W/members", { limit: 2 });
    const secondPage = await owner.requestOk("GET W/members", { limit: 2, cursor: firstPage.next_cursor });
    expect([...firstPage.items, ...secondPage.items].map(({ id }) => id)).toEqual(
      [owner, ...otherMembers].map((member) => member.membershipId),
    );
    expect(secondPage.has_more).toBe(false);

    const otherWorkspaceOwner = await (await createTeam()).invite("owner");
    const path = `GET /api/v1/workspaces/${owner.workspaceId}/members`;
    expect([
      (await otherWorkspaceOwner.request(path)).status,
      (await otherWorkspaceOwner.session.request(path)).status,
    ]).toEqual([404, 404]);
    expect((await removeMember(otherWorkspaceOwner, otherMembers[0])).status).toBe(404);
  });
});

describe("leaving", () => {
  test("G10: closes sockets, revokes tokens and erases the conversation; rejoining creates a new membership", async () => {
    const owner = await createTeam();
    const [member, otherMember] = [await owner.invite(), await owner.invite()];
    await sendAndWaitForResponse(member, "Something private");
    const sockets = [
      await member.openSocket("W/discuss/socket"),
      await member.openSocket("W/realtime"),
      await member.session.openSocket("W/discuss/socket"),
    ];
    expect((await removeMember(otherMember, member)).status).toBe(403);
    expect(await countStoredMessages(member)).toBe(2);

    expect((await removeMember(owner, member)).status).toBe(204);
    for (const socket of sockets) expect((await socket.closed).code).toBe(4401);
    expect(await countStoredMessages(member)).toBe(0);
    expect((await member.request("GET W/discuss/messages")).status).toBe(401);
    expect((await member.session.request("GET W/discuss/messages")).status).toBe(404);
    expect(await listMemberIds(owner)).not.toContain(member.membershipId);
    expect((await removeMember(owner, member)).status).toBe(204);

    const rejoinResponse = await acceptInvitation(owner, await createInvitation(owner, "member", member.email));
    expect(rejoinResponse.body.membership_id).not.toBe(member.membershipId);
    expect(await listMessages(member.session)).toEqual([]);
    expect((await member.request("GET W")).status).toBe(401);
  });

  test("is allowed for any member, and preserves their other memberships", async () => {
    const viewer = await (await createTeam()).invite("viewer");
    const secondTeam = await createTeam();
    await acceptInvitation(secondTeam, await createInvitation(secondTeam, "member", viewer.email));
    expect((await removeMember(viewer.session, viewer)).status).toBe(204);
    expect((await viewer.session.requestOk("GET /api/v1/session")).workspaces).toMatchObject([
      { id: secondTeam.workspaceId },
    ]);
  });

  test("completes automatically after a directory failure and a reset of every object", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    await sendAndWaitForResponse(member, "Something private");
    const conversation = getMemberConversationStub(member);
    const buildFaultTrigger = (table) =>
      `CREATE TRIGGER outage BEFORE DELETE ON ${table} BEGIN SELECT RAISE(ABORT, 'down'); END`;
    await env.DIRECTORY.exec(buildFaultTrigger("memberships"));
    await runInDurableObject(conversation, (_, { storage }) => void storage.sql.exec(buildFaultTrigger("messages")));

    expect((await removeMember(owner, member)).status).toBe(503);
    expect((await member.request("GET W")).status).toBe(404);
    expect((await member.request("GET W/discuss/messages")).status).toBe(404);
    expect(await countStoredMessages(member)).toBe(2);

    await runInDurableObject(conversation, (_, { storage }) => void storage.sql.exec("DROP TRIGGER outage"));
    await abortAllDurableObjects();
    await env.DIRECTORY.exec("DROP TRIGGER outage");
    await runWorkspaceSql(owner, (sql) => void sql.exec("UPDATE jobs SET due_at = 1 WHERE kind LIKE 'member.%'"));
    await runDurableObjectAlarm(env.WORKSPACE.getByName(owner.workspaceId));
    await expect.poll(async () => (await member.request("GET W")).status).toBe(401);
    await expect.poll(() => countStoredMessages(member)).toBe(0);
  });
});
