import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listMessages } from "../../support/discuss.ts";
import { beginOAuth, connectByOAuth, connectMcp, grantConsent, withBearerToken } from "../../support/mcp.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createRemoteTeam } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

let server: Awaited<ReturnType<typeof startTestServer>>;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

const createTeam = () => createRemoteTeam(server, { sampleData: true });

const listTools = (headers) =>
  fetch(`${server.url}/mcp`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });

const getListToolsStatus = async ({ access_token }) =>
  (await listTools({ Authorization: `Bearer ${access_token}` })).status;

async function requestTokens({ client }, fields) {
  const body = new URLSearchParams({ client_id: client.client_id, ...fields });
  return (await fetch(`${server.url}/oauth/token`, { method: "POST", body })).json();
}

const refreshTokens = (oauthState, fields = {}) =>
  requestTokens(oauthState, { grant_type: "refresh_token", refresh_token: oauthState.tokens.refresh_token, ...fields });

describe("an OAuth client that knows only the server URL", () => {
  test("reads and changes work, once for each idempotency key", async () => {
    const owner = await createTeam();
    const mcp = await connectByOAuth(server, owner);
    expect(JSON.stringify(await mcp.requestOk("task_get", { task: "ASG-1" }))).toContain("In Progress");
    const comment = { task: "ASG-1", body: "From my desk", idempotency_key: "one" };
    expect(await mcp.requestOk("task_comment_create", comment)).toEqual(
      await mcp.requestOk("task_comment_create", comment),
    );
    const { items } = await owner.requestOk("GET W/tasks/ASG-1/comments");
    expect(items.filter(({ body }) => body === comment.body)).toHaveLength(1);
  });

  test("posts to an item's discussion, marked as via MCP", async () => {
    const mcp = await connectByOAuth(server, await createTeam());
    const ref = { type: "tasks.task", id: "ASG-1" };
    await mcp.requestOk("chat__action__discussion.post", { ref, body: "Looks good", idempotencyKey: "one" });
    expect((await mcp.requestOk("chat__query__discussion.list", { ref })).data).toMatchObject([{ via: "mcp" }]);
    const resultWithoutKey = await mcp.call("chat__action__discussion.post", { ref, body: "Again" });
    expect(resultWithoutKey).toMatchObject({ isError: true, structuredContent: { code: "IDEMPOTENCY_KEY_REQUIRED" } });
  });

  test("runs a panel", async () => {
    const owner = await createTeam();
    const { providerId } = await setUpScriptedModel(owner, ["Ship it"]);
    const mcp = await connectByOAuth(server, owner);
    const [project] = (await mcp.requestOk("project_list")).items;
    const panel = { project_id: project.id, name: "Review", ai_provider_id: providerId, participants: [{}] };
    const { id } = await mcp.requestOk("discussion_create", panel);
    const run = await mcp.requestOk("discussion_run_create", { discussion_id: id, topic: "Ready?" });
    expect(run).toMatchObject({ status: "completed", outcome: "Ship it" });
  });

  test("posts to the member's Discuss under its own name, and starts no response", async () => {
    const owner = await createTeam();
    const model = await setUpScriptedModel(owner);
    const mcp = await connectByOAuth(server, owner);
    const postInput = { workspace_id: owner.workspaceId, content: "The build is green", idempotency_key: "one" };
    await mcp.requestOk("discuss_post_message", postInput);
    await mcp.requestOk("discuss_post_message", postInput);
    for (const override of [{ content: "Other text" }, { workspace_id: (await createTeam()).workspaceId }]) {
      expect((await mcp.call("discuss_post_message", { ...postInput, ...override })).isError).toBe(true);
    }
    const history = await listMessages(owner);
    expect(history).toMatchObject([{ content: postInput.content }]);
    expect(JSON.stringify(history)).toContain("Desktop Assistant");
    expect(await model.getRequests()).toEqual([]);
  });

  test("is listed, works after a token refresh, and loses access immediately when disconnected", async () => {
    const owner = await createTeam();
    const otherMember = await owner.invite("admin");
    const { oauthState } = await connectByOAuth(server, owner);
    oauthState.tokens = await refreshTokens(oauthState);
    expect(await getListToolsStatus(oauthState.tokens)).toBe(200);
    const { items } = await owner.requestOk("GET W/connected-apps");
    expect(items).toMatchObject([{ name: "Desktop Assistant", access: "write" }]);
    expect((await otherMember.requestOk("GET W/connected-apps")).items).toEqual([]);
    expect((await otherMember.request(`DELETE W/connected-apps/${items[0].id}`)).status).toBe(404);

    await owner.requestOk(`DELETE W/connected-apps/${items[0].id}`);
    expect(await getListToolsStatus(oauthState.tokens)).toBe(401);
    expect((await refreshTokens(oauthState)).error).toBe("invalid_grant");
    expect((await owner.requestOk("GET W/connected-apps")).items).toEqual([]);
  });

  test("loses access when the membership is removed", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    const { oauthState } = await connectByOAuth(server, member);
    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    expect(await getListToolsStatus(oauthState.tokens)).toBe(401);
    expect((await refreshTokens(oauthState)).error).toBe("invalid_grant");
  });

  test("never gets assign:discuss or admin rights, and its token is valid only for MCP", async () => {
    const owner = await createTeam();
    const app = await beginOAuth(server);
    app.consentUrl.searchParams.set("scope", "assign:discuss assign:admin");
    await app.finish(await grantConsent(owner, app.consentUrl));
    expect(app.oauthState.tokens.scope).toBe("assign:read assign:write");
    expect((await refreshTokens(app.oauthState, { scope: "assign:discuss" })).scope ?? "").not.toContain("discuss");
    expect((await owner.withToken(app.oauthState.tokens.access_token).request("GET W/discuss/messages")).status).toBe(
      401,
    );
  });

  test("gets no write tool when only reading was allowed", async () => {
    const mcp = await connectByOAuth(server, await createTeam(), "read");
    const { tools } = await mcp.client.listTools();
    expect(tools.map((tool) => tool.name)).toContain("task_get");
    expect(tools.filter((tool) => !tool.annotations.readOnlyHint)).toEqual([]);
    const errorResult = await mcp.call("task_comment_create", { task: "ASG-1", body: "No" });
    expect(errorResult.structuredContent.error.code).toBe("insufficient_scope");
  });
});

describe("consent", () => {
  test("requires a browser session, PKCE and a registered redirect URI", async () => {
    const owner = await createTeam();
    const { consentUrl } = await beginOAuth(server);
    const submitConsent = async (client, mutateQuery = () => {}) => {
      const query = new URLSearchParams(consentUrl.search);
      mutateQuery(query);
      return (await client.request("POST W/connected-apps", { query: String(query), access: "write" })).status;
    };
    expect(await submitConsent(owner)).toBe(403);
    expect(await submitConsent(owner.session, (query) => query.delete("code_challenge"))).toBe(400);
    expect(await submitConsent(owner.session, (query) => query.set("redirect_uri", "https://other.example/cb"))).toBe(
      400,
    );
    expect((await owner.requestOk("GET W/connected-apps")).items).toEqual([]);
  });

  test("a code needs its verifier, and works once", async () => {
    const { consentUrl, oauthState } = await beginOAuth(server);
    const code = new URL(await grantConsent(await createTeam(), consentUrl)).searchParams.get("code");
    const redirect_uri = consentUrl.searchParams.get("redirect_uri");
    const redeemCode = (code_verifier) =>
      requestTokens(oauthState, { grant_type: "authorization_code", code, redirect_uri, code_verifier });
    expect((await redeemCode("x".repeat(43))).error).toBe("invalid_grant");
    expect(await getListToolsStatus(await redeemCode(oauthState.verifier))).toBe(200);
    expect((await redeemCode(oauthState.verifier)).error).toBe("invalid_grant");
  });
});

describe("an API token as the bearer token", () => {
  test.each(["legacy", "auto"])("works with %s version negotiation, and returns readable errors", async (mode) => {
    const mcp = await connectMcp(server, withBearerToken((await createTeam()).token), { versionNegotiation: { mode } });
    expect(await mcp.listToolNames()).toEqual(expect.arrayContaining(["search", "discuss_post_message"]));
    const errorResult = await mcp.call("task_get", { tsk: "ASG-1" });
    expect([errorResult.isError, errorResult.content[0].text]).toEqual([
      true,
      expect.stringContaining("task: Required"),
    ]);
  });

  test("even with every scope, no tool decides approvals, applies ChangeSets or accesses settings", async () => {
    const mcp = await connectMcp(server, withBearerToken((await createTeam()).token));
    const forbiddenPattern = /decide|decision|approv|apply|review|token|invitation|secret|provider|billing|turn/;
    expect((await mcp.listToolNames()).filter((name) => forbiddenPattern.test(name))).toEqual([]);
    await expect(mcp.call("discuss_interaction_decide")).rejects.toThrow(/no tool/);
  });

  test("a viewer, and a token restricted to actions, are shown only the tools that they can use", async () => {
    const owner = await createTeam();
    const viewer = await connectMcp(server, withBearerToken((await owner.invite("viewer")).token));
    expect(await viewer.listToolNames()).toContain("task_get");
    expect(await viewer.listToolNames()).not.toContain("task_update");
    const { token } = await owner.createScopedClient({
      scopes: ["assign:write"],
      actions: ["discussions:ListDiscussions"],
    });
    expect(await (await connectMcp(server, withBearerToken(token))).listToolNames()).toEqual(["discussion_list"]);
  });

  test("rejects a cookie, an unknown token and a foreign Origin", async () => {
    const owner = await createTeam();
    const cookieResponse = await listTools(owner.session.headers);
    expect([cookieResponse.status, cookieResponse.headers.get("WWW-Authenticate")]).toEqual([
      401,
      expect.stringContaining(`${server.url}/.well-known/oauth-protected-resource/mcp`),
    ]);
    for (const access_token of ["sk_unknown", "a:b:c", `${"a".repeat(900)}:b:c`]) {
      expect(await getListToolsStatus({ access_token })).toBe(401);
    }
    expect((await listTools({ Authorization: `Bearer ${owner.token}`, Origin: "https://other.example" })).status).toBe(
      403,
    );
    expect((await fetch(`${server.url}/mcp`)).status).toBe(405);
  });
});
