import type { CeremonyKind, Preferences } from "../../../shared/api/preferences/schemas.ts";
import type { ReminderRecurrence } from "../../../shared/api/reminders/schemas.ts";

const getNextWeekday = (day: number) => (day % 7) + 1;

/**
 * Returns the workday before the longest gap in `workweek`, so that a week from Sunday to Thursday ends on Thursday.
 */
function findLastWorkday(workweek: number[]): number {
  const days = workweek.toSorted();
  const gapDays = days.map((day, index) => (days[index + 1] ?? Math.min(...days) + 7) - day);
  return days[gapDays.lastIndexOf(Math.max(...gapDays))] as number;
}

export function getCeremonyRecurrence(
  ceremony: CeremonyKind,
  { workweek, workday_start, workday_end }: Preferences,
): ReminderRecurrence {
  if (ceremony === "start_day") return { days: workweek, time: workday_start };
  const days = ceremony === "end_day" ? workweek : [findLastWorkday(workweek)];
  return { days: workday_end < workday_start ? days.map(getNextWeekday) : days, time: workday_end };
}
