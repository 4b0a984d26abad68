import { createInvalidRequestError, RequestError, requireRevision } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { webPaths } from "../../../shared/api/core/links.ts";
import type { WorkspaceNotification } from "../../../shared/api/core/rpc.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import { isReminderOpen } from "../../../shared/api/reminders/schedule.ts";
import type { Reminder, ReminderInput } from "../../../shared/api/reminders/schemas.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { escapeMarkdown } from "../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { defineOutboxJob, defineTimerJob } from "../../actor/jobs.ts";
import { getNextOccurrence } from "../calendar.ts";
import type { ConversationActor } from "../context.ts";
import { appendMessage } from "../messages/store.ts";
import { pushToDevices } from "../push/send.ts";
import type { StoredReminderRow } from "./schema.ts";
import { getReminder, insertReminder, reviseReminder, toReminder, toReminderPart } from "./store.ts";

export const reminderNoticeJob = defineOutboxJob(
  "reminder.notice",
  async ({ env, workspaceId }: ConversationActor, notice: WorkspaceNotification) => {
    await getWorkspaceStub(env, workspaceId).notify(notice);
  },
);

/** The message, the new state and the timer's removal commit together, so an occurrence is delivered exactly once. */
export const reminderDueTimer = defineTimerJob("reminder.due", (conversation: ConversationActor, _, id) => {
  const row = getReminder(conversation, id);
  deliverReminder(conversation, row);
  const deliveredOccurrence = row.occurrence;
  if (!row.repeat) {
    reviseReminder(conversation, row, { state: "delivered", deliveredOccurrence });
    return;
  }
  const dueAt = getNextOccurrence(conversation.now(), row.repeat, row.timezone);
  rescheduleReminder(conversation, row, {
    state: "scheduled",
    dueAt,
    occurrence: row.occurrence + 1,
    deliveredOccurrence,
  });
});

function deliverReminder(conversation: ConversationActor, row: StoredReminderRow): void {
  const { workspaceId, membershipId } = conversation;
  const paragraphs = [`Reminder: ${row.title}`, ...row.note.split("\n").filter((line) => line.trim())];
  const message = appendMessage(conversation, {
    role: "assistant",
    kind: "reminder",
    content: paragraphs.map(escapeMarkdown).join("\n\n"),
    parts: [toReminderPart(toReminder(row))],
  });
  const href = webPaths.message(workspaceId, message.id);
  pushToDevices(conversation, { tag: message.id, title: row.title, body: row.note || "Reminder", href });
  reminderNoticeJob.enqueue(conversation, message.id, {
    id: message.id,
    type: "reminder.due",
    data: {
      reminder_id: row.id,
      membership_id: membershipId,
      occurrence: row.occurrence,
      due_at: formatTimestamp(row.dueAt),
    },
  });
}

function rescheduleReminder(...args: Parameters<typeof reviseReminder>): StoredReminderRow {
  const row = reviseReminder(...args);
  reminderDueTimer.schedule(args[0], row.id, row.dueAt, null);
  return row;
}

export function createReminder(conversation: ConversationActor, { due_at, ...fields }: ReminderInput): Reminder {
  const now = conversation.now();
  const dueAt = Date.parse(due_at);
  const row = insertReminder(conversation, {
    ...fields,
    id: createId("rem", now),
    position: dueAt,
    state: "scheduled",
    dueAt,
    occurrence: 1,
    deliveredOccurrence: 0,
    revision: 1,
    createdAt: now,
    updatedAt: now,
  });
  reminderDueTimer.schedule(conversation, row.id, dueAt, null);
  return toReminder(row);
}

export function changeReminder(
  conversation: ConversationActor,
  change: OperationInput<"discuss.reminder.update">,
): StoredReminderRow {
  const { state, due_at } = change;
  const row = getReminder(conversation, change.reminder_id);
  requireRevision("The reminder", row.revision, change.revision);
  if (state === row.state && state !== "snoozed") return row;
  if (state === "scheduled") {
    if (row.deliveredOccurrence < row.occurrence) return rescheduleReminder(conversation, row, { state });
    throw new RequestError("conflict", "This reminder has been delivered. Snooze it, or set a new one.");
  }
  if (!isReminderOpen(row)) throw new RequestError("conflict", `This reminder is already ${row.state}.`);
  if (state === "snoozed") {
    if (!due_at) throw createInvalidRequestError("due_at: Required to snooze");
    return rescheduleReminder(conversation, row, { state, dueAt: Date.parse(due_at), occurrence: row.occurrence + 1 });
  }
  reminderDueTimer.cancel(conversation, row.id);
  return reviseReminder(conversation, row, { state });
}
