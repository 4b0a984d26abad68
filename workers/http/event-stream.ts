import { RequestError } from "../../shared/api/core/errors.ts";
import type { RequestContext } from "../context.ts";

/**
 * Responds with the server-sent events from `produceEvents`, and closes the stream when it finishes. It continues after
 * the client disconnects, which `disconnectSignal` reports.
 */
export function createEventStreamResponse(
  { waitUntil }: RequestContext,
  produceEvents: (sendData: (data: string) => void, disconnectSignal: AbortSignal) => Promise<void>,
  headers: Record<string, string> = {},
): Response {
  const disconnectController = new AbortController();
  const { readable, writable } = new TextEncoderStream();
  const writer = writable.getWriter();
  const handleDisconnect = () =>
    disconnectController.abort(new RequestError("request_cancelled", "The client stopped reading."));
  const sendData = (data: string) => void writer.write(`data: ${data}\n\n`).catch(handleDisconnect);
  waitUntil(produceEvents(sendData, disconnectController.signal).finally(() => writer.close().catch(handleDisconnect)));
  return new Response(readable, { headers: { "Content-Type": "text/event-stream", ...headers } });
}
