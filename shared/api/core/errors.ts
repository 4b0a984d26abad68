/** Every error code with which Colloquy rejects a request, mapped to its HTTP status. */
const statusByErrorCode = {
  invalid_request: 400,
  idempotency_key_required: 400,
  idempotency_key_not_allowed: 400,
  realtime_baseline_invalid: 400,
  invalid_discussion_config: 400,
  ai_provider_not_found: 400,
  actor_not_found: 400,
  ambiguous_input: 400,
  unsupported_file: 400,
  checksum_mismatch: 400,
  authentication_required: 401,
  discuss_entitlement_required: 402,
  discuss_credits_exhausted: 402,
  forbidden: 403,
  insufficient_scope: 403,
  invalid_csrf_token: 403,
  origin_not_allowed: 403,
  needs_approval: 403,
  not_found: 404,
  capability_not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  revision_conflict: 409,
  ambiguous_name: 409,
  idempotency_key_conflict: 409,
  idempotency_conflict: 409,
  idempotency_in_progress: 409,
  idempotency_uncertain: 409,
  operation_cancelled: 409,
  interaction_closed: 409,
  approval_required: 409,
  limit_reached: 409,
  storage_quota_exceeded: 409,
  agent_unavailable: 409,
  schema_mismatch: 409,
  message_changed: 409,
  message_mutation_expired: 409,
  reaction_person_limit: 409,
  reaction_message_limit: 409,
  resync_required: 409,
  secret_has_dependents: 409,
  ai_provider_has_dependents: 409,
  agent_has_dependents: 409,
  project_has_dependents: 409,
  actor_has_messages: 409,
  payload_too_large: 413,
  upgrade_required: 426,
  rate_limited: 429,
  request_cancelled: 499,
  internal_error: 500,
  ai_provider_error: 502,
  invalid_app_response: 502,
  response_too_large: 502,
  unavailable: 503,
  search_unavailable: 503,
  provider_unavailable: 503,
  app_unavailable: 503,
  voice_unavailable: 503,
  deadline_exceeded: 504,
} as const;

export type ErrorCode = keyof typeof statusByErrorCode;

export interface InputIssue {
  path: string;
  message: string;
  kind: "unknown" | "missing" | "invalid";
}

export interface RequestErrorDetails {
  issues?: InputIssue[];
  /** Whole seconds; also sent as `Retry-After`. */
  retryAfter?: number;
  [detail: string]: unknown;
}

export interface RequestErrorData {
  code: ErrorCode;
  message: string;
  details?: RequestErrorDetails;
}

/** The only error type whose message is returned to the caller. Any other error is reported as `internal_error`. */
export class RequestError extends Error {
  readonly code: ErrorCode;
  readonly details: RequestErrorDetails | undefined;

  constructor(code: ErrorCode, message: string, details?: RequestErrorDetails) {
    super(message);
    this.code = code;
    this.details = details;
  }

  /** Recreates an error from the result of `toJSON`. */
  static from({ code, message, details }: RequestErrorData): RequestError {
    return new RequestError(code, message, details);
  }

  get status(): number {
    return statusByErrorCode[this.code];
  }

  toJSON(): RequestErrorData {
    return { code: this.code, message: this.message, details: this.details };
  }
}

/**
 * A resource that is missing, is not visible to the caller or belongs to another Workspace always gets this same error.
 */
export const createNotFoundError = (resourceLabel: string) =>
  new RequestError("not_found", `${resourceLabel} was not found.`);

export const createInvalidRequestError = (message: string) => new RequestError("invalid_request", message);

export const createForbiddenError = (message: string) => new RequestError("forbidden", message);

export const createRateLimitError = (message: string, retryAfterMs: number) =>
  new RequestError("rate_limited", message, { retryAfter: Math.max(1, Math.ceil(retryAfterMs / 1000)) });

export function requireFound<T>(value: T | null | undefined, resourceLabel: string): T {
  if (value === null || value === undefined) throw createNotFoundError(resourceLabel);
  return value;
}

export function requireRevision(
  resourceLabel: string,
  currentRevision: number,
  expectedRevision: number | undefined,
): void {
  if (expectedRevision === undefined || expectedRevision === currentRevision) return;
  throw new RequestError(
    "revision_conflict",
    `${resourceLabel} has changed since revision ${expectedRevision}. Reload it and try again.`,
    {
      current_revision: currentRevision,
    },
  );
}
