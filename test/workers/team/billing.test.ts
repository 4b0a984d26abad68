import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { listMessages, sendAndWaitForResponse } from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { postTurnRequest } from "../support/messages.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";
import { buildToolCallReply } from "../support/scripted-model.ts";
import { getInvalidations } from "../support/socket-frames.ts";

async function getDiscussAccess(member) {
  const { access, reason } = await member.requestOk("GET W/discuss/availability");
  return [access, reason];
}

const trySendMessage = async (member) => getStatusAndErrorCode(await postTurnRequest(member, { content: "Hi" }));

const getCredits = async (owner) => (await owner.requestOk("GET W/billing")).credits;

test("a new Workspace is entitled and uncapped, and only billing managers can read its billing", async () => {
  const owner = await createTeam();
  const member = await owner.invite();
  expect(await owner.requestOk("GET W/billing")).toMatchObject({ plan: "team", credits: null });
  expect(await getDiscussAccess(member)).toEqual(["full", "entitled"]);
  expect((await owner.requestOk("GET W/discuss/availability")).can_manage_billing).toBe(true);
  expect((await member.requestOk("GET W/discuss/availability")).can_manage_billing).toBe(false);
  for (const route of ["GET W/billing", "GET W/usage"]) expect((await member.request(route)).status).toBe(403);
});

test.each([
  [{ plan: "free", credits: 0 }, "entitlement_ended", "plan_required", "discuss_entitlement_required"],
  [{ restricted: true }, "billing_restricted", "billing_restricted", "discuss_entitlement_required"],
  [{ plan: "personal", credits: 0 }, "credits_exhausted", "credits_exhausted", "discuss_credits_exhausted"],
])(
  "with %j, history stays readable and a send returns 402",
  async (billingSettings, reasonWithHistory, reasonWithoutHistory, code) => {
    const owner = await createTeam();
    const newMember = await owner.invite();
    await sendAndWaitForResponse(owner, "Hello");
    const socket = await newMember.openSocket("W/realtime");

    await owner.requestOk("PUT W/billing", billingSettings);
    expect(await getDiscussAccess(owner)).toEqual(["read_only", reasonWithHistory]);
    expect(await getDiscussAccess(newMember)).toEqual(["preview", reasonWithoutHistory]);
    expect(await trySendMessage(owner)).toEqual([402, code]);
    expect(await listMessages(owner)).toHaveLength(2);
    await expect.poll(() => getInvalidations(socket)).toContainEqual({ topic: "billing" });

    await owner.requestOk("PUT W/billing", { plan: "team", credits: 5, restricted: false });
    expect(await trySendMessage(owner)).toEqual([202, undefined]);
  },
);

test("a billing manager changes billing settings only if the operator allows it, and cannot remove a restriction", async () => {
  const operator = await createTeam();
  const manager = await operator.invite("owner");
  const putBilling = async (billingSettings) => (await manager.request("PUT W/billing", billingSettings)).status;
  expect([await putBilling({ credits: 9 }), await putBilling({ self_service: true })]).toEqual([403, 403]);
  await operator.requestOk("PUT W/billing", { self_service: true, restricted: true });
  expect([await putBilling({ credits: 9 }), await putBilling({ restricted: false })]).toEqual([200, 403]);
  expect(await manager.requestOk("GET W/billing")).toMatchObject({ credits: 9, restricted: true, can_edit: true });
});

test("turns deduct from the balance, and managers are notified once when it is exhausted", async () => {
  const owner = await createTeam();
  const member = await owner.invite();
  await setUpScriptedModel(owner, [{ text: "Hello", usage: { input: 2500, output: 400 }, repeat: true }]);
  await owner.requestOk("PUT W/billing", { credits: 4 });
  await sendAndWaitForResponse(member, "Tell me a story");
  await expect.poll(() => getCredits(owner)).toBe(1);
  await sendAndWaitForResponse(member, "Tell me another");
  await expect.poll(() => getCredits(owner)).toBe(-2);
  expect(await trySendMessage(member)).toEqual([402, "discuss_credits_exhausted"]);

  const listCreditNotices = async (recipient) =>
    (await recipient.requestOk("GET W/inbox")).items.filter(({ kind }) => kind === "credits_exhausted");
  expect([(await listCreditNotices(owner)).length, (await listCreditNotices(member)).length]).toEqual([1, 0]);
  const usage = await owner.requestOk("GET W/usage");
  expect(usage.items).toMatchObject([
    { source: "discuss", calls: 2, input_tokens: 5000, output_tokens: 800, credits: 6 },
  ]);
  expect(JSON.stringify(usage)).not.toContain(member.membershipId);
});

test("a turn's cached tokens are summed over its model calls and charged at their own rates", async () => {
  const owner = await createTeam();
  const replies = [
    { ...buildToolCallReply("search", { q: "launch" }), usage: { input: 8000, cacheWrite: 8000, output: 50 } },
    { text: "Nothing found.", usage: { input: 8400, cached: 8000, cacheWrite: 400, output: 50 } },
  ];
  await setUpScriptedModel(owner, replies, { provider: "anthropic" });
  await owner.requestOk("PUT W/billing", { credits: 100 });
  await sendAndWaitForResponse(owner, "Tell me a story");
  await expect.poll(() => getCredits(owner)).toBe(88);
  expect((await owner.requestOk("GET W/usage")).items).toMatchObject([
    { calls: 2, input_tokens: 16_400, cached_input_tokens: 8000, cache_write_tokens: 8400, credits: 12 },
  ]);
});

test("a pending charge stored by 0.1.0, which has no cache counts, adds to a row that has them", async () => {
  const owner = await createTeam();
  await owner.requestOk("PUT W/billing", { credits: 100 });
  const entry = { source: "panel", providerId: null, model: "m", calls: 1, inputTokens: 15_000, outputTokens: 0 };
  const cachedEntry = { ...entry, cachedInputTokens: 10_000, cacheWriteTokens: 4000 };
  await getWorkspaceStub(env, owner.workspaceId).charge({ id: "charge", entries: [cachedEntry, entry, cachedEntry] });
  expect((await owner.requestOk("GET W/usage")).items).toMatchObject([
    { input_tokens: 45_000, cached_input_tokens: 20_000, cache_write_tokens: 8000, credits: 7 + 15 + 7 },
  ]);
  expect(await getCredits(owner)).toBe(71);
});

test("a provider error appears in the usage view without the provider's error text", async () => {
  const owner = await createTeam();
  await setUpScriptedModel(owner, [{ status: 401, body: { error: { message: "PROVIDER TEXT" } }, repeat: true }]);
  expect((await sendAndWaitForResponse(owner, "Tell me a story")).state).toBe("failed");
  const listUsage = async () => (await owner.requestOk("GET W/usage")).items;
  await expect.poll(listUsage).toMatchObject([{ failures: 1, credits: 0, last_failure: { code: expect.any(String) } }]);
  expect(JSON.stringify(await listUsage())).not.toContain("PROVIDER TEXT");
});

test("G6: repeated and interleaved charges each count once, and the balance matches the usage total", async () => {
  const owner = await createTeam();
  const tokens = fc.nat(20_000);
  const charges = fc.array(
    fc.record({ inputTokens: tokens, outputTokens: tokens, repeatCount: fc.integer({ min: 1, max: 3 }) }),
  );
  let expectedCredits = 0;
  await owner.requestOk("PUT W/billing", { credits: 1_000_000 });
  const property = fc.asyncProperty(charges, async (batch) => {
    const calls = batch.flatMap(({ repeatCount, ...tokenUsage }) => {
      expectedCredits += Math.ceil((tokenUsage.inputTokens + tokenUsage.outputTokens) / 1000);
      const entries = [{ ...tokenUsage, source: "panel", providerId: null, model: "m", calls: 1 }];
      return Array(repeatCount).fill({ id: crypto.randomUUID(), entries });
    });
    await Promise.all(calls.map((charge) => getWorkspaceStub(env, owner.workspaceId).charge(charge)));
    expect(await getCredits(owner)).toBe(1_000_000 - expectedCredits);
    expect((await owner.requestOk("GET W/usage")).items.reduce((sum, row) => sum + row.credits, 0)).toBe(
      expectedCredits,
    );
  });
  await fc.assert(property, { seed: 7, numRuns: 15 });
});
