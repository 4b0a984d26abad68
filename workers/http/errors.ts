import type { Operation } from "../../shared/api/core/define-operation.ts";
import { type ErrorCode, type InputIssue, RequestError } from "../../shared/api/core/errors.ts";
import { logError } from "../../shared/server/platform/log.ts";
import { truncateWithEllipsis } from "../../shared/utilities/text.ts";

const errorCodeOverrides: Record<NonNullable<Operation["family"]>, Partial<Record<ErrorCode, string>>> = {
  panels: { invalid_request: "VALIDATION_FAILED", not_found: "RESOURCE_NOT_FOUND", insufficient_scope: "FORBIDDEN" },
  capability: { invalid_request: "VALIDATION_FAILED", insufficient_scope: "FORBIDDEN" },
};

/**
 * An unexpected error is logged under `requestId` and replaced with a generic one that reveals nothing to the caller.
 */
export function toRequestError(error: unknown, requestId: string): RequestError {
  if (error instanceof RequestError) return error;
  logError("request.failed", error, { request_id: requestId });
  const { retryable: isRetryable, overloaded: isOverloaded } = Object(error);
  return isRetryable || isOverloaded
    ? new RequestError("unavailable", "Colloquy is busy or restarting. Try again.", { retryAfter: 1 })
    : new RequestError("internal_error", "Something went wrong on our side.");
}

function getCamelCaseIssuePaths(issues: InputIssue[], kind: InputIssue["kind"]): string[] | undefined {
  const paths = issues.filter((issue) => issue.kind === kind).map((issue) => issue.path);
  const toCamelCase = (path: string) => path.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return paths.length > 0 ? paths.map(toCamelCase) : undefined;
}

/** Formats `error` in the shape that clients of the API `family` expect. */
export function buildErrorBody(error: RequestError, family: Operation["family"], requestId: string): object {
  const message = truncateWithEllipsis(error.message, 500);
  const code = family ? (errorCodeOverrides[family][error.code] ?? error.code.toUpperCase()) : error.code;
  const { issues = [], quota, ...otherDetails } = error.details ?? {};
  if (family === "capability") {
    const issueList = issues.length > 0 ? issues.map(({ path, message }) => ({ path, message })) : undefined;
    return { code, message, details: error.details && { ...otherDetails, issues: issueList } };
  }
  if (family === "panels") {
    const fields = {
      unknownFields: getCamelCaseIssuePaths(issues, "unknown"),
      missingFields: getCamelCaseIssuePaths(issues, "missing"),
    };
    return { error: { code, message, request_id: requestId, meta: error.details && { ...otherDetails, ...fields } } };
  }
  const stringifyValue = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  const details = Object.fromEntries([
    ...Object.entries(otherDetails).map(([name, value]) => [name, stringifyValue(value)]),
    ...issues.map((issue) => [issue.path, issue.message]),
  ]);
  return { error: { code, message, request_id: requestId, details: error.details && details }, quota };
}
