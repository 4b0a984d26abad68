import { z } from "zod";
import { revisionSchema, timestampSchema, timezoneSchema } from "../core/schemas.ts";

export const clockTimeSchema = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "Expected a time as HH:MM");

/** Monday is 1 and Sunday is 7. */
export const weekdaysSchema = z
  .array(z.int().min(1).max(7))
  .min(1)
  .max(7)
  .refine((days) => new Set(days).size === days.length, "Each day may appear once");

export const ceremonyKinds = ["start_day", "end_day", "end_week"] as const;
export type CeremonyKind = (typeof ceremonyKinds)[number];

export const spokenResponseModeSchema = z.enum(["off", "confirmations", "full"]);
export const confirmationLevelSchema = z.enum(["standard", "confirm_more"]);

export const preferenceFieldsSchema = z.object({
  timezone: timezoneSchema.describe("With timezone_inherited, your account's timezone"),
  timezone_inherited: z.boolean(),
  workday_start: clockTimeSchema,
  workday_end: clockTimeSchema.describe("Earlier than the start for a shift that ends on the next day"),
  workweek: weekdaysSchema,
  start_day_enabled: z.boolean(),
  end_day_enabled: z.boolean(),
  end_week_enabled: z.boolean(),
  push_enabled: z.boolean(),
  personality: z.enum(["concise", "friendly", "professional", "grumpy"]),
  voice_mode: z.enum(["off", "dictation", "live"]).describe("Which voice buttons the composer shows"),
  spoken_response_mode: spokenResponseModeSchema,
  confirmation_level: confirmationLevelSchema,
});

export const preferencesSchema = preferenceFieldsSchema.extend({
  revision: revisionSchema,
  updated_at: timestampSchema,
});
export type Preferences = z.infer<typeof preferencesSchema>;
