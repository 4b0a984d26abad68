import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { createAssistantCaller } from "../../../shared/api/core/caller.ts";
import { executeOperation } from "../../../shared/server/platform/execute-operation.ts";
import { fetchMessage, sendAndWaitForResponse } from "../../support/discuss.ts";
import { createChatClient, createInventoryFixture } from "../../support/items.ts";
import { createTeam } from "../../support/team.ts";
import { postWithKey } from "../../support/work.ts";
import { searchHistory, waitForMessagesOfKind } from "../support/messages.ts";

const ADMIN_TOKEN_OPTIONS = { name: "Child", scopes: ["assign:admin"] };
const getAccessStatus = async (client) => (await client.request("GET W")).status;

describe("G12: access is revoked", () => {
  test("for every descendant of a revoked token, including its sockets, and for no other token", async () => {
    const owner = await createTeam();
    const parent = await owner.createScopedClient(ADMIN_TOKEN_OPTIONS);
    const child = owner.withToken((await parent.requestOk("POST W/tokens", ADMIN_TOKEN_OPTIONS)).token);
    const grandchild = owner.withToken((await child.requestOk("POST W/tokens", ADMIN_TOKEN_OPTIONS)).token);
    const sibling = await owner.createScopedClient(ADMIN_TOKEN_OPTIONS);
    const socket = await grandchild.openSocket("W/realtime");
    await owner.requestOk(`DELETE W/tokens/${parent.tokenId}`);
    expect(await Promise.all([child, grandchild, sibling, owner].map(getAccessStatus))).toEqual([401, 401, 200, 200]);
    expect((await socket.closed).code).toBe(4401);
  });

  test("for a member token, with the service token that minted it", async () => {
    const owner = await createTeam();
    const account = await owner.requestOk("POST W/service-accounts", { name: "Portal", role: "admin" });
    const service = await owner.createScopedClient({ ...ADMIN_TOKEN_OPTIONS, membership_id: account.id });
    await service.requestOk("PUT /api/v1/service/members/ana", { name: "Ana" });
    const ana = owner.withToken((await service.requestOk("POST /api/v1/service/members/ana/tokens", {})).token);
    expect(await getAccessStatus(ana)).toBe(200);
    await owner.requestOk(`DELETE W/tokens/${service.tokenId}`);
    expect(await getAccessStatus(ana)).toBe(401);
  });

  test("for an account's tokens when its password is reset, but not when it is changed", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    const passwordChange = { current_password: member.password, new_password: "another password" };
    await member.session.requestOk("POST /api/v1/account/password", passwordChange);
    const socket = await member.openSocket("W/discuss/socket");
    const { url } = await owner.session.requestOk("POST /api/v1/password-resets", { email: member.email });
    const resetBody = { reset_token: url.split("token=")[1], password: "a third password" };
    await owner.anonymous.requestOk("POST /api/v1/password-resets/complete", resetBody);
    expect([await getAccessStatus(member), await getAccessStatus(owner)]).toEqual([401, 200]);
    expect((await socket.closed).code).toBe(4401);
  });

  test.for(["leaves the Project", "is demoted", "loses a Project made private"])(
    "to a specialist's result when its reader %s",
    async (accessChange) => {
      const owner = await createTeam();
      const reader = await owner.invite(accessChange === "is demoted" ? "admin" : "member");
      const visibility = accessChange === "loses a Project made private" ? "workspace" : "private";
      const { id } = await owner.requestOk("POST W/projects", { name: "Merger", key: "ASG", visibility });
      const projectMemberPath = `W/projects/${id}/members/${reader.membershipId}`;
      if (accessChange === "leaves the Project")
        await owner.requestOk(`PUT ${projectMemberPath}`, { role: "contributor" });
      await owner.requestOk("POST W/tasks", { project_id: id, title: "Buy Zanzibar" });
      await owner.requestOk("POST W/specialists", { definition_id: "backlog_curator" });
      for (const member of [owner, reader]) await sendAndWaitForResponse(member, "Run the Backlog Curator");
      const [[ownerResult], [readerResult]] = [
        await waitForMessagesOfKind(owner, "result"),
        await waitForMessagesOfKind(reader, "result"),
      ];
      const searchMessages = async () => (await searchHistory(reader, "Zanzibar")).messages;
      expect(await searchMessages()).toHaveLength(1);

      if (accessChange === "leaves the Project") await owner.requestOk(`DELETE ${projectMemberPath}`);
      if (accessChange === "is demoted")
        await owner.requestOk(`PATCH W/members/${reader.membershipId}`, { role: "member" });
      if (accessChange === "loses a Project made private")
        await owner.requestOk(`PATCH W/projects/${id}`, { visibility: "private" });
      await expect.poll(async () => (await fetchMessage(reader, readerResult)).content).toContain("unavailable");
      expect(JSON.stringify(await fetchMessage(reader, readerResult))).not.toContain("Zanzibar");
      expect(await searchMessages()).toEqual([]);
      expect((await fetchMessage(owner, ownerResult)).content).toContain("Zanzibar");
    },
  );
});

test("G12: a ChangeSet cannot bypass an Agent's allowed operations or a token's Projects", async () => {
  const owner = await createTeam({ sampleData: true });
  const operations = [{ tool: "task_update" as const, task_id: "ASG-1", title: "Changed" }];
  const grant = { scopes: ["assign:write" as const], operations: ["change_set.create", "change_set.apply"] };
  const agent = { ...createAssistantCaller(owner.workspaceId, owner.membershipId), grant };
  await expect(executeOperation(env, agent, "change_set.create", { operations }, "a")).rejects.toThrow("task.update");
  const { id, version, digest } = await postWithKey(owner, "change-sets", { operations });
  expect((await executeOperation(env, agent, "change_set.apply", { id, version, digest }, "b")).outcomes).toMatchObject(
    [{ state: "denied" }],
  );

  const otherProject = await owner.requestOk("POST W/projects", { name: "Elsewhere" });
  const scopedClient = await owner.createScopedClient({ scopes: ["assign:write"], project_ids: [otherProject.id] });
  await expect(postWithKey(scopedClient, "change-sets", { operations })).rejects.toThrow("404");
  expect((await owner.requestOk("GET W/tasks/ASG-1")).revision).toBe(1);
});

test("G11: the Inbox stores no text from the discussion of another app's item", async () => {
  const owner = await createTeam();
  const mira = await owner.invite("member", { name: "Mira" });
  await createInventoryFixture(owner);
  await createChatClient(owner).postMessage({ type: "inventory.item", id: "drill" }, "@Mira, the code is 4711");
  await expect
    .poll(async () => (await mira.requestOk("GET W/inbox")).items)
    .toMatchObject([{ kind: "mention", excerpt: "" }]);
});
