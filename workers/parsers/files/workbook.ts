import { fileLimits } from "../../../shared/api/files/limits.ts";
import { DAY } from "../../../shared/utilities/time.ts";
import type { RowListener } from "./delimited.ts";
import { TextLimitError } from "./errors.ts";
import { type OfficeFile, RELATIONSHIP_ID, type XmlVisitor } from "./office.ts";

export interface WorkbookSheet {
  name: string;
  read(onRow: RowListener): Promise<void>;
}

type NumberFormat = "number" | "date" | "time" | "duration" | "percent";

const MAX_COLUMNS = 16_384;
/** Memory cost of a string in addition to its text, so that millions of empty strings also count toward the limit. */
const STRING_OVERHEAD_CHARS = 8;

/** Day 0 of each date system. The 1900 system is correct from March 1900, after Excel's nonexistent leap day. */
export const EPOCH_1900 = Date.UTC(1899, 11, 30);
const EPOCH_1904 = Date.UTC(1904, 0, 1);

function classifyBuiltInFormat(id: number): NumberFormat {
  if (id === 9 || id === 10) return "percent";
  if (id === 46) return "duration";
  if ((id >= 18 && id <= 21) || id === 45 || id === 47) return "time";
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "date" : "number";
}

function classifyCustomFormat(code: string): NumberFormat {
  if (/\[h+\]/i.test(code)) return "duration";
  const symbols = code.replace(/"[^"]*"|\[[^[\]]*\]|[\\_*].|General/gi, "");
  if (/[dy]|mmm/i.test(symbols)) return "date";
  if (/[hs]/i.test(symbols)) return "time";
  return symbols.includes("%") ? "percent" : "number";
}

/** Excel displays 15 significant digits, which hides floating-point error such as 0.30000000000000004. */
const formatRoundedNumber = (value: number) => String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

function formatNumberCell(rawValue: string, format: NumberFormat, epoch: number): string {
  const value = Number(rawValue);
  if (!rawValue || !Number.isFinite(value)) return rawValue;
  if (format === "percent") return `${formatRoundedNumber(value * 100)}%`;
  if (format === "number" || Math.abs(value) > 2_958_465)
    return /^\d+$/.test(rawValue) ? rawValue : formatRoundedNumber(value);
  const seconds = Math.round((value * DAY) / 1000);
  const [date = "", time = ""] = new Date(epoch + seconds * 1000).toISOString().split(/[T.]/);
  if (format === "duration") return `${Math.trunc(seconds / 3600)}${time.slice(2)}`;
  if (format === "time") return time;
  return time === "00:00:00" ? date : `${date} ${time}`;
}

const unescapeText = (text: string) =>
  text.replace(/_x([0-9A-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

const parseColumnIndex = (cellReference: string) =>
  [...cellReference.replace(/\d.*/s, "")].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0) - 1;

/** Collects the text of `t` and `v` elements, excluding formulas and pronunciation guides. */
class CellTextCollector {
  #text = "";
  #isCollecting = false;
  #isInPhoneticRun = false;

  open(name: string): void {
    this.#isInPhoneticRun ||= name === "rPh";
    this.#isCollecting = (name === "t" || name === "v") && !this.#isInPhoneticRun;
  }

  close(name: string): void {
    this.#isInPhoneticRun &&= name !== "rPh";
    this.#isCollecting = false;
  }

  readonly add = (text: string): void => {
    if (this.#isCollecting && this.#text.length < fileLimits.xmlTokenBytes) this.#text += text;
  };

  take(): string {
    const text = unescapeText(this.#text);
    this.#text = "";
    return text;
  }
}

/** Shared strings are listed in order of first use, so those that fit in memory cover the workbook's first rows. */
async function readSharedStrings(file: OfficeFile, path: string | undefined): Promise<(index: number) => string> {
  const strings: string[] = [];
  const collector = new CellTextCollector();
  let charCount = 0;
  const visitor: XmlVisitor = {
    open: (name) => collector.open(name),
    text: collector.add,
    close(name) {
      collector.close(name);
      if (name !== "si") return;
      const value = collector.take();
      charCount += value.length + STRING_OVERHEAD_CHARS;
      // Copies the string, because a slice would keep the surrounding XML in memory.
      if (charCount <= fileLimits.sharedStringChars) strings.push(Buffer.from(value).toString());
    },
  };
  if (path) await file.visitPart(path, visitor);
  return (index) => {
    if (index >= strings.length && charCount > fileLimits.sharedStringChars) throw new TextLimitError();
    return strings[index] ?? "";
  };
}

async function readStyles(file: OfficeFile, path: string): Promise<NumberFormat[]> {
  const customFormats = new Map<number, NumberFormat>();
  const styles: NumberFormat[] = [];
  let currentListName = "";
  await file.visitPart(path, {
    open(name, getAttribute) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(name)) currentListName = name;
      if (name !== "numFmt" && name !== "xf") return;
      const id = Number(getAttribute("numFmtId"));
      if (currentListName === "numFmts") customFormats.set(id, classifyCustomFormat(getAttribute("formatCode") ?? ""));
      if (currentListName === "cellXfs") styles.push(customFormats.get(id) ?? classifyBuiltInFormat(id));
    },
  });
  return styles;
}

/** Returns the sheets in workbook order. Cells yield their stored values, and dates are formatted as YYYY-MM-DD. */
export async function openWorkbook(file: OfficeFile, mainPartPath: string): Promise<WorkbookSheet[]> {
  const relationships = await file.readRelationships(mainPartPath);
  const findPartPath = (partType: string) => relationships.find(({ type }) => type === partType)?.path;
  const getSharedString = await readSharedStrings(file, findPartPath("sharedStrings"));
  const stylesPath = findPartPath("styles");
  const styles = stylesPath ? await readStyles(file, stylesPath) : [];
  let epoch = EPOCH_1900;

  function formatCell(rawValue: string, type: string, style: number): string {
    if (type === "s") return rawValue && getSharedString(Number(rawValue));
    if (type === "b") return rawValue === "1" ? "TRUE" : "FALSE";
    if (type === "d") return rawValue.replace(/T00:00:00(\.0+)?Z?$/, "");
    return type === "n" ? formatNumberCell(rawValue, styles[style] ?? "number", epoch) : rawValue;
  }

  function readSheet(path: string, onRow: RowListener): Promise<void> {
    const collector = new CellTextCollector();
    let cells: string[] = [];
    let rowNumber = 0;
    let cell = { column: -1, type: "n", style: 0 };
    return file.visitPart(path, {
      open(name, getAttribute) {
        collector.open(name);
        if (name === "row") {
          rowNumber = Number(getAttribute("r") ?? rowNumber + 1);
          cells = [];
          cell.column = -1;
        } else if (name === "c") {
          const cellReference = getAttribute("r");
          const column = cellReference ? parseColumnIndex(cellReference) : cell.column + 1;
          cell = { column, type: getAttribute("t") ?? "n", style: Number(getAttribute("s") ?? 0) };
        }
      },
      text: collector.add,
      close(name) {
        collector.close(name);
        if (name === "row" && cells.length > 0) onRow(cells, rowNumber);
        const value = name === "c" && formatCell(collector.take(), cell.type, cell.style);
        if (!value || cell.column >= MAX_COLUMNS) return;
        while (cells.length < cell.column) cells.push("");
        cells[cell.column] = value;
      },
    });
  }

  const sheets: WorkbookSheet[] = [];
  await file.visitPart(mainPartPath, {
    open(name, getAttribute) {
      if (name === "workbookPr" && ["1", "true"].includes(getAttribute("date1904") ?? "")) epoch = EPOCH_1904;
      const part = name === "sheet" && relationships.find(({ id }) => id === getAttribute(RELATIONSHIP_ID));
      if (part && part.type === "worksheet") {
        sheets.push({ name: getAttribute("name") ?? "", read: (onRow) => readSheet(part.path, onRow) });
      }
    },
  });
  return sheets;
}
