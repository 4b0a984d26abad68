import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import {
  fetchMessage,
  findPart,
  sendAndWaitForResponse,
  sendMessage,
  submitDecisionAndWait,
  waitUntilFinished,
} from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { getMemberConversationStub } from "../support/durable-objects.ts";
import { listMessagesByKind, waitForMessagesOfKind } from "../support/messages.ts";
import { getStatusAndErrorCode } from "../support/responses.ts";
import { advanceClockTo, createMemberReminder, patchMemberPreferences, setClock } from "../support/scheduling.ts";

const getReminder = (member, { id }) => member.requestOk(`GET W/discuss/reminders/${id}`);
const patchReminder = (member, { id, revision }, state, dueAt = undefined) =>
  member.request(`PATCH W/discuss/reminders/${id}`, { state, revision, due_at: dueAt });
const listReminders = async (member) => (await member.requestOk("GET W/discuss/reminders")).items;

describe("a reminder", () => {
  it("is delivered by the alarm with no client connected, and is not completed by delivery", async () => {
    const member = await createTeam();
    const reminder = await createMemberReminder(member, Date.now() + 100, {
      title: "Read *this*",
      note: "One\nTwo",
      subject: { task: "ASG-1" },
    });
    expect(reminder).toMatchObject({ state: "scheduled", occurrence: 1, revision: 1, subject: { task: "ASG-1" } });
    const [message] = await waitForMessagesOfKind(member, "reminder");
    expect(message).toMatchObject({
      role: "assistant",
      state: "final",
      content: "Reminder: Read \\*this\\*\n\nOne\n\nTwo",
    });
    expect(findPart(message, "reminder")).toMatchObject({ reminder_id: reminder.id, occurrence: 1 });
    expect(await getReminder(member, reminder)).toMatchObject({ state: "delivered", revision: 2 });
    expect((await member.requestOk("GET W/discuss/messages")).unread_count).toBe(1);
  });

  it("is delivered while a turn is still running", async () => {
    const member = await createTeam();
    const model = await setUpScriptedModel(member, [{ chunks: ["Still ", "here"], holdAfter: 1 }]);
    const { response } = await sendMessage(member, "Think hard");
    await model.waitUntilHeld();
    await createMemberReminder(member, Date.now() + 50);
    await waitForMessagesOfKind(member, "reminder");
    expect((await fetchMessage(member, response)).state).toBe("pending");
    await model.release();
    expect((await waitUntilFinished(member, response)).content).toBe("Still here");
  });

  it("G7: survives a lost alarm, and is not duplicated when the handler runs twice", async () => {
    const member = await createTeam();
    await createMemberReminder(member, Date.now() + 300);
    const futureReminder = await createMemberReminder(member, "2040-01-01T00:00Z");
    await runInDurableObject(getMemberConversationStub(member), (_, state) => state.storage.deleteAlarm());
    await evictDurableObject(getMemberConversationStub(member));
    await scheduler.wait(300);
    await waitForMessagesOfKind(member, "reminder");
    expect(await runDurableObjectAlarm(getMemberConversationStub(member))).toBe(true);
    await runDurableObjectAlarm(getMemberConversationStub(member));
    expect(await listMessagesByKind(member, "reminder")).toHaveLength(1);
    const alarm = await runInDurableObject(getMemberConversationStub(member), (_, state) => state.storage.getAlarm());
    expect(alarm).toBeGreaterThan(Date.now());
    expect(alarm).toBeLessThanOrEqual(Date.parse(futureReminder.due_at));
  });

  it("is delivered again as its next occurrence after a snooze", async () => {
    const member = await createTeam();
    const reminder = await createMemberReminder(member, "2040-01-01T09:00Z");
    await advanceClockTo(member, "2040-01-01T09:00Z");
    const deliveredReminder = await getReminder(member, reminder);
    expect(getStatusAndErrorCode(await patchReminder(member, deliveredReminder, "snoozed"))).toEqual([
      400,
      "invalid_request",
    ]);
    expect(getStatusAndErrorCode(await patchReminder(member, reminder, "completed"))).toEqual([
      409,
      "revision_conflict",
    ]);
    expect(getStatusAndErrorCode(await patchReminder(member, deliveredReminder, "scheduled"))).toEqual([
      409,
      "conflict",
    ]);
    expect((await patchReminder(member, deliveredReminder, "snoozed", "2040-01-01T10:00:00Z")).body).toMatchObject({
      state: "snoozed",
      occurrence: 2,
    });
    await advanceClockTo(member, "2040-01-01T09:59Z");
    expect(await listMessagesByKind(member, "reminder")).toHaveLength(1);
    await advanceClockTo(member, "2040-01-01T10:00Z");
    expect(
      (await listMessagesByKind(member, "reminder")).map((message) => findPart(message, "reminder").occurrence),
    ).toEqual([1, 2]);
  });

  it("is not delivered once completed or cancelled, unless it is restored", async () => {
    const member = await createTeam();
    const completedReminder = (
      await patchReminder(member, await createMemberReminder(member, "2040-01-01T09:00Z"), "completed")
    ).body;
    const cancelledReminder = (
      await patchReminder(
        member,
        await createMemberReminder(member, "2040-01-01T09:00Z", { title: "Restored" }),
        "cancelled",
      )
    ).body;
    expect(
      getStatusAndErrorCode(await patchReminder(member, completedReminder, "snoozed", "2040-01-02T00:00:00Z")),
    ).toEqual([409, "conflict"]);
    await advanceClockTo(member, "2040-01-01T09:00Z");
    expect(await listMessagesByKind(member, "reminder")).toEqual([]);
    await patchReminder(member, cancelledReminder, "scheduled");
    await advanceClockTo(member, "2040-01-01T09:01Z");
    expect((await listMessagesByKind(member, "reminder")).map(({ content }) => content)).toEqual([
      "Reminder: Restored",
    ]);
  });

  it("G7: repeats in local time across a daylight saving change, and catches up only once after an outage", async () => {
    const member = await createTeam();
    const repeat = { days: [1, 2, 3, 4, 5, 6, 7], time: "01:30" };
    const reminder = await createMemberReminder(member, "2037-11-01T05:30Z", { timezone: "America/New_York", repeat });
    await advanceClockTo(member, "2037-11-01T05:30Z");
    await advanceClockTo(member, "2037-11-01T06:30Z");
    expect(await getReminder(member, reminder)).toMatchObject({
      state: "scheduled",
      occurrence: 2,
      due_at: "2037-11-02T06:30:00.000Z",
    });
    await advanceClockTo(member, "2037-11-06T12:00Z");
    expect(await listMessagesByKind(member, "reminder")).toHaveLength(2);
  });

  it("is listed by due time before closed reminders, paginated, and only to its owner", async () => {
    const member = await createTeam();
    const closedReminder = await createMemberReminder(member, "2040-01-01T00:00Z", { title: "Closed" });
    await patchReminder(member, closedReminder, "completed");
    await createMemberReminder(member, "2040-03-01T00:00Z", { title: "March" });
    await createMemberReminder(member, "2040-02-01T00:00Z", { title: "February" });
    const firstPage = await member.requestOk("GET W/discuss/reminders", { limit: 2 });
    const secondPage = await member.requestOk("GET W/discuss/reminders", { limit: 2, cursor: firstPage.next_cursor });
    expect([...firstPage.items, ...secondPage.items].map(({ title }) => title)).toEqual([
      "February",
      "March",
      "Closed",
    ]);
    expect(secondPage.has_more).toBe(false);
    const admin = await member.invite("admin");
    expect(await listReminders(admin)).toEqual([]);
    expect((await patchReminder(admin, closedReminder, "cancelled")).status).toBe(404);
  });

  it("is created once per idempotency key, and rejected for invalid input", async () => {
    const member = await createTeam();
    const body = { title: "Once", due_at: "2040-01-01T10:00:00+01:00", timezone: "Europe/Budapest" };
    const postReminder = (fields, key = undefined) =>
      member.request("POST W/discuss/reminders", { ...body, ...fields }, { key });
    const [firstResponse, secondResponse] = await Promise.all([
      postReminder({}, "the same key"),
      postReminder({}, "the same key"),
    ]);
    expect([firstResponse.status, secondResponse.body.id, firstResponse.body.due_at]).toEqual([
      201,
      firstResponse.body.id,
      "2040-01-01T09:00:00.000Z",
    ]);
    for (const invalidFields of [
      { title: " " },
      { timezone: "Mars/Olympus" },
      { timezone: "PST" },
      { due_at: "soon" },
      { due_at: "9999-01-01T00:00:00Z" },
      { subject: { text: "x".repeat(4000) } },
    ]) {
      expect((await postReminder(invalidFields)).body.error.message).toContain(Object.keys(invalidFields)[0]);
    }
    expect(await listReminders(member)).toHaveLength(1);
  });

  it("cannot be created or snoozed without an entitled plan, but is still delivered and can be closed", async () => {
    const member = await createTeam();
    const reminder = await createMemberReminder(member, "2040-01-01T09:00Z");
    await member.requestOk("PUT W/billing", { plan: "free" });
    await expect(createMemberReminder(member, "2040-01-01T09:00Z")).rejects.toThrow("discuss_entitlement_required");
    expect((await patchReminder(member, reminder, "snoozed", "2040-01-02T00:00:00Z")).status).toBe(402);
    await advanceClockTo(member, "2040-01-01T09:00Z");
    expect((await patchReminder(member, await getReminder(member, reminder), "completed")).body.state).toBe(
      "completed",
    );
  });

  it("is rejected at 1,000 open reminders, until one is closed", async () => {
    const member = await createTeam();
    const openReminders = [];
    while (openReminders.length < 1000) openReminders.push(await createMemberReminder(member, "2040-01-01T09:00Z"));
    await expect(createMemberReminder(member, "2040-01-01T09:00Z")).rejects.toThrow("limit_reached");
    await patchReminder(member, openReminders[0], "cancelled");
    expect((await createMemberReminder(member, "2040-01-01T09:00Z")).state).toBe("scheduled");
  });

  it("is erased with the membership, along with preferences and timers", async () => {
    const owner = await createTeam();
    const member = await owner.invite();
    await patchMemberPreferences(member, { start_day_enabled: true });
    await createMemberReminder(member, "2040-01-01T09:00Z");
    await owner.requestOk(`DELETE W/members/${member.membershipId}`);
    const remainingRowsSql = "SELECT id FROM reminders UNION SELECT kind FROM jobs UNION SELECT key FROM facts";
    const listRemainingRows = () =>
      runInDurableObject(getMemberConversationStub(member), (_, { storage }) => [
        ...storage.sql.exec(remainingRowsSql).raw(),
      ]);
    await expect.poll(listRemainingRows).toEqual([["erased"]]);
  });
});

describe("requesting a reminder in Discuss", () => {
  it("creates and confirms a reminder in the member's timezone, with no model", async () => {
    const member = await createTeam();
    await patchMemberPreferences(member, { timezone: "America/New_York" });
    setClock("2037-07-07T18:00Z");
    const response = await sendAndWaitForResponse(member, "Remind me on 25 Dec at 08:00 to open the presents");
    expect(response.content).toBe(
      "Reminder set for Friday, 25 December 2037 at 08:00 (America/New_York): open the presents",
    );
    expect(await listReminders(member)).toMatchObject([
      { id: findPart(response, "reminder").reminder_id, state: "scheduled", due_at: "2037-12-25T13:00:00.000Z" },
    ]);
    expect((await sendAndWaitForResponse(member, "/reminders")).content).toContain(
      "open the presents: Friday, 25 December 2037",
    );
  });

  it("does not create a duplicate when the response is regenerated", async () => {
    const member = await createTeam();
    const response = await sendAndWaitForResponse(member, "Remind me tomorrow at 9 to call Ana");
    const regeneratedTurn = await member.requestOk(`POST W/discuss/messages/${response.id}/regenerate`, undefined, {
      key: "again",
    });
    await waitUntilFinished(member, regeneratedTurn.response);
    expect(await listReminders(member)).toHaveLength(1);
  });

  it("asks for the time until it receives a future time", async () => {
    const member = await createTeam();
    setClock("2037-07-07T18:00Z");
    const followUpQuestion = await submitDecisionAndWait(
      member,
      await sendAndWaitForResponse(member, "Please remind me to call Ana"),
      "yesterday",
    );
    expect(findPart(followUpQuestion, "interaction").prompt).toBe("That time has passed. When should I remind you?");
    await submitDecisionAndWait(member, followUpQuestion, "In 1 hour");
    expect(await listReminders(member)).toMatchObject([{ title: "call Ana", due_at: "2037-07-07T19:00:00.000Z" }]);
  });

  it("bypasses the model for a command, and creates nothing for a question or a negation", async () => {
    const member = await createTeam();
    const model = await setUpScriptedModel(member, [{ text: "From the model", repeat: true }]);
    await sendAndWaitForResponse(member, "Tomorrow at 9, remind me to move ASG-1 to Done");
    expect(await model.getRequests()).toEqual([]);
    for (const text of [
      "Remind me what we decided tomorrow",
      "Don't remind me tomorrow to call",
      "Remind me tomorrow to call?",
      "Remind me about the launch",
    ]) {
      expect((await sendAndWaitForResponse(member, text)).content).toBe("From the model");
    }
    expect(await listReminders(member)).toHaveLength(1);
  });

  it("waits for approval when a model proposes it", async () => {
    const member = await createTeam();
    await setUpScriptedModel(member, [
      { calls: [{ name: "reminder_create", arguments: { title: "Pay", when: "2040-01-31 14:00" } }] },
      "Set.",
    ]);
    const proposal = await sendAndWaitForResponse(member, "Ping me about paying at the end of January 2040");
    expect(findPart(proposal, "interaction").review).toMatchObject({
      body: "Pay",
      title: expect.stringContaining("31 January 2040 at 14:00"),
    });
    expect(await listReminders(member)).toEqual([]);
    await submitDecisionAndWait(member, proposal, "approve");
    expect(await listReminders(member)).toMatchObject([{ title: "Pay", due_at: "2040-01-31T14:00:00.000Z" }]);
  });
});
