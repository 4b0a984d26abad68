interface ErrorFields {
  code?: string;
  message?: string;
  request_id?: string;
  details?: Record<string, unknown>;
  meta?: Record<string, unknown>;
}

/** An error response from any API family, or a request that received no response (`status` 0). */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly code: string;
  readonly details: Record<string, unknown>;
  readonly requestId: string | undefined;
  readonly retryAfterMs: number;

  constructor(status: number, fields: ErrorFields, retryAfterMs = 0) {
    super(fields.message ?? `The server answered with status ${status}.`);
    this.status = status;
    this.code = fields.code ?? "unexpected_response";
    this.details = fields.details ?? fields.meta ?? {};
    this.requestId = fields.request_id;
    this.retryAfterMs = retryAfterMs;
  }

  /**
   * True if the same request may succeed later. It may also have taken effect, so retry a write only with the same
   * idempotency key.
   */
  get transient(): boolean {
    return [0, 429, 502, 503, 504].includes(this.status) || this.code.toLowerCase() === "idempotency_in_progress";
  }

  /**
   * True if the server rejected the request without changing anything, so a new attempt may use a new idempotency key.
   */
  get definite(): boolean {
    return !this.transient && this.status < 500;
  }

  toJSON() {
    return { status: this.status, code: this.code, message: this.message, details: this.details };
  }
}

export const createUnreachableError = () =>
  new ApiError(0, { code: "unreachable", message: "Colloquy could not be reached. Check your connection." });

export function parseErrorResponse(response: Response, bodyText: string): ApiError {
  // A proxy in front of the server may respond with its own non-JSON error page.
  const body = bodyText && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(bodyText) : {};
  const retryAfterMs = Number(response.headers.get("Retry-After")) * 1000 || 0;
  return new ApiError(response.status, body.error ?? body, retryAfterMs);
}
