import { fileTypeFromBuffer } from "file-type";
import { createDamagedFileError, createEncryptedFileError, createUnreadableFileError } from "./errors.ts";

export const officeMediaTypes = {
  docx: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
  pptx: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
} as const;

export type FileFormat = { kind: "pdf" | "image" | "text"; mediaType: string } | { kind: "office" };

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const EXECUTABLE_EXTENSIONS = ["exe", "elf", "macho", "class", "wasm"];
const BINARY_EXTENSION_PATTERN = /\.(pdf|docx|pptx|xlsx|png|jpe?g|gif|webp)$/i;
const SUPPORTED_FORMATS_MESSAGE = "Use PDF, DOCX, PPTX, XLSX, CSV, plain text, or a PNG, JPEG, GIF or WebP image.";

export const createUnsupportedFormatError = (description: string) =>
  createUnreadableFileError("type", `${description} cannot be read. ${SUPPORTED_FORMATS_MESSAGE}`);

export const toBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Signatures as short as `BM` or `MZ` can also start plain text, which unlike those formats has no control bytes. */
function isText(bytes: Uint8Array): boolean {
  const isUtf16 = ["fffe", "feff"].includes(toBuffer(bytes).toString("hex", 0, 2));
  const sample = bytes.subarray(0, 4096);
  return isUtf16 || sample.filter((byte) => byte < 9 || (byte > 13 && byte < 26)).length <= sample.length / 100;
}

/**
 * Detects the format from `bytes`. `filename` is used only to report a file whose content does not match its extension.
 */
export async function detectFileFormat(bytes: Uint8Array, filename = ""): Promise<FileFormat> {
  const prefix = toBuffer(bytes).toString("latin1", 0, 1024);
  // Office formats are distinguished by their parts, after the archive has been checked as safe to unpack.
  if (prefix.startsWith("PK\x03\x04")) return { kind: "office" };
  // The `file-type` library detects any text that starts with "GIF" as an image.
  const type = /^GIF(?!8[79]a)/.test(prefix) ? undefined : await fileTypeFromBuffer(bytes);
  if (type?.ext === "pdf" || (!type && /^%PDF-\d/m.test(prefix))) return { kind: "pdf", mediaType: "application/pdf" };
  if (type && IMAGE_TYPES.includes(type.mime)) return { kind: "image", mediaType: type.mime };
  if (type?.ext === "cfb") {
    if (toBuffer(bytes).includes(Buffer.from("EncryptedPackage", "utf16le"))) throw createEncryptedFileError();
    throw createUnsupportedFormatError("An Office file in the old format (DOC, XLS or PPT)");
  }
  const claimedFormat = BINARY_EXTENSION_PATTERN.exec(filename)?.[1]?.toUpperCase();
  if (!claimedFormat && isText(bytes)) return { kind: "text", mediaType: "text/plain" };
  if (!type)
    throw claimedFormat ? createDamagedFileError(claimedFormat) : createUnsupportedFormatError("This kind of file");
  if (type.mime.startsWith("audio/")) throw createUnsupportedFormatError("Audio");
  if (type.mime.startsWith("video/")) throw createUnsupportedFormatError("Video");
  throw createUnsupportedFormatError(
    EXECUTABLE_EXTENSIONS.includes(type.ext) ? "An executable program" : `A ${type.ext.toUpperCase()} file`,
  );
}
