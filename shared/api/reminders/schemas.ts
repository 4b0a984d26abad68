import { z } from "zod";
import { idSchema, revisionSchema, timestampSchema, timezoneSchema } from "../core/schemas.ts";
import { clockTimeSchema, weekdaysSchema } from "../preferences/schemas.ts";
import { reminderLimits } from "./limits.ts";

/** A local time on certain days of the week. */
const reminderRecurrenceSchema = z.strictObject({ days: weekdaysSchema, time: clockTimeSchema });
export type ReminderRecurrence = z.infer<typeof reminderRecurrenceSchema>;

/** The year is bounded because a Durable Object alarm cannot be set arbitrarily far ahead. */
export const reminderDueTimeSchema = timestampSchema.refine(
  (time) => /^20\d\d-/.test(time),
  "Expected a year from 2000 to 2099",
);

const reminderSubjectSchema = z.record(z.string(), z.unknown());

export const reminderInputSchema = z.strictObject({
  title: z.string().trim().min(1).max(reminderLimits.titleChars),
  due_at: reminderDueTimeSchema.describe("The first occurrence. One that has passed is delivered at once"),
  timezone: timezoneSchema,
  note: z.string().max(reminderLimits.noteChars).default(""),
  subject: reminderSubjectSchema
    .refine(
      (value) => JSON.stringify(value).length <= reminderLimits.subjectChars,
      `At most ${reminderLimits.subjectChars} characters as JSON`,
    )
    .nullable()
    .default(null),
  repeat: reminderRecurrenceSchema
    .nullable()
    .default(null)
    .describe("When the later occurrences fall, in the reminder's timezone"),
});
export type ReminderInput = z.infer<typeof reminderInputSchema>;

export const reminderSchema = z.object({
  id: idSchema,
  title: z.string(),
  due_at: timestampSchema,
  timezone: z.string(),
  note: z.string(),
  subject: reminderSubjectSchema.nullable(),
  repeat: reminderRecurrenceSchema.nullable(),
  state: z.enum(["scheduled", "delivered", "completed", "snoozed", "cancelled"]),
  occurrence: z.int().min(1),
  revision: revisionSchema,
  created_at: timestampSchema,
  updated_at: timestampSchema,
});
export type Reminder = z.infer<typeof reminderSchema>;

/** Attached to the response that created a reminder, and to each delivery. Fetch the reminder for its current state. */
export type ReminderPart = { type: "reminder"; reminder_id: string; occurrence: number; due_at: string };
