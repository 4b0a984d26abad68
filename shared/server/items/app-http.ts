import { type ErrorCode, RequestError } from "../../api/core/errors.ts";
import { itemLimits } from "../../api/items/limits.ts";
import { readBodyWithLimit } from "../../utilities/read-body.ts";
import { truncateWithEllipsis } from "../../utilities/text.ts";
import { fetchWithoutRedirects, RedirectNotAllowedError } from "../platform/outbound-urls.ts";

/** A 401 refers to Colloquy's token, not the caller's, so it must not be passed on as a 401. */
const errorCodeByStatus: Record<number, ErrorCode> = {
  400: "invalid_request",
  401: "app_unavailable",
  403: "forbidden",
  404: "not_found",
  409: "conflict",
  429: "rate_limited",
  499: "app_unavailable",
  500: "app_unavailable",
  502: "app_unavailable",
  503: "app_unavailable",
  504: "deadline_exceeded",
};

export const createInvalidAppResponseError = (reason: string) =>
  new RequestError("invalid_app_response", `The app's answer ${reason}.`);

const createResponseTooLargeError = () =>
  new RequestError("response_too_large", `The app's answer is over ${itemLimits.payloadBytes} bytes.`);

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString("utf8"));
  } catch {
    return undefined;
  }
}

function toAppError({ status, headers }: Response, json: unknown): RequestError {
  const { code, message } = Object(json);
  const errorCode = status === 409 && code === "SCHEMA_MISMATCH" ? "schema_mismatch" : errorCodeByStatus[status];
  if (!errorCode) return createInvalidAppResponseError(`has the status ${status}`);
  const reason = typeof message === "string" ? `: ${truncateWithEllipsis(message, 300)}` : ".";
  const retryAfter = Math.ceil(Number(headers.get("Retry-After"))) || 1;
  return new RequestError(
    errorCode,
    `The app answered ${status}${reason}`,
    status === 429 ? { retryAfter } : undefined,
  );
}

/** Sends one request to an app, without retries. Every failure is thrown as a `RequestError`. */
export async function requestApp(url: string | URL, init: RequestInit): Promise<{ json: unknown; bytes: number }> {
  try {
    const response = await fetchWithoutRedirects(url, init);
    const body = await readBodyWithLimit(response, itemLimits.payloadBytes, createResponseTooLargeError);
    const json = parseJson(body);
    if (response.status !== 200) throw toAppError(response, json);
    if (json === undefined) throw createInvalidAppResponseError("is not JSON");
    return { json, bytes: body.length };
  } catch (error) {
    if (error instanceof RequestError) throw error;
    if (error instanceof RedirectNotAllowedError)
      throw createInvalidAppResponseError("is a redirect, and redirects are not followed");
    if (init.signal?.aborted) throw new RequestError("deadline_exceeded", "The app took too long to answer.");
    throw new RequestError("app_unavailable", "The app could not be reached.");
  }
}
