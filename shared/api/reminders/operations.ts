import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, idSchema, revisionSchema } from "../core/schemas.ts";
import { reminderLimits } from "./limits.ts";
import { reminderDueTimeSchema, reminderInputSchema, reminderSchema } from "./schemas.ts";

const reminderOperationDefaults = { owner: "conversation", scope: "assign:discuss" } as const;

export const reminderOperations = defineOperations({
  "discuss.reminder.list": {
    ...reminderOperationDefaults,
    effect: "read",
    summary: "List your reminders: open ones by due time, then the most recently closed",
    route: "GET W/discuss/reminders",
    input: z.strictObject({
      limit: z.int().min(1).max(reminderLimits.perPage).default(reminderLimits.perPage),
      cursor: z
        .string()
        .regex(/^-?\d{1,16}\.\w{1,40}$/, "Expected the next_cursor of an earlier page")
        .optional(),
    }),
    output: createPageSchema(reminderSchema),
  },
  "discuss.reminder.get": {
    ...reminderOperationDefaults,
    effect: "read",
    summary: "Read a reminder",
    route: "GET W/discuss/reminders/{reminder_id}",
    input: z.strictObject({ reminder_id: idSchema }),
    output: reminderSchema,
  },
  "discuss.reminder.create": {
    ...reminderOperationDefaults,
    effect: "write",
    summary: "Set a reminder",
    route: "POST W/discuss/reminders",
    status: 201,
    input: reminderInputSchema,
    output: reminderSchema,
  },
  "discuss.reminder.update": {
    ...reminderOperationDefaults,
    effect: "write",
    summary: "Complete, cancel, snooze or restore a reminder",
    route: "PATCH W/discuss/reminders/{reminder_id}",
    input: z.strictObject({
      reminder_id: idSchema,
      state: reminderSchema.shape.state.exclude(["delivered"]),
      revision: revisionSchema,
      due_at: reminderDueTimeSchema.optional().describe("Required to snooze, and otherwise ignored"),
    }),
    output: reminderSchema,
  },
});
