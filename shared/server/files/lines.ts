import type { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../api/core/errors.ts";
import { parseInput } from "../../api/core/input.ts";
import { MIB } from "../../api/files/limits.ts";
import { exportLimits } from "../../api/import-export/limits.ts";
import { yieldToEventLoop } from "../../utilities/time.ts";

/** Yields each non-blank line of a UTF-8 stream with its line number. Holds only one chunk in memory at a time. */
export async function* readLines(
  stream: ReadableStream<Uint8Array>,
  maxBytes = Number.POSITIVE_INFINITY,
): AsyncGenerator<[line: string, number: number]> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  let partialLine = "";
  let lineNumber = 0;
  let byteCount = 0;
  function decodeChunk(chunk?: Uint8Array): string {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw createInvalidRequestError("The file is not UTF-8 text. Save it as UTF-8.");
    }
  }
  for await (const chunk of stream) {
    byteCount += chunk.length;
    if (byteCount > maxBytes)
      throw new RequestError("payload_too_large", `The file may hold ${maxBytes / MIB} MiB at most.`);
    const lines = decodeChunk(chunk).split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? "";
    for (const line of lines) {
      lineNumber++;
      if (line.trim()) yield [line, lineNumber];
    }
    if (partialLine.length > exportLimits.lineChars) {
      throw new RequestError(
        "payload_too_large",
        `Line ${lineNumber + 1} is over ${exportLimits.lineChars} characters long.`,
      );
    }
  }
  if ((partialLine + decodeChunk()).trim()) yield [partialLine, lineNumber + 1];
}

/** Parses one line of a JSON Lines file and validates it against `schema`, like any other input. */
export function parseJsonLine<Schema extends z.ZodType>(
  schema: Schema,
  line: string,
  lineNumber: number,
): z.output<Schema> {
  try {
    return parseInput(schema, JSON.parse(line));
  } catch (error) {
    const cause = error instanceof RequestError ? error.message : "It is not one JSON value.";
    throw new RequestError("invalid_request", `Line ${lineNumber}: ${cause}`, { line: lineNumber });
  }
}

/** Batches `items` by count and size for RPC calls, yielding to the event loop between batches. */
export async function* splitIntoBatches<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  countChars: (item: Item) => number,
  maxItems: number = exportLimits.batchRows,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let charCount = 0;
  for await (const item of items) {
    batch.push(item);
    charCount += countChars(item);
    if (batch.length < maxItems && charCount < exportLimits.batchChars) continue;
    yield batch;
    await yieldToEventLoop();
    batch = [];
    charCount = 0;
  }
  if (batch.length > 0) yield batch;
}
