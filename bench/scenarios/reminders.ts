import { setTimeout as sleep } from "node:timers/promises";
import { buildResultTable, withScenarioHarness } from "../support/harness.ts";
import { inviteMembers } from "../support/members.ts";

const MEMBER_COUNT = 100;
const REMINDERS_PER_MEMBER = 10;
const WINDOW_MS = 10_000;
/** Long enough to create all reminders and for the idle Durable Objects to be evicted. */
const LEAD_TIME_MS = 20_000;
const GRACE_PERIOD_MS = 2000;

/**
 * Schedules 1,000 reminders for 100 members, all due within ten seconds. The server then receives no request until all
 * are past due.
 */
export default () =>
  withScenarioHarness(async (harness) => {
    const owner = await harness.createTeam();
    const members = [owner, ...(await inviteMembers(owner, MEMBER_COUNT - 1))];

    const firstDueAt = Date.now() + LEAD_TIME_MS;
    const reminderCount = MEMBER_COUNT * REMINDERS_PER_MEMBER;
    for (let index = 0; index < reminderCount; index++) {
      const dueAt = new Date(firstDueAt + (index * WINDOW_MS) / reminderCount).toISOString();
      await members[index % MEMBER_COUNT].requestOk("POST W/discuss/reminders", {
        title: `Reminder ${index}`,
        due_at: dueAt,
        timezone: "UTC",
      });
    }
    if (Date.now() > firstDueAt)
      throw new Error(`Creating the reminders took longer than the lead time of ${LEAD_TIME_MS} ms`);
    await sleep(firstDueAt + WINDOW_MS + GRACE_PERIOD_MS - Date.now());

    const pages = await Promise.all(
      members.map((member) => member.requestOk("GET W/discuss/messages", { limit: 100 })),
    );
    const deliveries = pages
      .flatMap((page) => page.messages)
      .map(({ created_at, parts: [part] }) => ({
        id: part.reminder_id,
        delayMs: Date.parse(created_at) - Date.parse(part.due_at),
      }));
    const deliveredCount = new Set(deliveries.map(({ id }) => id)).size;
    if (deliveredCount !== reminderCount || deliveries.length !== reminderCount) {
      throw new Error(
        `${deliveredCount} of ${reminderCount} reminders were delivered, in ${deliveries.length} messages`,
      );
    }
    const delaysMs = deliveries.map(({ delayMs }) => delayMs).sort((a, b) => a - b);
    return buildResultTable("Reminders", {
      members: MEMBER_COUNT,
      "reminders delivered once": deliveredCount,
      "least lateness, ms": delaysMs[0],
      "median lateness, ms": delaysMs[reminderCount / 2],
      "99th percentile lateness, ms": delaysMs[reminderCount * 0.99],
      "greatest lateness, ms": delaysMs[reminderCount - 1],
    });
  });
