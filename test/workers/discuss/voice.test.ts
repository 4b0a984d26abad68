import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createTeam } from "../../support/team.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";
import { advanceClockTo, getJobDueTimes } from "../support/scheduling.ts";

const SESSIONS_ROUTE = "W/discuss/voice/sessions";

const fetchProviderSession = async ({ session_id: sessionId }) =>
  (await fetch(`${env.VOICE_BASE_URL}/sessions/${sessionId}`)).json();
const waitUntilClosed = (session) => expect.poll(async () => (await fetchProviderSession(session)).closed).toBe(true);
const startSession = (member, sdp = "offer") => member.session.request(`POST ${SESSIONS_ROUTE}`, { sdp });

describe("a voice session", () => {
  it("exchanges SDP with bounded history and a cursor, and never exposes the API key", async () => {
    const member = await createTeam();
    for (let index = 0; index < 12; index++)
      await sendAndWaitForResponse(member, `Message ${index} ${"long ".repeat(1500)}`);
    const offer = { sdp: "offer", locale: "hu-HU", confirmation_level: "confirm_more" };
    const { status, body } = await member.session.request(`POST ${SESSIONS_ROUTE}`, offer);
    const { event_cursor: eventCursor } = await member.requestOk("GET W/discuss/messages", { limit: 1 });
    expect([status, body]).toEqual([
      201,
      {
        session_id: expect.any(String),
        sdp: "answer to offer",
        max_duration_seconds: 600,
        context_cursor: eventCursor,
      },
    ]);

    const { config } = await fetchProviderSession(body);
    expect(config).toMatchObject({ model: "gpt-live-1.1", store: false, delegation: { type: "client" } });
    expect(config.instructions).toMatch(/repeat it back[\s\S]*hu-HU/);
    expect(config.client.data_channel.allowed_client_events).not.toContain("session.update");
    expect(config.input.at(-2)).toEqual({
      role: "user",
      content: [{ type: "input_text", text: expect.stringContaining("Message 11") }],
    });
    expect(config.input.at(-1)).toMatchObject({ role: "assistant", content: [{ type: "output_text" }] });
    expect(JSON.stringify(config.input).length).toBeLessThan(8192 * 3);
    await expect
      .poll(async () => (await member.requestOk("GET W/usage")).items)
      .toMatchObject([{ source: "voice", calls: 1 }]);
  });

  it("requires a browser session and an entitled plan, but no credits", async () => {
    const member = await createTeam();
    expect(getStatusAndErrorCode(await member.request(`POST ${SESSIONS_ROUTE}`, { sdp: "offer" }))).toEqual([
      403,
      "insufficient_scope",
    ]);
    await member.requestOk("PUT W/billing", { plan: "free" });
    expect(getStatusAndErrorCode(await startSession(member))).toEqual([402, "discuss_entitlement_required"]);
    await member.requestOk("PUT W/billing", { plan: "team", credits: 0 });
    expect((await startSession(member)).status).toBe(201);
  });

  it("fails without exposing the provider's error text, and text turns and a retry still work", async () => {
    const member = await createTeam();
    const failedResponse = await startSession(member, "status 500");
    expect(getStatusAndErrorCode(failedResponse)).toEqual([503, "voice_unavailable"]);
    expect(JSON.stringify(failedResponse.body)).not.toContain(env.VOICE_API_KEY);
    expect((await sendAndWaitForResponse(member, "/reminders")).state).toBe("final");
    expect((await startSession(member)).status).toBe(201);
  });

  it("blocks a new session while it is still closing", async () => {
    const member = await createTeam();
    const firstSession = (await startSession(member, "slow to close")).body;
    await member.session.requestOk(`DELETE ${SESSIONS_ROUTE}/${firstSession.session_id}`);
    const conflictResponse = await startSession(member);
    expect([conflictResponse.status, conflictResponse.headers.get("Retry-After")]).toEqual([409, "1"]);
    await expect.poll(async () => (await startSession(member)).status).toBe(201);
    expect((await fetchProviderSession(firstSession)).closed).toBe(true);
  });

  it("is limited to one at a time: starting another closes it", async () => {
    const member = await createTeam();
    const attempts = await Promise.all([startSession(member), startSession(member)]);
    expect(attempts.map(({ status }) => status).sort()).toEqual([201, 409]);
    await expect.poll(async () => (await startSession(member)).status).toBe(201);
    await waitUntilClosed(attempts.find(({ status }) => status === 201).body);
  });

  it.each([
    ["its time limit", 601, async () => {}],
    ["sign-out", 16, (member) => member.session.requestOk("DELETE /api/v1/session")],
    ["the loss of the plan", 16, (_, owner) => owner.requestOk("PUT W/billing", { plan: "free" })],
    ["the member's removal", 0, (member, owner) => owner.requestOk(`DELETE W/members/${member.membershipId}`)],
  ])("is closed at the provider after %s", async (_, delaySeconds, triggerClose) => {
    const owner = await createTeam();
    const member = await owner.invite();
    const session = (await startSession(member)).body;
    await advanceClockTo(member, Date.now() + 16_000);
    await expect
      .poll(() => getJobDueTimes(member, "voice.recheck"))
      .toEqual([new Date(Date.now() + 15_000).toISOString()]);
    expect((await fetchProviderSession(session)).closed).toBe(false);
    await triggerClose(member, owner);
    await advanceClockTo(member, Date.now() + delaySeconds * 1000);
    await waitUntilClosed(session);
  });
});
