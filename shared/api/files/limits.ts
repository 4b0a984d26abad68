import { DAY, MINUTE } from "../../utilities/time.ts";

export const MIB = 1024 * 1024;

export const fileLimits = {
  fileBytes: 10 * MIB,
  /** The total size of the files of one message. */
  messageBytes: 20 * MIB,
  /** A new Workspace's storage quota: R2's free allowance. */
  workspaceBytes: 10 * 1024 * MIB,
  /** Files per member that are reserved or uploaded but not yet sent. Bounds the quota that abandoned uploads can use. */
  unsentFiles: 100,
  unsentMs: DAY,
  /** The lifetime of a download or preview URL. */
  linkMs: 5 * MINUTE,
  /** File text in a prompt, and in one result of the file reading tool, in UTF-16 code units. */
  contextChars: 4000,
  /** The length of a passage, the unit of search and pagination, in UTF-16 code units. */
  passageChars: 1000,
  /** The text stored for one file, in UTF-16 code units. The largest allowed CSV fits without truncation. */
  textChars: 12_000_000,
  pdfTextPages: 20,
  pdfPicturePages: 4,
  /** The longer side of a PDF page image sent to a model, in pixels. Body text is still legible at this size. */
  pictureSidePixels: 1400,
  /** The memory that PDFium may allocate for one file, out of an isolate's 128 MB. */
  pdfMemoryBytes: 80 * MIB,
  /** Anthropic accepts 5 MiB of base64 and 8,000 pixels per side. The web app downscales a larger image to `shrunkPixels`. */
  modelImage: { bytes: 3.75 * MIB, sidePixels: 8000, shrunkPixels: 4_000_000 },
  /** The uncompressed size of an Office file. Typical files expand about tenfold. */
  expandedBytes: 200 * MIB,
  zipEntries: 10_000,
  /** A workbook's shared strings, which stay in memory while its sheets are read, in UTF-16 units. */
  sharedStringChars: 14_000_000,
  /** One text node or tag in an Office file, in bytes. The XML parser buffers it entirely. */
  xmlTokenBytes: 4 * MIB,
} as const;
