import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { socketCloseCodes } from "../../../shared/api/core/close-codes.ts";
import { requestLimits } from "../../../shared/api/core/limits.ts";
import { mcpLimits } from "../../../shared/api/mcp/limits.ts";
import { teamLimits } from "../../../shared/api/team/limits.ts";
import { voiceLimits } from "../../../shared/api/voice/limits.ts";
import { queryConversation, seedMessages } from "../../support/conversation.ts";
import { freezeClock } from "../../support/items.ts";
import { httpsTransport, newHttpsTeam, reachableOperations } from "./support/calls.ts";
import { REDIRECT_URI } from "./support/fixtures.ts";

const ADMIN_TOKEN_OPTIONS = { name: "Another", scopes: ["assign:admin"] };

describe("G14: a limit rejects", () => {
  test("password guesses from an unknown browser, while a known browser still signs in under a separate limit", async () => {
    const owner = await newHttpsTeam();
    const { email, password, session, anonymous } = await owner.invite();
    const browserCookie = session.headers.Cookie.split("; ").find((cookie) => cookie.includes("_browser="));
    const signIn = async (password, Cookie = null) =>
      (await anonymous.request("POST /api/v1/session", { email, password }, { headers: { Cookie } })).status;
    const exhaustAttempts = (cookie = null) =>
      Promise.all(Array.from({ length: teamLimits.passwordAttempts }, () => signIn("a wrong guess", cookie)));
    await exhaustAttempts();
    expect(await signIn(password, browserCookie)).toBe(201);
    expect([await signIn(password), await signIn(password, owner.session.headers.Cookie)]).toEqual([429, 429]);
    await exhaustAttempts(browserCookie);
    expect(await signIn(password, browserCookie)).toBe(429);
  });

  test("voice sessions over the rate limit, counting those that failed to open", async () => {
    const member = await newHttpsTeam();
    const clock = freezeClock();
    const startVoiceSession = (sdp) => member.session.request("POST W/discuss/voice/sessions", { sdp });
    for (let count = 0; count < voiceLimits.startRate.count; count++)
      expect((await startVoiceSession("status 500")).status).toBe(503);
    const { status, headers } = await startVoiceSession("offer");
    expect([status, headers.get("Retry-After")]).toEqual([429, "600"]);
    clock.advance(voiceLimits.startRate.ms);
    expect((await startVoiceSession("offer")).status).toBe(201);
  });

  test("OAuth registrations over the rate limit", async () => {
    const { anonymous } = await newHttpsTeam();
    const registerClient = async () =>
      (await anonymous.request("POST /oauth/register", { redirect_uris: [REDIRECT_URI] })).status;
    for (let count = 0; count < mcpLimits.registrationRate.count; count++) expect(await registerClient()).toBe(201);
    expect(await registerClient()).toBe(429);
  });

  test("an oversized JSON body on every route, without reading all of it", async () => {
    const member = await newHttpsTeam();
    const jsonOperations = reachableOperations.filter(
      ([, { route, requestMediaType }]) => route && !requestMediaType && !String(route).startsWith("GET"),
    );
    for (const [name, { route, maxBodyBytes = requestLimits.bodyBytes }] of jsonOperations) {
      const [method, path] = [route].flat()[0].split(" ");
      const chunk = new Uint8Array(256 * 1024).fill(32);
      let sentBytes = 0;
      const body = new ReadableStream({
        pull(stream) {
          sentBytes += chunk.length;
          if (sentBytes > 8 * maxBodyBytes + 8 * chunk.length) stream.close();
          else stream.enqueue(chunk.slice());
        },
      });
      const target = path.replace(/^W/, `/api/v1/workspaces/${member.workspaceId}`).replace(/\{\w+\}/g, "a");
      const headers = { ...member.session.headers, "X-Workspace-Id": member.workspaceId };
      const { status } = await httpsTransport.fetch(target, { method, body, headers });
      expect([name, status, sentBytes <= maxBodyBytes + 4 * chunk.length]).toEqual([name, 413, true]);
    }
  });

  test("one member's sockets over the limit, without affecting other members", async () => {
    const owner = await newHttpsTeam();
    const member = await owner.invite();
    const openSockets = [];
    while (openSockets.length < requestLimits.socketsPerMember) openSockets.push(await member.openSocket("W/realtime"));
    await expect(member.openSocket("W/realtime")).rejects.toMatchObject({ status: 429 });
    openSockets.push(await owner.openSocket("W/realtime"));
    for (const socket of openSockets) socket.close();
  });

  test("more data than one connection's send budget, and lets the viewer resume", async () => {
    const member = await newHttpsTeam();
    const count = Math.ceil((requestLimits.socketChars * 1.1) / 16_000);
    await seedMessages(member, count, "hex(zeroblob(8000))");
    await queryConversation(member, "INSERT INTO events (sequence, subject) SELECT sequence, id FROM messages");
    const firstSocket = await member.openSocket("W/discuss/socket?after=0");
    expect((await firstSocket.closed).code).toBe(socketCloseCodes.reconnect);
    const { cursor } = firstSocket.frames.at(-1);
    expect(cursor).toBeLessThan(count);
    const resumedSocket = await vi.waitFor(() => member.openSocket(`W/discuss/socket?after=${cursor}`), {
      timeout: 20_000,
    });
    await expect.poll(() => resumedSocket.frames.at(-1)?.cursor).toBe(count);
  });

  test.for([
    // A new team's owner already has one token.
    ["tokens", teamLimits.tokensPerMember - 1, () => ADMIN_TOKEN_OPTIONS],
    ["invitations", teamLimits.openInvitations, (index) => ({ email: `guest${index}@example.test` })],
    ["webhooks", teamLimits.webhooks, () => ({ url: env.FAKE_INVENTORY_URL })],
  ])("%s over the limit, until one is deleted", async ([kind, capacity, buildBody]) => {
    const owner = await newHttpsTeam();
    const createResource = (index) => owner.request(`POST W/${kind}`, buildBody(index));
    const firstResponse = await createResource(0);
    for (let index = 1; index < capacity; index++) expect((await createResource(index)).status).toBe(201);
    expect(await createResource(capacity)).toMatchObject({ status: 409, body: { error: { code: "limit_reached" } } });
    await owner.requestOk(`DELETE W/${kind}/${firstResponse.body.id}`);
    expect((await createResource(capacity)).status).toBe(201);
  });
});
