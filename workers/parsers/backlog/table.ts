import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import type { TextEncodingName } from "../../../shared/api/files/file-types.ts";
import { backlogLimits } from "../../../shared/api/import-export/limits.ts";
import type { BacklogField } from "../../../shared/api/import-export/schemas.ts";
import { sanitizeForStorage, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { normalizeLineEndings, type RowListener, readDelimitedText, sampleRows } from "../files/delimited.ts";
import { createUnreadableFileError, toDamagedFileError } from "../files/errors.ts";
import { detectFileFormat } from "../files/format-detection.ts";
import { OfficeFile } from "../files/office.ts";
import { openWorkbook } from "../files/workbook.ts";
import { type BacklogColumnMapping, detectColumnMapping, mapColumns, scoreHeaderRow } from "./columns.ts";

export interface BacklogTableRow {
  number: number;
  /** The mapped cells that are not empty. Repeated columns are joined with line breaks. */
  cells: Partial<Record<BacklogField, string>>;
  /** Set if the row's cells may not be aligned with the header. */
  error?: string;
}

export interface BacklogTable {
  sheets: string[];
  sheet: string | null;
  /** Set for a text file. `encodingWarning` is shown to the user if detection was uncertain. */
  encoding?: string;
  encodingWarning?: string;
  header: string[];
  headerRow: number;
  mapping: BacklogColumnMapping;
  /** Each column's first value. */
  examples: Map<number, string>;
  rows: BacklogTableRow[];
}

type SourceRow = Parameters<RowListener>;
type RowSource = (onRow: RowListener) => Promise<void>;

/**
 * A quote opens a cell only directly after the delimiter, so a space that always follows one is part of the delimiter.
 */
const DELIMITERS = [",", ";", "\t", "|", ", ", "; "];

const createEmptyFileError = () => createInvalidRequestError("The file is empty.");

const createNotSpreadsheetError = () =>
  createUnreadableFileError("type", "A backlog is imported from a CSV, TSV or XLSX file.");

const countNonEmptyCells = (cells: string[]) => cells.filter((cell) => cell.trim()).length;

/** Exports put an apostrophe before text that a spreadsheet would run as a formula. */
const normalizeCell = (cell: string) =>
  sanitizeForStorage(normalizeLineEndings(cell.trim().replace(/^'(?=['=+\-@\t\r])/, ""))).normalize();

/** Returns the first item with the highest scores, compared lexicographically. */
const findHighestScoring = <Item>(items: Item[], getScores: (item: Item) => number[]) =>
  items
    .map((item) => ({ item, scores: getScores(item) }))
    .sort((a, b) => b.scores.map((score, index) => score - (a.scores[index] ?? 0)).find(Boolean) ?? 0)[0]?.item;

/** Titles and notes may precede the header. If no row has a title column, the first of the widest rows is used. */
function findHeader(rows: string[][]): string[] | undefined {
  const bestMatch = findHighestScoring(rows, (cells) => [scoreHeaderRow(cells)]);
  const hasTitle = bestMatch && [...detectColumnMapping(bestMatch).values()].includes("title");
  return hasTitle ? bestMatch : findHighestScoring(rows, (cells) => [countNonEmptyCells(cells)]);
}

/** Ranks the delimiters by header score, then header width, then fewest uneven rows, then fewest leftover quotes. */
function detectDelimiter(text: string): string {
  const bestDelimiter = findHighestScoring(DELIMITERS, (delimiter) => {
    const rows = sampleRows(text, delimiter, 1000).filter(countNonEmptyCells);
    const header = findHeader(rows.slice(0, backlogLimits.headerRows)) ?? [];
    const unevenRows = rows.slice(rows.indexOf(header)).filter((cells) => cells.length !== header.length);
    const cellsWithQuotes = rows.flat().filter((cell) => cell.includes('"'));
    return [scoreHeaderRow(header), countNonEmptyCells(header), -unevenRows.length, -cellsWithQuotes.length];
  });
  return bestDelimiter ?? ",";
}

class RowLimitReachedError extends Error {}

async function readFirstRows(source: RowSource): Promise<SourceRow[]> {
  const lines: SourceRow[] = [];
  await source((...line) => {
    if (countNonEmptyCells(line[0]) > 0 && lines.push(line) >= backlogLimits.headerRows)
      throw new RowLimitReachedError();
  }).catch((error) => {
    if (!(error instanceof RowLimitReachedError)) throw error;
  });
  return lines;
}

async function readHeaderRow(source: RowSource) {
  const lines = await readFirstRows(source);
  const header = findHeader(lines.map(([cells]) => cells));
  return lines.find(([cells]) => cells === header);
}

/** Retains only the mapped cells, because a Jira export can have thousands of columns. */
async function collectRows(
  source: RowSource,
  headerLine: SourceRow | undefined,
  overrides: string[],
  isDelimited: boolean,
) {
  if (!headerLine) throw createEmptyFileError();
  const [header, headerRow] = [headerLine[0].map(normalizeCell), headerLine[1]];
  const mapping = mapColumns(header, overrides);
  const examples = new Map<number, string>();
  const rows: BacklogTableRow[] = [];
  let charCount = 0;
  await source((line, rowNumber, hasUnclosedQuote) => {
    const isSeparatorRow = line.every((cell) => /^[\s\-=_`]*$/.test(cell));
    if (rowNumber <= headerRow || isSeparatorRow || header.every((text, index) => text === (line[index] ?? "").trim()))
      return;
    const row: BacklogTableRow = { number: rowNumber, cells: {} };
    for (const [index, cell] of line.entries()) {
      if (!cell.trim()) continue;
      if (!examples.has(index)) examples.set(index, truncateWithEllipsis(cell.trim(), 80));
      if (isDelimited && index >= header.length) row.error = "It has more cells than the header. Check its quotes.";
      const field = mapping.get(index);
      if (!field) continue;
      row.cells[field] = row.cells[field] ? `${row.cells[field]}\n${normalizeCell(cell)}` : normalizeCell(cell);
      charCount += cell.length;
    }
    if (hasUnclosedQuote) row.error = "A quote opens here and never closes, so the rest of the file could not be read.";
    if (rows.push(row) > backlogLimits.rows || charCount > backlogLimits.fileBytes) {
      const limitDescription = `${backlogLimits.rows} rows and ${backlogLimits.fileBytes} characters`;
      throw new RequestError("payload_too_large", `One import takes ${limitDescription} at most. Split the file.`);
    }
  });
  return { header, headerRow, mapping, examples, rows };
}

async function readWorkbook(
  bytes: Uint8Array,
  overrides: string[],
  sheetName: string | undefined,
): Promise<BacklogTable> {
  const { file, kind, mainPartPath } = await OfficeFile.open(bytes);
  if (kind !== "xlsx") throw createNotSpreadsheetError();
  const allSheets = await openWorkbook(file, mainPartPath);
  const sheetNames = allSheets.map(({ name }) => name);
  const candidates = [];
  for (const sheet of allSheets.filter(({ name }) => sheetName === undefined || name === sheetName)) {
    candidates.push({ sheet, header: await readHeaderRow(sheet.read) });
  }
  const bestCandidate = findHighestScoring(candidates, ({ header }) => [header ? scoreHeaderRow(header[0]) : -1]);
  if (!bestCandidate) throw createInvalidRequestError(`sheet: the workbook's sheets are ${sheetNames.join(", ")}.`);
  return {
    sheets: sheetNames,
    sheet: bestCandidate.sheet.name,
    ...(await collectRows(bestCandidate.sheet.read, bestCandidate.header, overrides, false)),
  };
}

/** Reads the table in a CSV, TSV or XLSX file, detecting its sheet, delimiter and header row. */
export async function readBacklogTable(
  bytes: Uint8Array,
  options: { column: string[]; sheet?: string; encoding?: TextEncodingName },
): Promise<BacklogTable> {
  if (bytes.length === 0) throw createEmptyFileError();
  const { kind } = await detectFileFormat(bytes).catch((error) => {
    throw error instanceof RequestError && error.details?.reason === "type" ? createNotSpreadsheetError() : error;
  });
  if (kind === "office") {
    return readWorkbook(bytes, options.column, options.sheet).catch((error) => {
      throw toDamagedFileError(error, "XLSX");
    });
  }
  if (kind !== "text") throw createNotSpreadsheetError();
  const { decodeText } = await import("../files/text.ts");
  const { text: decodedText, encoding, encodingWarning } = decodeText(bytes, options.encoding);
  const text = normalizeLineEndings(decodedText);
  const delimiter = detectDelimiter(text);
  const source: RowSource = (onRow) => readDelimitedText(text, delimiter, onRow);
  return {
    sheets: [],
    sheet: null,
    encoding,
    encodingWarning,
    ...(await collectRows(source, await readHeaderRow(source), options.column, true)),
  };
}
