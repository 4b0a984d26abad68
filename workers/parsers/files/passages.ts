import { fileLimits } from "../../../shared/api/files/limits.ts";
import type { FilePassage } from "../../../shared/api/files/schemas.ts";
import { passageKeys } from "../../../shared/server/files/passage-keys.ts";
import { sanitizeForStorage, truncateText, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { TextLimitError } from "./errors.ts";

const MAX_HEADER_CHARS = 200;

/** Collects a file's text line by line. Passages are buffered as encoded JSON Lines, their storage format. */
export class PassageWriter {
  readonly #encodedLines: Uint8Array[] = [];
  /** The first passages, up to the amount that fits in a prompt. */
  readonly initialPassages: FilePassage[] = [];
  passageCount = 0;
  charCount = 0;
  #location = "";
  #header: string | undefined;
  #isContinuation = false;
  #text = "";

  startSection(location: string): void {
    this.#flush();
    this.#location = truncateWithEllipsis(location, MAX_HEADER_CHARS);
    this.#header = undefined;
    this.#isContinuation = false;
  }

  writeRow(cells: string[]): void {
    const line = cells.join("\t").trimEnd();
    if (line) this.#header ??= truncateWithEllipsis(line, MAX_HEADER_CHARS);
    this.writeLine(line);
  }

  writeLine(line: string): void {
    let remainingText = line.trimEnd();
    if (!remainingText) return;
    if (this.#text.length + remainingText.length >= fileLimits.passageChars) this.#flush();
    while (remainingText.length > fileLimits.passageChars) {
      const prefix = truncateText(remainingText, fileLimits.passageChars);
      const lastSpaceIndex = prefix.lastIndexOf(" ");
      this.#text = lastSpaceIndex > prefix.length / 2 ? prefix.slice(0, lastSpaceIndex + 1) : prefix;
      remainingText = remainingText.slice(this.#text.length);
      this.#flush();
    }
    this.#text += this.#text ? `\n${remainingText}` : remainingText;
  }

  writeLines(text: string): void {
    for (const [line] of text.matchAll(/[^\r\n]+/g)) this.writeLine(line);
  }

  finish(): Blob {
    if (this.charCount < fileLimits.textChars) this.#flush();
    return new Blob(this.#encodedLines.splice(0));
  }

  #flush(): void {
    if (!this.#text) return;
    if (this.charCount >= fileLimits.textChars) throw new TextLimitError();
    const text = sanitizeForStorage(this.#text);
    const passage = { location: this.#location, header: this.#isContinuation ? this.#header : undefined, text };
    this.#encodedLines.push(new TextEncoder().encode(`${JSON.stringify(passageKeys.toStored(passage))}\n`));
    if (this.charCount < fileLimits.contextChars) this.initialPassages.push(passage);
    this.passageCount++;
    this.charCount += text.length;
    this.#isContinuation = true;
    this.#text = "";
  }
}
