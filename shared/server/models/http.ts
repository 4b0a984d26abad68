import { createParser } from "eventsource-parser";
import { modelLimits } from "../../api/models/limits.ts";
import { fetchWithoutRedirects, RedirectNotAllowedError } from "../platform/outbound-urls.ts";
import type { ModelAdapter, ProviderProtocol, ReplyAccumulator } from "./adapter.ts";
import { createModelError, createProviderError, createStreamError } from "./errors.ts";

const MAX_ERROR_BODY_CHARS = 8192;

/** How long a response body may stay open after its last event. */
const DRAIN_TIMEOUT_MS = 1000;

/** Cancelling just before the body ends would close a connection that the next request could reuse. */
function drainAndCancel(reader: ReadableStreamDefaultReader): void {
  const cancelReader = () => {
    clearTimeout(timer);
    reader.cancel().catch(() => {});
  };
  const timer = setTimeout(cancelReader, DRAIN_TIMEOUT_MS);
  reader.read().then(cancelReader, cancelReader);
}

/**
 * Passes each chunk of `body` to `onChunk` until it returns true. Uses a loop because transform streams cost CPU per
 * chunk.
 */
async function readChunks(body: ReadableStream<Uint8Array> | null, onChunk: (text: string) => boolean): Promise<void> {
  if (!body) return;
  const reader = body.getReader();
  const decoder = new TextDecoder();
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      if (onChunk(decoder.decode(chunk.value, { stream: true }))) return drainAndCancel(reader);
    }
  } catch (error) {
    reader.cancel().catch(() => {});
    throw error;
  }
}

/** Reads the start of the response body, stopping at the first chunk that exceeds `maxChars`. */
export async function readResponsePrefix(response: Response, maxChars: number): Promise<string> {
  let text = "";
  await readChunks(response.body, (chunk) => {
    text += chunk;
    return text.length > maxChars;
  });
  return text;
}

/** Returns a successful response, or throws a `ModelError`. */
export async function requestProvider(url: string, init: RequestInit): Promise<Response> {
  const response = await fetchWithoutRedirects(url, init).catch((error) => {
    throw error instanceof RedirectNotAllowedError
      ? createModelError("model_rejected_request", error.message)
      : createModelError("model_unreachable");
  });
  if (response.ok) return response;
  throw createProviderError(
    response.status,
    await readResponsePrefix(response, MAX_ERROR_BODY_CHARS),
    response.headers,
  );
}

const createEventParser = (onData: (data: string) => void) =>
  createParser({
    maxBufferSize: modelLimits.eventChars,
    onEvent: ({ data }) => onData(data),
    onError(error) {
      if (error.type === "max-buffer-size-exceeded") throw createModelError("model_bad_response");
      // Older llama.cpp servers report an error in a field of that name, and then send `[DONE]`.
      if (error.field === "error") throw createStreamError(JSON.parse(error.value ?? ""));
    },
  });

/** Passes the data of each server-sent event to `onData` until it returns true. */
export async function readServerSentEvents(
  body: ReadableStream<Uint8Array> | null,
  accumulator: ReplyAccumulator,
  onData: (data: string) => boolean,
) {
  let hasEnded = false;
  const parser = createEventParser((data) => {
    if (!hasEnded && data) hasEnded = onData(data);
  });
  await readChunks(body, (chunk) => {
    accumulator.recordReceived(chunk.length);
    parser.feed(chunk);
    return hasEnded;
  });
  // Some servers omit the blank line after their last event.
  if (!hasEnded) parser.feed("\n\n");
}

export const createHttpAdapter =
  <Event>(protocol: ProviderProtocol<Event>): ModelAdapter =>
  async (request, accumulator) => {
    const response = await requestProvider(request.config.baseUrl + protocol.buildPath(request.config), {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...protocol.buildHeaders(request.apiKey),
        ...protocol.buildCacheHeaders?.(request),
      },
      body: protocol.buildBody(request),
      signal: request.signal,
    });
    // Some proxies ignore `stream` and send the whole reply as one JSON value.
    if (response.headers.get("Content-Type")?.startsWith("application/json")) {
      return void protocol.handleEvent(
        JSON.parse(await readResponsePrefix(response, modelLimits.eventChars)),
        accumulator,
      );
    }
    await readServerSentEvents(response.body, accumulator, (data) => {
      if (data !== "[DONE]") return protocol.handleEvent(JSON.parse(data), accumulator);
      if (protocol.isCompleteAtDone) accumulator.finishReason ??= "stop";
      return true;
    });
  };
