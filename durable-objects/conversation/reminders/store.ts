import { eq, sql } from "drizzle-orm";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { reminderLimits } from "../../../shared/api/reminders/limits.ts";
import { isReminderOpen } from "../../../shared/api/reminders/schedule.ts";
import type { Reminder, ReminderPart } from "../../../shared/api/reminders/schemas.ts";
import { formatRowTimestamps, formatTimestamp } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { toPage } from "../../sql/pagination.ts";
import { reminders, type StoredReminderRow } from "./schema.ts";

const openReminderCount = defineStoredValue<number>("reminders.open");

export const toReminder = (row: StoredReminderRow): Reminder => ({
  id: row.id,
  title: row.title,
  due_at: formatTimestamp(row.dueAt),
  timezone: row.timezone,
  note: row.note,
  subject: row.subject,
  repeat: row.repeat,
  state: row.state,
  occurrence: row.occurrence,
  revision: row.revision,
  ...formatRowTimestamps(row),
});

export const toReminderPart = ({ id, occurrence, due_at }: Reminder): ReminderPart => ({
  type: "reminder",
  reminder_id: id,
  occurrence,
  due_at,
});

export const getReminder = (conversation: Actor, id: string) =>
  requireFound(conversation.db.select().from(reminders).where(eq(reminders.id, id)).get(), "The reminder");

function updateOpenCount(conversation: Actor, delta: number): void {
  const count = (openReminderCount.get(conversation) ?? 0) + delta;
  if (count > reminderLimits.open) {
    throw new RequestError(
      "limit_reached",
      `You have ${reminderLimits.open} open reminders. Complete or cancel some first.`,
    );
  }
  openReminderCount.set(conversation, count);
}

export function insertReminder(conversation: Actor, row: StoredReminderRow): StoredReminderRow {
  updateOpenCount(conversation, 1);
  conversation.db.insert(reminders).values(row).run();
  return row;
}

type ReminderChanges = Partial<Pick<StoredReminderRow, "state" | "dueAt" | "occurrence" | "deliveredOccurrence">>;

export function reviseReminder(
  conversation: Actor,
  current: StoredReminderRow,
  changes: ReminderChanges,
): StoredReminderRow {
  const next = { ...current, ...changes };
  if (isReminderOpen(next) !== isReminderOpen(current)) updateOpenCount(conversation, isReminderOpen(next) ? 1 : -1);
  const updatedAt = conversation.now();
  const position = isReminderOpen(next) ? next.dueAt : Number.MAX_SAFE_INTEGER - updatedAt;
  const updatedFields = { ...changes, position, updatedAt, revision: current.revision + 1 };
  conversation.db.update(reminders).set(updatedFields).where(eq(reminders.id, current.id)).run();
  return { ...current, ...updatedFields };
}

export function listReminders(conversation: Actor, limit: number, cursor?: string) {
  const [position, id] = cursor?.split(".") ?? [];
  const rows = conversation.db
    .select()
    .from(reminders)
    .where(cursor ? sql`(${reminders.position}, ${reminders.id}) > (${Number(position)}, ${id})` : undefined)
    .orderBy(reminders.position, reminders.id)
    .limit(limit + 1)
    .all();
  return toPage(rows, limit, (row) => `${row.position}.${row.id}`, toReminder);
}
