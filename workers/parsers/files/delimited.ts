import Papa from "papaparse";
import { yieldToEventLoop } from "../../../shared/utilities/time.ts";

/** `rowNumber` is 1-based, as in a spreadsheet. */
export type RowListener = (cells: string[], rowNumber: number, hasUnclosedQuote?: boolean) => void;

const SAMPLE_CHARS = 200_000;
const CHARS_PER_YIELD = 256 * 1024;

export const sampleRows = (text: string, delimiter: string, rowCount: number) =>
  Papa.parse<string[]>(text.slice(0, SAMPLE_CHARS), { delimiter, newline: "\n", preview: rowCount }).data;

/** Files that were edited on several operating systems can mix line endings. */
export const normalizeLineEndings = (text: string) => text.replace(/\r\n?/g, "\n");

export async function readDelimitedText(text: string, delimiter: string, onRow: RowListener): Promise<void> {
  let rowNumber = 0;
  for (let start = 0; start < text.length; await yieldToEventLoop()) {
    let end = text.length;
    // Papa Parse's built-in chunking is recursive, so this loop parses one slice of whole rows at a time.
    Papa.parse<string[]>(text.slice(start), {
      delimiter,
      newline: "\n",
      fastMode: false,
      step({ data, errors, meta }, parser) {
        onRow(
          data,
          ++rowNumber,
          errors.some(({ code }) => code === "MissingQuotes"),
        );
        if (meta.cursor < CHARS_PER_YIELD) return;
        end = start + meta.cursor;
        parser.abort();
      },
    });
    start = end;
  }
}
