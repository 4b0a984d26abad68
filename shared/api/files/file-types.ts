// Separate from the schemas, so that the web app can import these without loading zod.
import type { BacklogField } from "../import-export/schemas.ts";

export const isImageMediaType = (mediaType: string) => mediaType.startsWith("image/");

export const canPreviewMediaType = (mediaType: string) =>
  isImageMediaType(mediaType) || mediaType === "application/pdf";

/** Fields that may map to several columns. Jira repeats the header, with one value in each column. */
export const repeatableBacklogFields: BacklogField[] = ["labels", "blocked_by", "blocks"];

/** The text encodings that spreadsheet programs export, keyed by their WHATWG Encoding names. */
export const textEncodingLabels = {
  "utf-8": "Unicode",
  "windows-1252": "Western European",
  macintosh: "Western European, Mac",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-874": "Thai",
  shift_jis: "Japanese",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
} as const;

export type TextEncodingName = keyof typeof textEncodingLabels;
