import { RequestError } from "../../../shared/api/core/errors.ts";

/** `reason` lets a client distinguish the causes. */
export const createUnreadableFileError = (reason: "encrypted" | "damaged" | "type" | "too_large", message: string) =>
  new RequestError("unsupported_file", message, { reason });

export const createEncryptedFileError = () =>
  createUnreadableFileError("encrypted", "This file is encrypted. Save a copy without its password and use that.");

export const createDamagedFileError = (format: string) =>
  createUnreadableFileError("damaged", `This ${format} file is damaged and cannot be read. Save it again and retry.`);

/** Thrown when a parser reaches a text limit. An attachment retains the text read so far; an import is rejected. */
export class TextLimitError extends RequestError {
  constructor() {
    super("payload_too_large", "This file holds too much text to read whole. Split it.");
  }
}

/** Treats any parser error other than a `RequestError` as a damaged file. */
export function toDamagedFileError(error: unknown, format: string): RequestError {
  return error instanceof RequestError ? error : createDamagedFileError(format);
}
