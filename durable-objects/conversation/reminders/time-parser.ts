import type { ParsedResult } from "chrono-node";
import { weekdayNames } from "../../../shared/api/reminders/schedule.ts";
import type { ReminderRecurrence } from "../../../shared/api/reminders/schemas.ts";
import { toZonedDateTime } from "../../../shared/utilities/local-time.ts";
import { getNextOccurrence, toEpochMilliseconds } from "../calendar.ts";

/** The reference values for resolving a relative phrase such as "tomorrow". */
export interface TimeParseContext {
  now: number;
  timezone: string;
  /** The time of day, as HH:MM, to use when a phrase specifies none. */
  defaultTime: string;
  workweek: number[];
}

export interface ReminderSchedule {
  dueAt: number;
  repeat: ReminderRecurrence | null;
}

const WEEKDAY_PATTERN = `(?:${weekdayNames.join("|")})s?`;
const SUPPORTED_RECURRENCE = new RegExp(
  `\\b(?:daily|(?:every|each) (?:day|(?=morning|afternoon|evening|night)|work ?day|week ?day|${WEEKDAY_PATTERN}(?:(?:, and|,| and) ${WEEKDAY_PATTERN})*))`,
  "i",
);
/** Matches unsupported recurrences such as "every month", which must not silently become a one-time reminder. */
const UNSUPPORTED_RECURRENCE =
  /\b(?:(?:every|each) (?:other |\d+ )?(?:minute|hour|day|week|month|year)s?|^(?:hour|week|month|year)ly)\b/i;
const TITLE_START = /^of\s+|(?:^|\s)(?:to|about|that)\s+|(?<!\d(?:st|nd|rd|th)?)\sof\s+|:\s+/i;

function parseRepeatDays(phrase: string, context: TimeParseContext): number[] {
  if (/work ?day/i.test(phrase)) return context.workweek;
  if (/week ?day/i.test(phrase)) return [1, 2, 3, 4, 5];
  const namedDays = weekdayNames.flatMap((name, index) => (new RegExp(name, "i").test(phrase) ? [index + 1] : []));
  return namedDays.length > 0 ? namedDays : [1, 2, 3, 4, 5, 6, 7];
}

async function findTimeExpressions(text: string, { now, timezone }: TimeParseContext): Promise<ParsedResult[]> {
  const { parse } = await import("chrono-node/en");
  const offsetMinutes = toZonedDateTime(now, timezone).offsetNanoseconds / 60e9;
  const results = parse(text, { instant: new Date(now), timezone: offsetMinutes }, { forwardDate: true });
  // "For five minutes" is a duration, not a due time.
  return results.filter((result) => !/^for\b/i.test(result.text));
}

const specifiesDay = ({ start }: ParsedResult) =>
  start.isCertain("day") || start.isCertain("weekday") || start.isCertain("month") || start.isCertain("year");

const specifiesTime = ({ start, text }: ParsedResult) =>
  start.isCertain("hour") || /morning|afternoon|evening|night/i.test(text);

function resolveTimeOfDay(result: ParsedResult | undefined, context: TimeParseContext): Temporal.PlainTime {
  if (!result || !specifiesTime(result) || (!result.start.isCertain("hour") && /morning/i.test(result.text))) {
    return Temporal.PlainTime.from(context.defaultTime);
  }
  const hour = result.start.get("hour") ?? 0;
  // "At 3" means 15:00; "03:00", "3 am" and "3 in the morning" mean 03:00.
  const isAfternoon =
    hour >= 1 && hour <= 6 && !result.start.isCertain("meridiem") && !/\b0\d[:.]|morning/i.test(result.text);
  return Temporal.PlainTime.from({ hour: hour + (isAfternoon ? 12 : 0), minute: result.start.get("minute") ?? 0 });
}

/**
 * Takes only the wall-clock fields from `result`: the parser uses today's UTC offset, which may differ on the target
 * date.
 */
function resolveInstant(result: ParsedResult, context: TimeParseContext): number {
  const { start } = result;
  if (start.isCertain("timezoneOffset")) return start.date().getTime();
  const time = resolveTimeOfDay(result, context);
  if (!specifiesDay(result)) return getNextOccurrence(context.now, createDailyRepeat(time), context.timezone);
  const date = new Temporal.PlainDate(start.get("year") ?? 0, start.get("month") ?? 0, start.get("day") ?? 0);
  const instant = toEpochMilliseconds(date, time, context.timezone);
  const isPastWeekday = instant <= context.now && !start.isCertain("day") && start.isCertain("weekday");
  return isPastWeekday ? toEpochMilliseconds(date.add({ weeks: 1 }), time, context.timezone) : instant;
}

const createDailyRepeat = (time: Temporal.PlainTime): ReminderRecurrence => ({
  days: [1, 2, 3, 4, 5, 6, 7],
  time: time.toString({ smallestUnit: "minute" }),
});

/** Parses a `phrase` that contains only a schedule, such as "Friday at 3" or "every weekday at 9:30". */
export async function parseSchedulePhrase(
  phrase: string,
  context: TimeParseContext,
): Promise<ReminderSchedule | undefined> {
  const recurrence = SUPPORTED_RECURRENCE.exec(phrase)?.[0];
  const [result] = await findTimeExpressions(phrase.replace(SUPPORTED_RECURRENCE, ""), context);
  if (recurrence) {
    const repeat = {
      ...createDailyRepeat(resolveTimeOfDay(result, context)),
      days: parseRepeatDays(recurrence, context),
    };
    return { dueAt: getNextOccurrence(context.now, repeat, context.timezone), repeat };
  }
  return result && !UNSUPPORTED_RECURRENCE.test(phrase)
    ? { dueAt: resolveInstant(result, context), repeat: null }
    : undefined;
}

/** Returns the index at which a trailing schedule phrase starts in `text`, or undefined if there is none. */
async function findTrailingSchedule(
  text: string,
  context: TimeParseContext,
): Promise<{ index: number; result?: ParsedResult } | undefined> {
  const lastResult = (await findTimeExpressions(text, context)).at(-1);
  const result = lastResult && lastResult.index + lastResult.text.length === text.length ? lastResult : undefined;
  const index = text.slice(0, result?.index).replace(/\s+(?:at|on|by|in the)\s*$|\s+$/i, "").length;
  const recurrence = SUPPORTED_RECURRENCE.exec(text) ?? UNSUPPORTED_RECURRENCE.exec(text);
  if (recurrence && recurrence.index + recurrence[0].length >= index)
    return { index: Math.min(index, recurrence.index) };
  return result && { index, result };
}

/** Splits `text` into a leading schedule phrase, which may be empty, and the remainder. */
async function splitLeadingSchedule(
  text: string,
  context: TimeParseContext,
): Promise<{ leadingPhrase: string; remainder: string }> {
  const marker = TITLE_START.exec(text);
  const prefix = text.slice(0, marker?.index);
  const lastResult = (await findTimeExpressions(prefix, context)).at(-1);
  const end = lastResult ? lastResult.index + lastResult.text.length : 0;
  // In "tomorrow send the plan to Ana", the title starts without a marker.
  if (
    lastResult &&
    /^\s*,?\s*\p{L}/u.test(prefix.slice(end)) &&
    !SUPPORTED_RECURRENCE.test(prefix) &&
    !UNSUPPORTED_RECURRENCE.test(prefix)
  ) {
    return { leadingPhrase: text.slice(0, end), remainder: text.slice(end).replace(/^[\s,]+/, "") };
  }
  return marker
    ? { leadingPhrase: prefix, remainder: text.slice(marker.index + marker[0].length) }
    : { leadingPhrase: "", remainder: text };
}

/**
 * Splits the text after "remind me" into a title and a schedule phrase. The schedule may come first, last, or as a
 * leading day and a trailing time.
 */
export async function splitReminderRequest(
  request: string,
  context: TimeParseContext,
): Promise<{ title: string; when: string }> {
  const { leadingPhrase, remainder } = await splitLeadingSchedule(
    request.trim().replace(/(?:,? please)?[.!]*$/i, ""),
    context,
  );
  const [leadingResult] = await findTimeExpressions(leadingPhrase, context);
  const trailingSchedule = await findTrailingSchedule(remainder, context);
  const isTrailingTimeOnly =
    trailingSchedule?.result && specifiesTime(trailingSchedule.result) && !specifiesDay(trailingSchedule.result);
  const completesLeadingPhrase = isTrailingTimeOnly && !(leadingResult && specifiesTime(leadingResult));
  if (!trailingSchedule || (leadingPhrase && !completesLeadingPhrase)) return { title: remainder, when: leadingPhrase };
  return {
    title: remainder.slice(0, trailingSchedule.index).replace(/[\s,]+$/, ""),
    when: `${leadingPhrase} ${remainder.slice(trailingSchedule.index)}`.trim(),
  };
}
