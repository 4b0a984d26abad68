import { useEffect, useState } from "react";
import { DAY, HOUR, MINUTE } from "../../shared/utilities/time.ts";

/**
 * Formats `value`, which is a timestamp or a calendar date. A calendar date shows as the same day in every timezone.
 */
export function formatDate(value: string): string {
  const date = new Date(value.length === 10 ? `${value}T00:00` : value);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { month: "short", day: "numeric", year });
}

export const formatDateTime = (value: string) =>
  new Date(value).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function formatRelativeTime(value: string, now: number): string {
  const offsetMs = Date.parse(value) - now;
  const distanceMs = Math.abs(offsetMs);
  if (distanceMs < MINUTE) return "just now";
  if (distanceMs >= 7 * DAY) return formatDate(value);
  const [unit, unitMs] =
    distanceMs < HOUR
      ? (["minute", MINUTE] as const)
      : distanceMs < DAY
        ? (["hour", HOUR] as const)
        : (["day", DAY] as const);
  return new Intl.RelativeTimeFormat("en", { style: "narrow" }).format(Math.round(offsetMs / unitMs), unit);
}

/** Returns the current time in milliseconds, updated every minute. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** Renders `value` as "5m ago" or "in 2h", with the absolute time as a tooltip. */
export function RelativeTime({ value, className }: { value: string; className?: string }) {
  return (
    <time dateTime={value} title={formatDateTime(value)} className={className}>
      {formatRelativeTime(value, useNow())}
    </time>
  );
}

export const getBrowserTimezone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Lists the supported timezones plus UTC and `extraTimezones`, because browsers omit UTC and some aliases. */
export const listTimezones = (...extraTimezones: string[]) =>
  [...new Set([...extraTimezones, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
