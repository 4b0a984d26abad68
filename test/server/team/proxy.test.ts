import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createTeamFactory, createTestClient, PASSWORD } from "../../support/member.ts";
import { startOidcProvider } from "../../support/oidc-provider.ts";
import { createHttpTransport } from "../../support/remote-team.ts";
import { startTestServer } from "../../support/server.ts";

// Clients use an HTTPS URL, while requests reach the server over plain HTTP on loopback, as they would from a reverse
// proxy.
const PUBLIC_URL = "https://colloquy.example.test";
const APP_ORIGIN = "https://app.example.test";

let [server, provider, transport, createTeam] = [];

beforeAll(async () => {
  provider = await startOidcProvider();
  provider.serve(PUBLIC_URL);
  server = await startTestServer({
    PUBLIC_URL,
    ALLOWED_ORIGINS: `https://other.example.test, ${APP_ORIGIN}/`,
    ...provider.settings,
  });
  transport = { ...createHttpTransport(server.url), origin: PUBLIC_URL };
  createTeam = createTeamFactory(transport, server.setupToken);
});

afterAll(async () => {
  provider?.stop();
  await server?.stop();
});

describe("behind an HTTPS proxy", () => {
  test("cookies are Secure and host-bound, and links and sockets use the public URL", async () => {
    const owner = await createTeam();
    const { headers } = await owner.anonymous.request("POST /api/v1/session", {
      email: owner.email,
      password: PASSWORD,
    });
    expect(headers.getSetCookie()).toEqual([
      expect.stringMatching(/^__Host-assign_session=.*; Secure/),
      expect.stringMatching(/^__Host-assign_csrf=.*; Secure/),
      expect.stringMatching(/^__Host-assign_browser=.*; Secure/),
    ]);
    const { url } = await owner.session.requestOk("POST /api/v1/password-resets", { email: owner.email });
    expect(url).toMatch(`${PUBLIC_URL}/reset#token=`);
    (await owner.session.openSocket("W/realtime")).close();

    const internalOriginResponse = await owner.session.request(
      "PATCH W",
      { name: "No" },
      { headers: { Origin: server.url } },
    );
    expect([internalOriginResponse.status, internalOriginResponse.body.error.message]).toEqual([
      403,
      expect.stringContaining("PUBLIC_URL"),
    ]);
  });

  test("the log contains no email address, password or token", async () => {
    const member = await (await createTeam()).invite();
    await member.anonymous.request("POST /api/v1/session", { email: member.email, password: "a wrong password" });
    await expect.poll(() => server.logs.join("\n")).toMatch(/"session.create","status":401/);
    for (const secret of [member.email, member.token, PASSWORD, "a wrong password", server.setupToken]) {
      expect(server.logs.join("\n")).not.toContain(secret);
    }
  });
});

describe("another origin", () => {
  const withOrigin = (Origin, extraHeaders = {}) => ({ headers: { Origin, ...extraHeaders } });
  const sendPreflight = (member, origin) =>
    member.anonymous.request(
      "OPTIONS W/tasks",
      undefined,
      withOrigin(origin, { "Access-Control-Request-Headers": "authorization" }),
    );

  test("if listed, may call with a token and open a socket with a ticket", async () => {
    const owner = await createTeam();
    const { status, headers } = await sendPreflight(owner, APP_ORIGIN);
    expect([status, headers.get("Access-Control-Allow-Origin")]).toEqual([204, APP_ORIGIN]);
    expect(headers.get("Access-Control-Allow-Headers")).toBe("authorization");
    expect(headers.has("Access-Control-Allow-Credentials")).toBe(false);

    for (const [client, expected] of [
      [owner, 200],
      [owner.withToken("sk_expired"), 401],
    ]) {
      const response = await client.request("GET W", {}, withOrigin(APP_ORIGIN));
      expect([response.status, response.headers.get("Access-Control-Allow-Origin")]).toEqual([expected, APP_ORIGIN]);
    }
    const { ticket } = await owner.requestOk("POST /api/v1/socket-tickets", {}, withOrigin(APP_ORIGIN));
    const socket = await owner.anonymous.openSocket(`W/realtime?ticket=${ticket}`, withOrigin(APP_ORIGIN));
    await expect.poll(() => socket.frames[0]?.type).toBe("hello");
    socket.close();
  });

  test("even if listed, can neither use nor get a cookie", async () => {
    const owner = await createTeam();
    expect((await owner.session.request("GET W", {}, withOrigin(APP_ORIGIN))).status).toBe(403);
    await expect(owner.session.openSocket("W/realtime", withOrigin(APP_ORIGIN))).rejects.toMatchObject({ status: 403 });
    const credentials = { email: owner.email, password: PASSWORD };
    const signInResponse = await owner.anonymous.request("POST /api/v1/session", credentials, withOrigin(APP_ORIGIN));
    expect([signInResponse.status, signInResponse.headers.getSetCookie()]).toEqual([403, []]);
  });

  test.each([`${APP_ORIGIN}.evil.test`, "http://app.example.test", `${APP_ORIGIN}:444`, "null"])(
    "%s is rejected",
    async (origin) => {
      const owner = await createTeam();
      expect((await sendPreflight(owner, origin)).headers.has("Access-Control-Allow-Origin")).toBe(false);
      const { status, body, headers } = await owner.request("GET W", {}, withOrigin(origin));
      expect([status, body.error.code, headers.has("Access-Control-Allow-Origin")]).toEqual([
        403,
        "origin_not_allowed",
        false,
      ]);
      const { ticket } = await owner.requestOk("POST /api/v1/socket-tickets");
      await expect(owner.anonymous.openSocket(`W/realtime?ticket=${ticket}`, withOrigin(origin))).rejects.toMatchObject(
        {
          status: 403,
        },
      );
    },
  );
});

describe("OIDC", () => {
  /**
   * Returns a client that stores cookies and follows redirects between the provider and Colloquy, as a browser does.
   */
  function createBrowser(cookieHeader = "") {
    const cookieJar = new Map(
      cookieHeader
        .split("; ")
        .filter(Boolean)
        .map((cookie) => [cookie.split("=")[0], cookie]),
    );
    const storeCookies = (headers) => {
      for (const [cookie] of headers.getSetCookie().map((line) => line.split(";")))
        cookieJar.set(cookie.split("=")[0], cookie);
    };
    const getCookieHeader = () => ({ Cookie: [...cookieJar.values()].join("; ") });
    return {
      async request(route, args = undefined) {
        const csrf = cookieJar.get("__Host-assign_csrf")?.split("=")[1];
        const response = await createTestClient(transport, {
          ...getCookieHeader(),
          "X-CSRF-Token": csrf,
          Origin: PUBLIC_URL,
        }).request(route, args);
        storeCookies(response.headers);
        return response;
      },
      /**
       * Follows redirects from `startUrl` and returns the first URL that satisfies `shouldStop`: by default, a page of
       * the web app.
       */
      async followRedirects(
        startUrl,
        shouldStop = (url) => url.origin === PUBLIC_URL && !url.pathname.startsWith("/api/"),
      ) {
        let url = new URL(startUrl);
        while (!shouldStop(url)) {
          expect([PUBLIC_URL, provider.issuer]).toContain(url.origin);
          const response = await fetch(url.href.replace(PUBLIC_URL, server.url), {
            redirect: "manual",
            headers: getCookieHeader(),
          });
          storeCookies(response.headers);
          expect(response.headers.has("Location"), await response.text()).toBe(true);
          url = new URL(response.headers.get("Location"), url);
        }
        return url;
      },
    };
  }

  async function signInAs(identity, args = {}, browser = createBrowser(), route = "POST /api/v1/oidc/start") {
    provider.signIn(identity);
    const finalUrl = await browser.followRedirects((await browser.request(route, args)).body.url);
    const session = await browser.request("GET /api/v1/session");
    return { browser, finalUrl, error: finalUrl.searchParams.get("error"), account: session.body.account };
  }

  const createIdentity = (email = `${crypto.randomUUID()}@example.test`) => ({
    sub: crypto.randomUUID(),
    name: "Sam",
    email,
  });

  test("creates an account only for an invited email address, and then signs it in by its subject claim", async () => {
    const owner = await createTeam();
    const identity = createIdentity();
    const { invitation_token } = await owner.requestOk("POST W/invitations", { email: identity.email });
    expect(await signInAs(identity)).toMatchObject({ error: "invitation_required", account: undefined });
    const mismatchedSignIn = await signInAs(createIdentity(), { invitation_token });
    expect(mismatchedSignIn).toMatchObject({ error: "invitation_for_another_address", account: undefined });

    const { browser, account } = await signInAs(identity, { invitation_token });
    expect(account).toMatchObject({ name: "Sam", has_password: false, oidc_linked: true, operator: false });
    expect((await browser.request("POST /api/v1/invitations/accept", { invitation_token })).status).toBe(201);
    expect((await browser.request("DELETE /api/v1/account/oidc")).status).toBe(409);

    const secondSignIn = await signInAs({ ...identity, email: "renamed@example.test" }, { next: "/w/1?x=y" });
    expect([secondSignIn.account.id, secondSignIn.finalUrl.href]).toEqual([account.id, `${PUBLIC_URL}/w/1?x=y`]);
  });

  test("links an identity only from the account's own session, never by a matching email address", async () => {
    const member = await (await createTeam()).invite();
    const identity = createIdentity(member.email);
    const { invitation_token } = await (await createTeam()).requestOk("POST W/invitations", { email: member.email });
    for (const args of [{}, { invitation_token }]) {
      expect(await signInAs(identity, args)).toMatchObject({ error: "account_not_linked", account: undefined });
    }

    const linkResult = await signInAs(
      identity,
      {},
      createBrowser(member.session.headers.Cookie),
      "POST /api/v1/account/oidc",
    );
    expect(linkResult).toMatchObject({ error: null, account: { oidc_linked: true } });
    expect((await signInAs(identity)).account.email).toBe(member.email);

    await member.session.requestOk("DELETE /api/v1/account/oidc");
    expect((await signInAs(identity)).error).toBe("account_not_linked");
  });

  test("a password reset unlinks the account's previous OIDC identity", async () => {
    const operator = await createTeam();
    const member = await operator.invite();
    const previousIdentity = createIdentity();
    await signInAs(previousIdentity, {}, createBrowser(member.session.headers.Cookie), "POST /api/v1/account/oidc");
    expect((await signInAs(previousIdentity)).account.email).toBe(member.email);

    const { url } = await operator.session.requestOk("POST /api/v1/password-resets", { email: member.email });
    const resetBody = { reset_token: url.split("#token=")[1], password: PASSWORD };
    await member.anonymous.requestOk("POST /api/v1/password-resets/complete", resetBody);
    expect((await signInAs(previousIdentity)).account).toBeUndefined();
  });

  test("a callback signs in only the browser that started the flow", async () => {
    const identity = createIdentity();
    const { invitation_token } = await (await createTeam()).requestOk("POST W/invitations", { email: identity.email });
    const [firstBrowser, otherBrowser] = [createBrowser(), createBrowser()];
    provider.signIn(identity);
    const { body } = await firstBrowser.request("POST /api/v1/oidc/start", { invitation_token });
    const callbackUrl = await firstBrowser.followRedirects(body.url, (url) => url.origin === PUBLIC_URL);

    expect((await otherBrowser.followRedirects(callbackUrl)).searchParams.get("error")).toBe("state_mismatch");
    expect((await otherBrowser.request("GET /api/v1/session")).status).toBe(401);
    await firstBrowser.followRedirects(callbackUrl);
    expect((await firstBrowser.request("GET /api/v1/session")).status).toBe(200);
  });

  test.each(["https://elsewhere.test/", "//elsewhere.test", "/\\elsewhere.test", "javascript:alert(1)"])(
    "rejects %s as the return URL",
    async (next) => expect((await createBrowser().request("POST /api/v1/oidc/start", { next })).status).toBe(400),
  );

  test("an unavailable provider is reported as the cause, and password sign-in still works", async () => {
    const member = await (await createTeam()).invite();
    provider.stop();
    const { status, body } = await createBrowser().request("POST /api/v1/oidc/start", {});
    expect([status, body.error.message]).toEqual([503, expect.stringContaining("OIDC_ISSUER")]);
    await member.anonymous.requestOk("POST /api/v1/session", { email: member.email, password: PASSWORD });
  });
});
