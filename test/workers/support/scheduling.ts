import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { afterEach, vi } from "vitest";
import { getMemberConversationStub } from "./durable-objects.ts";

afterEach(() => vi.useRealTimers());

/** Freezes the Worker's clock at `time`. Pass only future times, so that no real alarm fires during the test. */
export const setClock = (time) => vi.setSystemTime(new Date(time));

/** Sets the clock to `time` and runs the Conversation's alarm. */
export async function advanceClockTo(member, time) {
  setClock(time);
  await runDurableObjectAlarm(getMemberConversationStub(member));
}

/** Returns the ISO due times of the stored jobs of `kind`. */
export const getJobDueTimes = (member, kind) =>
  runInDurableObject(getMemberConversationStub(member), (_, { storage }) =>
    storage.sql
      .exec("SELECT due_at FROM jobs WHERE kind = ? ORDER BY due_at", kind)
      .toArray()
      .map((job) => new Date(job.due_at).toISOString()),
  );

export async function patchMemberPreferences(member, changes) {
  const { revision } = await member.requestOk("GET W/discuss/preferences");
  return member.requestOk("PATCH W/discuss/preferences", { ...changes, revision });
}

export const createMemberReminder = (member, dueAt, fields = {}) =>
  member.requestOk("POST W/discuss/reminders", {
    title: "Call Ana",
    due_at: new Date(dueAt).toISOString(),
    timezone: "UTC",
    ...fields,
  });
