import { expect, test } from "vitest";
import { queryConversation } from "../../support/conversation.ts";
import {
  findPart,
  listMessages,
  sendAndWaitForResponse,
  sendMessage,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { postTurnRequest, searchHistory } from "../support/messages.ts";

const getAvailability = (member) => member.requestOk("GET W/discuss/availability");

test.each([
  [{ plan: "personal", credits: null }, "entitled", "entitled", 202, undefined],
  [{ plan: "free", credits: null }, "entitlement_ended", "plan_required", 402, "discuss_entitlement_required"],
  [{ plan: "team", credits: 0 }, "credits_exhausted", "credits_exhausted", 402, "discuss_credits_exhausted"],
  [{ plan: "team", restricted: true }, "billing_restricted", "billing_restricted", 402, "discuss_entitlement_required"],
])("with %j, access is %s", async (billingSettings, reason, reasonWithoutHistory, status, code) => {
  const owner = await createTeam();
  const newMember = await owner.invite("member");
  await waitUntilFinished(
    owner,
    (await postTurnRequest(owner, { content: "ASG-1" }, "before-the-change")).body.response,
  );
  await owner.requestOk("PUT W/billing", billingSettings);
  const isEntitled = reason === "entitled";
  expect(await getAvailability(owner)).toMatchObject({
    access: isEntitled ? "full" : "read_only",
    reason,
    history_present: true,
    can_manage_billing: true,
  });
  expect(await getAvailability(newMember)).toMatchObject({
    access: isEntitled ? "full" : "preview",
    reason: reasonWithoutHistory,
    can_manage_billing: false,
  });
  expect(await listMessages(owner)).toHaveLength(2);
  const response = await postTurnRequest(owner, { content: "ASG-1" });
  expect([response.status, response.body.error?.code]).toEqual([status, code]);
  expect((await postTurnRequest(owner, { content: "ASG-1" }, "before-the-change")).body.replayed).toBe(true);
});

test("after access is lost, Stop still works and a queued turn fails with discuss_entitlement_required", async () => {
  const member = await createTeam();
  const model = await setUpScriptedModel(member, [{ text: "Slow", holdAfter: 0 }]);
  const [runningTurn, queuedTurn] = [await sendMessage(member, "a"), await sendMessage(member, "b")];
  await model.waitUntilHeld();
  await member.requestOk("PUT W/billing", { plan: "free" });
  await member.requestOk(`POST W/discuss/messages/${runningTurn.response.id}/cancel`);
  expect((await waitUntilFinished(member, runningTurn.response)).state).toBe("cancelled");
  expect(findPart(await waitUntilFinished(member, queuedTurn.response), "response_failure").code).toBe(
    "discuss_entitlement_required",
  );
  expect(await model.getRequests()).toHaveLength(1);
});

test("every model call of a turn is metered once, until credits are exhausted", async () => {
  const member = await createTeam();
  const usage = { input: 4000, output: 1000 };
  await setUpScriptedModel(member, [
    { calls: [{ name: "project_list" }], usage },
    { text: "None", usage },
  ]);
  await member.requestOk("PUT W/billing", { plan: "team", credits: 1 });
  await sendAndWaitForResponse(member, "any projects?");
  await expect.poll(async () => (await getAvailability(member)).reason).toBe("credits_exhausted");
  const [row] = (await member.requestOk("GET W/usage")).items;
  expect(row).toMatchObject({ source: "discuss", calls: 2, input_tokens: 8000, output_tokens: 2000 });
  expect((await member.requestOk("GET W/billing")).credits).toBe(1 - row.credits);
});

test("availability returns the realtime baseline headers when requested", async () => {
  const member = await createTeam();
  const { headers } = await member.request("GET W/discuss/availability", undefined, {
    headers: { "X-Assign-Realtime-Baseline": "1" },
  });
  const socket = await member.openSocket(`W/realtime?cursor=${headers.get("X-Assign-Realtime-Cursor")}`);
  expect(headers.get("X-Assign-Realtime-Position")).toMatch(/^\d+$/);
  await member.requestOk("PUT W/billing", { plan: "free" });
  await expect.poll(() => JSON.stringify(socket.frames)).toContain("billing");
});

test("removing a member mid-response closes the socket, aborts the model request and leaves only a tombstone", async () => {
  const owner = await createTeam();
  const model = await setUpScriptedModel(owner, [{ chunks: ["Hal", "f"], holdAfter: 1 }]);
  const member = await owner.invite("member");
  await sendAndWaitForResponse(member, "/remember my zeppelin");
  await searchHistory(member, "zeppelin");
  const socket = await member.openSocket("W/discuss/socket");
  await sendMessage(member, "go on");
  await model.waitUntilHeld();
  await owner.requestOk(`DELETE W/members/${member.membershipId}`);
  expect((await socket.closed).code).toBe(4401);
  expect((await member.request("GET W/discuss/messages")).status).toBe(401);
  await expect.poll(async () => (await model.getRequestDetails())[0].aborted).toBe(true);
  const tables = ["messages", "turns", "calls", "notes", "events", "jobs", "keyed_results"];
  const countRemainingRows = () =>
    queryConversation(
      member,
      `SELECT ${tables.map((table) => `(SELECT count(*) FROM ${table})`).join(" + ")} AS count`,
    );
  await expect.poll(countRemainingRows).toEqual([{ count: 0 }]);
  expect(
    await queryConversation(member, "SELECT rowid FROM history_index WHERE history_index MATCH 'zeppelin'"),
  ).toEqual([]);
});
