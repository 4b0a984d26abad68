import type { RowCursor, RowPage } from "../../../shared/api/import-export/rpc.ts";
import { logError } from "../../../shared/server/platform/log.ts";
import { formatUtcDate, yieldToEventLoop } from "../../../shared/utilities/time.ts";

/**
 * Streams `chunks` with backpressure. The first chunk is produced before the response starts, so that a rejection is
 * still an error response. A later error aborts the stream, so that a partial file never appears complete.
 */
export async function createExportStream(chunks: AsyncGenerator<string>): Promise<ReadableStream<Uint8Array>> {
  const encoder = new TextEncoder();
  let nextChunk = await chunks.next();
  return new ReadableStream({
    async pull(controller) {
      if (nextChunk.done) return controller.close();
      controller.enqueue(encoder.encode(nextChunk.value));
      nextChunk = await chunks.next().catch((error) => {
        logError("export.failed", error);
        throw error;
      });
    },
  });
}

export const getCurrentUtcDate = () => formatUtcDate(Date.now());

/** Yields each page from `fetchPage` until there is no next page. */
export async function* iterateRowPages<Row>(
  fetchPage: (after: RowCursor) => Promise<RowPage<Row>>,
): AsyncGenerator<Row[]> {
  let after: RowCursor = null;
  do {
    const { rows, next } = await fetchPage(after);
    yield rows;
    after = next;
    await yieldToEventLoop();
  } while (after);
}
