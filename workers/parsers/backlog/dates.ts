import type { DateOrder } from "../../../shared/api/import-export/schemas.ts";
import { DAY, formatUtcDate } from "../../../shared/utilities/time.ts";
import { EPOCH_1900 } from "../files/workbook.ts";
import { normalizeTerm } from "./synonyms.ts";

/** A cell's date under each date order. The two are equal unless day and month are interchangeable. */
export type DateInterpretations = Record<DateOrder, string | undefined>;

/** Jira writes month names in its account's language. */
const monthNames = ["en", "es", "de", "fr", "pt", "it", "nl"].flatMap((locale) => {
  const formatter = new Intl.DateTimeFormat(locale, { month: "long", timeZone: "UTC" });
  return Array.from({ length: 12 }, (_, index) => ({
    name: normalizeTerm(formatter.format(Date.UTC(2000, index))),
    index,
  }));
});

function parseMonthName(word: string): number | undefined {
  const prefix = normalizeTerm(word).replace("mrz", "marz").replace("mrt", "maart");
  const months = new Set(monthNames.filter(({ name }) => name.startsWith(prefix)).map(({ index }) => index + 1));
  return prefix.length >= 3 && months.size === 1 ? [...months][0] : undefined;
}

function buildIsoDate(year: string | undefined, month: string | number | undefined, day: string | undefined) {
  if (year?.length !== 2 && year?.length !== 4) return undefined;
  const isoDate = `${year.padStart(4, "20")}-${String(month).padStart(2, "0")}-${day?.padStart(2, "0")}`;
  const time = Date.parse(isoDate);
  return /^\d{4}-\d\d-\d\d$/.test(isoDate) && formatValidDate(time) === isoDate ? isoDate : undefined;
}

const formatValidDate = (time: number) => (Number.isNaN(time) ? undefined : formatUtcDate(time));

/** Parses a spreadsheet serial day number, a Unix timestamp, or YYYYMMDD. */
function parseNumericDate(text: string): string | undefined {
  if (/^[3-7]\d{4}([.,]\d+)?$/.test(text)) return formatValidDate(EPOCH_1900 + Number.parseInt(text, 10) * DAY);
  if (/^\d{10}(\d{3})?$/.test(text)) return formatValidDate(Number(text.padEnd(13, "0")));
  return /^\d{8}$/.test(text) ? buildIsoDate(text.slice(0, 4), text.slice(4, 6), text.slice(6)) : undefined;
}

const createUnambiguousDate = (date: string | undefined): DateInterpretations => ({ dmy: date, mdy: date });

/** Parses the date as written, ignoring any time and time zone after it. */
export function parseDateCell(cell: string): DateInterpretations {
  const text = cell
    .slice(0, 100)
    .normalize("NFKC")
    .replace(/(T|\b)\d{1,2}:\d\d.*$/s, "");
  const numbers = text.match(/\d+/g) ?? [];
  const [first = "", second, third] = numbers;
  // The last month name wins: in "mar, 5 ene 2027" the first is a weekday.
  const month = (text.match(/\p{L}+/gu) ?? []).map(parseMonthName).findLast(Boolean);
  if (month) {
    if (numbers.length !== 2) return createUnambiguousDate(undefined);
    return createUnambiguousDate(
      first.length === 4 ? buildIsoDate(first, month, second) : buildIsoDate(second, month, first),
    );
  }
  if (numbers.length !== 3) return createUnambiguousDate(parseNumericDate(text.trim()));
  if (first.length === 4) return createUnambiguousDate(buildIsoDate(first, second, third));
  return { dmy: buildIsoDate(third, second, first), mdy: buildIsoDate(third, first, second) };
}

/**
 * Infers a column's date order from the cells that are valid in only one order. If that fails, `ambiguousDate` is a
 * cell whose value depends on the order.
 */
export function inferDateOrder(cells: Map<string, DateInterpretations>): { order?: DateOrder; ambiguousDate?: string } {
  const interpretations = [...cells.values()];
  const hasDayFirstDate = interpretations.some(({ dmy, mdy }) => dmy && !mdy);
  const hasMonthFirstDate = interpretations.some(({ dmy, mdy }) => mdy && !dmy);
  if (hasDayFirstDate !== hasMonthFirstDate) return { order: hasDayFirstDate ? "dmy" : "mdy" };
  return { ambiguousDate: [...cells].find(([, { dmy, mdy }]) => dmy && mdy && dmy !== mdy)?.[0] };
}
