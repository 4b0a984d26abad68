import { isReminderOpen } from "../../../shared/api/reminders/schedule.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import type { ConversationContext } from "../context.ts";
import { fetchEntitlement, requireEntitlement } from "../entitlement.ts";
import { defineConversationFeature } from "../feature.ts";
import { changeReminder, createReminder, reminderDueTimer, reminderNoticeJob } from "./lifecycle.ts";
import { getReminder, listReminders, toReminder } from "./store.ts";
import { remindersPlugin } from "./tools.ts";

const runReminderWrite = <Result>(context: ConversationContext, input: unknown, applyChange: () => Result) =>
  context.key
    ? runIdempotently(context, `reminder ${context.key}`, input, applyChange)
    : context.transaction(applyChange);

export const remindersFeature = defineConversationFeature({
  handlers: {
    "discuss.reminder.list": (context, { limit, cursor }) => listReminders(context, limit, cursor),

    "discuss.reminder.get": (context, { reminder_id }) => toReminder(getReminder(context, reminder_id)),

    async "discuss.reminder.create"(context, input) {
      const entitlement = await fetchEntitlement(context);
      return runReminderWrite(context, input, () => {
        requireEntitlement(entitlement);
        return createReminder(context, input);
      });
    },

    async "discuss.reminder.update"(context, input) {
      // Closing a reminder schedules no work, so it does not require the entitlement.
      const entitlement = isReminderOpen(input) ? await fetchEntitlement(context) : undefined;
      return runReminderWrite(context, input, () => {
        if (entitlement) requireEntitlement(entitlement);
        return toReminder(changeReminder(context, input));
      });
    },
  },
  jobs: [reminderDueTimer, reminderNoticeJob],
  plugins: [remindersPlugin],
});
