import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { operations } from "../../../shared/api/operations.ts";
import { teamLimits } from "../../../shared/api/team/limits.ts";
import { authenticateRequest } from "../../../workers/auth/authenticate.ts";
import { createTestClient, getSessionHeaders, OPERATOR, PASSWORD } from "../../support/member.ts";
import { createTeam, workerTransport } from "../../support/team.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";

const anonymous = createTestClient(workerTransport);
const signIn = (email, password = PASSWORD, fields = {}) =>
  anonymous.request("POST /api/v1/session", { email, password, ...fields });
const createBrowserClient = (response, workspaceId = undefined) =>
  createTestClient(workerTransport, getSessionHeaders(workerTransport, response), workspaceId);
const extractToken = (url) => new URL(url).hash.replace("#token=", "");
const createMember = async (options = undefined) => (await createTeam()).invite("member", options);

describe("setup", () => {
  const setupBody = { ...OPERATOR, setup_token: env.SETUP_TOKEN, workspace_name: "First" };

  test("requires the setup token, and only one of several concurrent requests succeeds", async () => {
    expect((await anonymous.request("POST /api/v1/setup", { ...setupBody, setup_token: "guess" })).status).toBe(403);
    expect((await anonymous.requestOk("GET /api/v1/deployment")).set_up).toBe(false);

    const setupResponses = await Promise.all([1, 2, 3].map(() => anonymous.request("POST /api/v1/setup", setupBody)));
    expect(setupResponses.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
    const createdResponse = setupResponses.find(({ status }) => status === 201);
    expect(createdResponse.body.token).toBeUndefined();
    expect(await createBrowserClient(createdResponse).requestOk("GET /api/v1/session")).toMatchObject({
      account: { email: OPERATOR.email, operator: true },
      workspaces: [{ id: createdResponse.body.workspace_id, name: "First" }],
    });

    const lateResponse = await anonymous.request("POST /api/v1/setup", { ...setupBody, email: "late@example.test" });
    expect(lateResponse.status).toBe(409);
    expect((await signIn("late@example.test")).status).toBe(401);
  });
});

describe("signing in", () => {
  test("ignores email case, and returns the same error for a wrong password and an unknown email", async () => {
    const member = await createMember();
    const response = await signIn(member.email.toUpperCase());
    expect(response.body.workspaces.map(({ id }) => id)).toEqual([member.workspaceId]);
    const [sessionCookie, csrfCookie] = response.headers.getSetCookie();
    expect(sessionCookie).toMatch(/^assign_session=.*HttpOnly.*SameSite=Lax/);
    expect(csrfCookie).toMatch(/^assign_csrf=[\w-]{43};/);
    expect(csrfCookie).not.toContain("HttpOnly");

    const [wrongPasswordResponse, unknownEmailResponse] = [
      await signIn(member.email, "not the password"),
      await signIn("nobody@example.test"),
    ];
    expect(getStatusAndErrorCode(wrongPasswordResponse)).toEqual([401, "authentication_required"]);
    expect(unknownEmailResponse.body.error.message).toBe(wrongPasswordResponse.body.error.message);
  });

  test("is throttled per account, even for concurrent attempts, until the window ends", async () => {
    const [member, otherMember] = [await createMember(), await createMember()];
    const guesses = await Promise.all(Array.from({ length: 14 }, (_, index) => signIn(member.email, `guess ${index}`)));
    expect(guesses.filter(({ status }) => status === 401)).toHaveLength(teamLimits.passwordAttempts);
    const throttledResponse = await signIn(member.email);
    expect(throttledResponse.status).toBe(429);
    expect(Number(throttledResponse.headers.get("Retry-After"))).toBeGreaterThan(0);
    expect((await signIn(otherMember.email)).status).toBe(201);

    await env.DIRECTORY.exec("UPDATE throttles SET expires_at = 1");
    expect((await signIn(member.email)).status).toBe(201);
  });

  test("takes the browser's timezone only while the account has none", async () => {
    const member = await createMember();
    await signIn(member.email, PASSWORD, { timezone: "Asia/Tokyo" });
    await signIn(member.email, PASSWORD, { timezone: "Europe/Paris" });
    expect((await member.requestOk("GET W")).me.timezone).toBe("Asia/Tokyo");
  });
});

describe("a session", () => {
  test("writes only with its own CSRF token, and only from the deployment's origin", async () => {
    const owner = await createTeam();
    const otherMember = await owner.invite();
    const renameWorkspace = (headers) => owner.session.request("PATCH W", { name: "Renamed" }, { headers });
    expect(getStatusAndErrorCode(await renameWorkspace({ "X-CSRF-Token": null }))).toEqual([403, "invalid_csrf_token"]);
    const foreignToken = { "X-CSRF-Token": otherMember.session.headers["X-CSRF-Token"] };
    expect(getStatusAndErrorCode(await renameWorkspace(foreignToken))).toEqual([403, "invalid_csrf_token"]);
    expect(getStatusAndErrorCode(await renameWorkspace({ Origin: "http://elsewhere.test" }))).toEqual([
      403,
      "origin_not_allowed",
    ]);
    expect((await owner.requestOk("GET W")).name).toBe("Acme");

    expect((await renameWorkspace({})).status).toBe(200);
    const getListedWorkspaceName = async () =>
      (await otherMember.session.requestOk("GET /api/v1/session")).workspaces[0].name;
    await expect.poll(getListedWorkspaceName).toBe("Renamed");
  });

  test("cannot be forged from the token that the directory stores", async () => {
    const member = await createMember();
    const storedToken = decodeURIComponent(member.session.headers.Cookie).match(/assign_session=([^.]+)/)[1];
    expect(
      await env.DIRECTORY.prepare("SELECT 1 FROM sessions WHERE token = ?").bind(storedToken).first(),
    ).not.toBeNull();
    for (const forgedCookie of [storedToken, `${storedToken}.${"A".repeat(43)}=`]) {
      const response = await member.anonymous.request(
        "GET W",
        {},
        { headers: { Cookie: `assign_session=${forgedCookie}` } },
      );
      expect(response.status).toBe(401);
    }
  });

  test("is not a fallback for an invalid bearer token, and a token cannot access the account", async () => {
    const member = await createMember();
    expect((await member.session.request("GET W", {}, { headers: { Authorization: "Bearer sk_no" } })).status).toBe(
      401,
    );
    expect(getStatusAndErrorCode(await member.request("GET /api/v1/session"))).toEqual([403, "insufficient_scope"]);
  });

  test.each([
    ["its 30 days", "expires_at", Date.now() - 1],
    ["7 idle days", "updated_at", Date.now() - teamLimits.sessionIdleMs - 1],
  ])("expires after %s", async (_, column, time) => {
    const member = await createMember();
    const { account } = await member.session.requestOk("GET /api/v1/session");
    await env.DIRECTORY.prepare(`UPDATE sessions SET ${column} = ? WHERE user_id = ?`).bind(time, account.id).run();
    expect((await member.session.request("GET W")).status).toBe(401);
  });

  test("opens a socket only with the deployment's Origin", async () => {
    const member = await createMember();
    for (const origin of [null, "http://elsewhere.test", "null"]) {
      await expect(member.session.openSocket("W/realtime", { headers: { Origin: origin } })).rejects.toMatchObject({
        status: 403,
      });
    }
  });

  test("closes its own sockets on signing out, and no others", async () => {
    const member = await createMember();
    const otherSession = createBrowserClient(await signIn(member.email), member.workspaceId);
    const ownSockets = [
      await member.session.openSocket("W/realtime"),
      await member.session.openSocket("W/discuss/socket"),
    ];
    const otherSocket = await otherSession.openSocket("W/realtime");

    await member.session.requestOk("DELETE /api/v1/session");
    for (const socket of ownSockets) expect((await socket.closed).code).toBe(4401);
    expect((await member.session.request("GET W")).status).toBe(401);
    otherSocket.send("ping");
    await expect.poll(() => otherSocket.frames).toContain("pong");

    await createBrowserClient(await signIn(member.email)).requestOk("DELETE /api/v1/session", { everywhere: true });
    expect((await otherSocket.closed).code).toBe(4401);
  });
});

test("authenticating a token or a session takes one indexed directory read", async () => {
  const member = await createMember();
  for (const headers of [{ Authorization: `Bearer ${member.token}` }, member.session.headers]) {
    const queries = [];
    const recordingDirectory = {
      prepare(sql) {
        queries.push(sql);
        return env.DIRECTORY.prepare(sql);
      },
    };
    const request = new Request(workerTransport.origin, { headers });
    const requestContext = {
      env: { ...env, DIRECTORY: recordingDirectory },
      request,
      publicUrl: workerTransport.origin,
      waitUntil: () => {},
    };
    const { caller } = await authenticateRequest(requestContext, operations["workspace.get"], member.workspaceId);
    expect(caller.membershipId).toBe(member.membershipId);

    const selectQueries = queries.filter((sql) => sql.startsWith("select"));
    expect(selectQueries).toHaveLength(1);
    const emptyParams = selectQueries[0].match(/\?/g).map(() => "");
    const { results } = await env.DIRECTORY.prepare(`EXPLAIN QUERY PLAN ${selectQueries[0]}`)
      .bind(...emptyParams)
      .all();
    expect(results.filter(({ detail }) => !detail.startsWith("SEARCH"))).toEqual([]);
  }
});

describe("passwords", () => {
  test("changing a password requires the current one, and revokes every other session", async () => {
    const member = await createMember();
    const otherSession = createBrowserClient(await signIn(member.email), member.workspaceId);
    const socket = await otherSession.openSocket("W/discuss/socket");
    const changePassword = (currentPassword) =>
      member.session.request("POST /api/v1/account/password", {
        current_password: currentPassword,
        new_password: "a newer password",
      });

    expect((await changePassword("a wrong one")).status).toBe(403);
    expect((await changePassword(PASSWORD)).status).toBe(204);
    expect((await socket.closed).code).toBe(4401);
    expect((await otherSession.request("GET W")).status).toBe(401);
    expect((await member.session.request("GET W")).status).toBe(200);
    expect((await signIn(member.email)).status).toBe(401);
    expect((await signIn(member.email, "a newer password")).status).toBe(201);
  });

  test("only the operator issues reset links; each works once and replaces the previous link", async () => {
    const operator = await createTeam();
    const [coOwner, member] = [await operator.invite("owner"), await operator.invite()];
    const issueResetLink = (actor) => actor.session.request("POST /api/v1/password-resets", { email: member.email });
    const completeReset = ({ body }) =>
      anonymous.request("POST /api/v1/password-resets/complete", {
        reset_token: extractToken(body.url),
        password: "reset pass",
      });

    expect((await issueResetLink(coOwner)).status).toBe(403);
    const [replacedLink, link] = [await issueResetLink(operator), await issueResetLink(operator)];
    expect((await completeReset(replacedLink)).status).toBe(404);
    const attempts = await Promise.all([completeReset(link), completeReset(link)]);
    expect(attempts.map(({ status }) => status).sort()).toEqual([200, 404]);
    expect((await member.session.request("GET W")).status).toBe(401);
    expect((await signIn(member.email, "reset pass")).status).toBe(201);

    const expiredLink = await issueResetLink(operator);
    await env.DIRECTORY.exec("UPDATE verifications SET expires_at = 1");
    expect((await completeReset(expiredLink)).status).toBe(404);
  });
});

describe("an account", () => {
  test("shows a new name and timezone in all its Workspaces", async () => {
    const member = await createMember({ timezone: "America/New_York" });
    const secondTeam = await createTeam();
    const { invitation_token: invitationToken } = await secondTeam.requestOk("POST W/invitations", {
      email: member.email,
      role: "viewer",
    });
    await member.session.requestOk("POST /api/v1/invitations/accept", { invitation_token: invitationToken });

    const { workspaces } = await member.session.requestOk("PATCH /api/v1/account", {
      name: "Zoë",
      timezone: "Asia/Kolkata",
    });
    expect(workspaces).toHaveLength(2);
    for (const { id } of workspaces) {
      const { me: profile } = await member.session.requestOk(`GET /api/v1/workspaces/${id}`);
      expect(profile).toMatchObject({ name: "Zoë", timezone: "Asia/Kolkata" });
    }
    expect((await member.session.request("PATCH /api/v1/account", { timezone: "Mars/Olympus" })).status).toBe(400);
  });
});

describe("the operator", () => {
  test("is the only account that can create Workspaces, once per idempotency key", async () => {
    const operator = await createTeam();
    const createWorkspace = (actor) =>
      actor.session.request("POST /api/v1/workspaces", { name: "Second" }, { key: "one-workspace" });
    expect((await createWorkspace(await operator.invite("owner"))).status).toBe(403);
    expect((await createWorkspace(operator)).body).toEqual((await createWorkspace(operator)).body);
    const { workspaces } = await operator.session.requestOk("GET /api/v1/session");
    expect(workspaces.filter(({ name }) => name === "Second")).toHaveLength(1);
  });

  // This test must be last, because it revokes the operator session that creates the test teams.
  test("recovers access with the setup token, even while sign-in is throttled", async () => {
    await Promise.all(Array.from({ length: 11 }, () => signIn(OPERATOR.email, "forgotten")));
    expect((await anonymous.request("POST /api/v1/recovery", { setup_token: "guess" })).status).toBe(403);
    const { url } = await anonymous.requestOk("POST /api/v1/recovery", { setup_token: env.SETUP_TOKEN });
    await anonymous.requestOk("POST /api/v1/password-resets/complete", {
      reset_token: extractToken(url),
      password: "back in again",
    });
    expect((await signIn(OPERATOR.email, "back in again")).body.account.operator).toBe(true);
  });
});
