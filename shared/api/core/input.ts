import type { z } from "zod";
import { truncateWithEllipsis } from "../../utilities/text.ts";
import { createInvalidRequestError, type InputIssue, RequestError } from "./errors.ts";
import { requestLimits } from "./limits.ts";

const MAX_INPUT_ISSUES = 20;

/**
 * Rejects text with NUL, at which SQLite truncates, or with an unpaired surrogate, which UTF-8 cannot encode. Also
 * rejects nesting deeper than `inputDepth`.
 */
function requireStorableValue(value: unknown, depth: number): void {
  if (typeof value === "string") {
    if (value.includes("\0")) throw createInvalidRequestError("Text must not contain U+0000.");
    if (!value.isWellFormed()) throw createInvalidRequestError("Text must not contain an unpaired surrogate.");
  } else if (value !== null && typeof value === "object") {
    if (depth >= requestLimits.inputDepth)
      throw createInvalidRequestError(`Input may nest ${requestLimits.inputDepth} levels at most.`);
    for (const [key, child] of Object.entries(value)) {
      requireStorableValue(key, depth);
      requireStorableValue(child, depth + 1);
    }
  }
}

function toInputIssues(issue: z.core.$ZodIssue): InputIssue[] {
  const formatPath = (...keys: PropertyKey[]) =>
    truncateWithEllipsis([...issue.path, ...keys].map(String).join("."), 200);
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ path: formatPath(key), message: "Unknown field", kind: "unknown" }));
  }
  const isMissing = issue.input === undefined && issue.code !== "custom";
  if (isMissing || ((issue.input === null || issue.input === "") && issue.path.length === 1)) {
    return [{ path: formatPath(), message: isMissing ? "Required" : issue.message, kind: "missing" }];
  }
  return [{ path: formatPath(), message: issue.message, kind: "invalid" }];
}

/**
 * Validates `value` against `schema`. Input from every surface passes through here. The error names each invalid field
 * but never includes its value.
 */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  requireStorableValue(value, 0);
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, MAX_INPUT_ISSUES).flatMap(toInputIssues).slice(0, MAX_INPUT_ISSUES);
  const message = issues.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("; ");
  throw new RequestError("invalid_request", truncateWithEllipsis(message, 500), { issues });
}

export function parseIdempotencyKey(key: string | null | undefined, isRequired: boolean): string | undefined {
  if (!key) {
    if (isRequired) throw new RequestError("idempotency_key_required", "This request needs an Idempotency-Key.");
    return undefined;
  }
  if (key.length > requestLimits.idempotencyKeyChars || !/^[\x20-\x7e]+$/.test(key)) {
    throw createInvalidRequestError(
      `An idempotency key is 1 to ${requestLimits.idempotencyKeyChars} printable ASCII characters.`,
    );
  }
  return key;
}
