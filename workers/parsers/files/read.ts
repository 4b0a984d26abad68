import { fileLimits } from "../../../shared/api/files/limits.ts";
import type { FileExtraction } from "../../../shared/api/files/schemas.ts";
import { yieldToEventLoop } from "../../../shared/utilities/time.ts";
import { withParserLock } from "./concurrency.ts";
import { createDamagedFileError, TextLimitError, toDamagedFileError } from "./errors.ts";
import { detectFileFormat, type FileFormat, officeMediaTypes, toBuffer } from "./format-detection.ts";
import { PassageWriter } from "./passages.ts";
import type { PdfPageImage } from "./pdf.ts";

export interface FileContent {
  mediaType: string;
  extraction: FileExtraction;
  /** Every passage, as JSON Lines. */
  text: Blob;
  pictures: PdfPageImage[];
}

interface ExtractionResult {
  mediaType: string;
  pictures?: PdfPageImage[];
  notice?: string;
}

const LINES_PER_YIELD = 5000;

/** Markers that end a complete image. Decoding the image to verify it would exceed a Worker's memory. */
const IMAGE_END_MARKERS: Record<string, Buffer> = {
  "image/png": Buffer.from("IEND"),
  "image/jpeg": Buffer.of(0xff, 0xd9),
};

async function readUntilTextLimit(readContent: () => Promise<void>): Promise<string | undefined> {
  try {
    await readContent();
    return undefined;
  } catch (error) {
    if (!(error instanceof TextLimitError)) throw error;
    return "It holds too much text, so its end was not read.";
  }
}

async function readOfficeFile(bytes: Uint8Array, writer: PassageWriter): Promise<ExtractionResult> {
  const { OfficeFile } = await import("./office.ts");
  const { file, kind, mainPartPath } = await OfficeFile.open(bytes);
  const notice = await readUntilTextLimit(async () => {
    const { readDocx, readPptx } = await import("./docx-pptx.ts");
    if (kind === "docx") return readDocx(file, mainPartPath, writer);
    if (kind === "pptx") return readPptx(file, mainPartPath, writer);
    const { openWorkbook } = await import("./workbook.ts");
    for (const sheet of await openWorkbook(file, mainPartPath)) {
      writer.startSection(`Sheet ${sheet.name}`);
      await sheet.read((cells) => writer.writeRow(cells));
    }
  }).catch((error) => {
    throw toDamagedFileError(error, kind.toUpperCase());
  });
  return { mediaType: officeMediaTypes[kind], notice };
}

/** Models read CSV directly, so its lines are unchanged and only the first is marked as the header. */
async function readTextFile(bytes: Uint8Array, filename: string, writer: PassageWriter): Promise<ExtractionResult> {
  const { decodeText } = await import("./text.ts");
  const tableType = { csv: "text/csv", tsv: "text/tab-separated-values" }[filename.slice(-3).toLowerCase()];
  const { text, encodingWarning } = decodeText(bytes);
  let lineCount = 0;
  for (const [line] of text.matchAll(/[^\r\n]+/g)) {
    if (tableType) writer.writeRow([line]);
    else writer.writeLine(line);
    if (++lineCount % LINES_PER_YIELD === 0) await yieldToEventLoop();
  }
  return { mediaType: tableType ?? "text/plain", notice: encodingWarning };
}

async function readByFormat(
  format: FileFormat,
  bytes: Uint8Array,
  filename: string,
  writer: PassageWriter,
): Promise<ExtractionResult> {
  if (format.kind === "office") return readOfficeFile(bytes, writer);
  if (format.kind === "text") return readTextFile(bytes, filename, writer);
  if (format.kind === "image") {
    const endMarker = IMAGE_END_MARKERS[format.mediaType];
    if (endMarker && !toBuffer(bytes).includes(endMarker)) throw createDamagedFileError("image");
    return format;
  }
  const { readPdf } = await import("./pdf.ts");
  const { pageCount, pictures } = await readPdf(bytes, writer);
  const isTruncated = pageCount > fileLimits.pdfTextPages;
  const notice = isTruncated
    ? `Only the first ${fileLimits.pdfTextPages} of its ${pageCount} pages were read.`
    : undefined;
  return { mediaType: format.mediaType, pictures, notice };
}

/** Verifies a file's type and extracts its content, or throws an error with the cause. Parsers are loaded lazily. */
export const extractFileContent = (filename: string, loadBytes: () => Promise<Uint8Array>): Promise<FileContent> =>
  withParserLock(async () => {
    const bytes = await loadBytes();
    const writer = new PassageWriter();
    const {
      mediaType,
      pictures = [],
      notice,
    } = await readByFormat(await detectFileFormat(bytes, filename), bytes, filename, writer);
    const text = writer.finish();
    const { passageCount, charCount, initialPassages } = writer;
    const picturePages = pictures.map(({ page }) => page);
    return {
      mediaType,
      text,
      pictures,
      extraction: { passages: passageCount, chars: charCount, initialPassages, picturePages, notice },
    };
  });
