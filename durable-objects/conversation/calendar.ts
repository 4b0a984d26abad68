import type { ReminderRecurrence } from "../../shared/api/reminders/schemas.ts";
import { toZonedDateTime } from "../../shared/utilities/local-time.ts";

/**
 * A `time` in a daylight-saving gap moves later by the gap's length; a repeated `time` resolves to its first
 * occurrence.
 */
export const toEpochMilliseconds = (date: Temporal.PlainDate, time: Temporal.PlainTimeLike, timeZone: string) =>
  date.toZonedDateTime({ timeZone, plainTime: time }).epochMilliseconds;

/** Returns every occurrence of `repeat` within eight days of `time`, in ascending order. */
function listNearbyOccurrences(time: number, repeat: ReminderRecurrence, timezone: string): number[] {
  const today = toZonedDateTime(time, timezone).toPlainDate();
  return Array.from({ length: 17 }, (_, index) => today.add({ days: index - 8 }))
    .filter((date) => repeat.days.includes(date.dayOfWeek))
    .map((date) => toEpochMilliseconds(date, repeat.time, timezone));
}

export const getNextOccurrence = (after: number, repeat: ReminderRecurrence, timezone: string) =>
  Math.min(...listNearbyOccurrences(after, repeat, timezone).filter((time) => time > after));

export const getLatestOccurrence = (until: number, repeat: ReminderRecurrence, timezone: string) =>
  Math.max(...listNearbyOccurrences(until, repeat, timezone).filter((time) => time <= until));

/** Formats `time` as, for example, "Friday, 25 December 2026 at 08:00". */
export const formatFullDateTime = (time: number, timeZone: string) =>
  new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeStyle: "short", timeZone }).format(time);
