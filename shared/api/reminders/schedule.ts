import type { Reminder, ReminderRecurrence } from "./schemas.ts";

export const weekdayNames = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export const isReminderOpen = ({ state }: Pick<Reminder, "state">) => state !== "completed" && state !== "cancelled";

export function formatRecurrence({ days, time }: ReminderRecurrence): string {
  const sortedDays = days.toSorted();
  if (sortedDays.length === 7) return `every day at ${time}`;
  if (sortedDays.join("") === "12345") return `every weekday at ${time}`;
  return `every ${new Intl.ListFormat("en-GB").format(sortedDays.map((day) => weekdayNames[day - 1] ?? ""))} at ${time}`;
}
