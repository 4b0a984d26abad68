import { and, gte, lt, sql } from "drizzle-orm";
import { RequestError } from "../../shared/api/core/errors.ts";
import { requestLimits } from "../../shared/api/core/limits.ts";
import { hashCanonicalJson } from "../../shared/server/platform/crypto.ts";
import { createRowFinder, createRowPruner } from "../sql/tables.ts";
import { type Actor, definePreparedStatements } from "./actor.ts";
import { idempotencyRecords } from "./schema.ts";

const findIdempotencyRecord = createRowFinder(idempotencyRecords, idempotencyRecords.key);
const deleteExpiredRecords = createRowPruner(idempotencyRecords, idempotencyRecords.createdAt);
const getInsertStatement = definePreparedStatements((db) =>
  db
    .insert(idempotencyRecords)
    .values({
      key: sql.placeholder("key"),
      fingerprint: sql.placeholder("fingerprint"),
      result: sql.placeholder("result"),
      createdAt: sql.placeholder("now"),
    })
    .prepare(),
);

function saveIdempotencyRecord(actor: Actor, key: string, requestHash: string | null, result: unknown): void {
  const now = actor.now();
  getInsertStatement(actor).run({ key, fingerprint: requestHash, result, now });
  deleteExpiredRecords(actor, now - requestLimits.idempotencyMs);
}

export const createVoidedKeyError = () =>
  new RequestError("operation_cancelled", "That change was stopped before it ran.");

export const createKeyConflictError = () =>
  new RequestError("idempotency_key_conflict", "That Idempotency-Key was used for a different request. Use a new key.");

/**
 * Runs `applyChange` once per `key` and stores its JSON result in the same transaction. A repeated call returns the
 * stored result. Throws if `key` was voided or was used with a different `request`.
 */
export function runIdempotently<Result>(
  actor: Actor,
  key: string,
  request: unknown,
  applyChange: () => Result,
): Result {
  return actor.transaction(() => {
    const requestHash = hashCanonicalJson(request);
    const existingRecord = findIdempotencyRecord(actor, key);
    if (existingRecord?.fingerprint === null) throw createVoidedKeyError();
    if (existingRecord && existingRecord.fingerprint !== requestHash) throw createKeyConflictError();
    if (existingRecord) return existingRecord.result as Result;
    const result = applyChange();
    saveIdempotencyRecord(actor, key, requestHash, result ?? null);
    return result;
  });
}

/**
 * Returns the result stored for `key` if its change committed. Otherwise voids `key` and returns null, so that a call
 * still in flight has no effect.
 */
export function getResultOrVoidKey(actor: Actor, key: string): { value: unknown } | null {
  const existingRecord = findIdempotencyRecord(actor, key);
  if (!existingRecord) saveIdempotencyRecord(actor, key, null, null);
  return existingRecord?.fingerprint ? { value: existingRecord.result } : null;
}

export function deleteIdempotencyKeys(actor: Actor, prefix: string): void {
  actor.db
    .delete(idempotencyRecords)
    .where(and(gte(idempotencyRecords.key, prefix), lt(idempotencyRecords.key, `${prefix}\x7f`)))
    .run();
}
