import * as fc from "fast-check";
import Papa from "papaparse";
import { expect, it } from "vitest";
import { fileLimits } from "../../../shared/api/files/limits.ts";
import { readLines } from "../../../shared/server/files/lines.ts";
import { inferDateOrder, parseDateCell } from "../../../workers/parsers/backlog/dates.ts";
import { readBacklogTable } from "../../../workers/parsers/backlog/table.ts";
import { readDelimitedText } from "../../../workers/parsers/files/delimited.ts";
import { PassageWriter } from "../../../workers/parsers/files/passages.ts";

const runOptions = { seed: 7, numRuns: 200 };
const createTextArbitrary = (characters, limits = {}) => fc.string({ unit: fc.constantFrom(...characters), ...limits });
const dateArbitrary = fc.date({ min: new Date("2000-01-01"), max: new Date("2068-12-31"), noInvalidDate: true });
const formatDate = (date, locale, options) => date.toLocaleDateString(locale, { timeZone: "UTC", ...options });

it("splits any text into passages that lose nothing, split no character and fit the limit", async () => {
  const lines = fc.array(createTextArbitrary("ab 東🚀", { maxLength: 3000, size: "max" }), { maxLength: 6 });
  const property = fc.asyncProperty(lines, async (inputLines) => {
    const writer = new PassageWriter();
    for (const line of inputLines) writer.writeLine(line);
    const texts = (await Array.fromAsync(readLines(writer.finish().stream()))).map(([line]) => JSON.parse(line).text);
    expect(texts.join("").replace(/\s/g, "")).toBe(inputLines.join("").replace(/\s/g, ""));
    expect(texts.filter((text) => text.length > fileLimits.passageChars)).toEqual([]);
  });
  await fc.assert(property, runOptions);
});

it("parses the same cells with any delimiter, line ending, quoting and encoding", async () => {
  const cell = createTextArbitrary('aé ,;|"\n\t', { maxLength: 12 }).map((text) => `x${text}x`);
  const formatArbitrary = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    newline: fc.constantFrom("\n", "\r\n"),
    quotes: fc.boolean(),
  });
  const rows = fc.array(fc.record({ title: cell, description: cell }), { minLength: 1 });
  const property = fc.asyncProperty(
    rows,
    formatArbitrary,
    fc.constantFrom("utf8", "latin1", "utf16le"),
    async (inputRows, csvFormat, encoding) => {
      const text = (encoding === "utf16le" ? "\ufeff" : "") + Papa.unparse(inputRows, csvFormat);
      const table = await readBacklogTable(Buffer.from(text, encoding), { column: [] });
      expect(table.rows.map((row) => row.cells)).toEqual(inputRows);
    },
  );
  await fc.assert(property, runOptions);
});

it("preserves rows and row numbers when parsing a long file yields to the event loop", async () => {
  const inputRows = Array.from({ length: 30_000 }, (_, row) => [String(row + 1), `two\nlines, "quoted"`]);
  const parsedRows = [];
  await readDelimitedText(Papa.unparse(inputRows, { newline: "\n" }), ",", ([, text], row) =>
    parsedRows.push([String(row), text]),
  );
  expect(parsedRows).toEqual(inputRows);
});

it("reads a date with a month's name in any supported language", () => {
  const locales = fc.constantFrom("en-US", "en-GB", "es", "de", "fr", "pt", "it", "nl");
  const property = fc.property(dateArbitrary, locales, fc.constantFrom("short", "long"), (date, locale, month) => {
    const dateText = formatDate(date, locale, { day: "numeric", month, year: "numeric" });
    expect(parseDateCell(dateText).dmy, dateText).toBe(date.toISOString().slice(0, 10));
  });
  fc.assert(property, { ...runOptions, numRuns: 1000 });
});

it("either asks for a column's date order or parses all its dates correctly", () => {
  const property = fc.property(
    fc.array(dateArbitrary, { maxLength: 3 }),
    fc.constantFrom("en-US", "en-GB"),
    (dates, locale) => {
      const cells = dates.map((date) => formatDate(date, locale, {}));
      const { order, ambiguousDate } = inferDateOrder(new Map(cells.map((cell) => [cell, parseDateCell(cell)])));
      if (ambiguousDate) return void expect(dates.filter((date) => date.getUTCDate() > 12)).toEqual([]);
      expect(cells.map((cell) => parseDateCell(cell)[order ?? "dmy"])).toEqual(
        dates.map((date) => date.toISOString().slice(0, 10)),
      );
    },
  );
  fc.assert(property, runOptions);
});
