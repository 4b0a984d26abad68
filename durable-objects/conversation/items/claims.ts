import { and, eq, lte, sql } from "drizzle-orm";
import type { CapabilityResult } from "../../../shared/api/capabilities/schemas.ts";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { itemLimits } from "../../../shared/api/items/limits.ts";
import type { IdempotencyClaim, ItemWriteOutcome } from "../../../shared/api/items/rpc.ts";
import { getRateLimitWaitMs } from "../../../shared/server/items/rate-limit.ts";
import { createItemKeyConflictError } from "../../../shared/server/items/rules.ts";
import { HOUR } from "../../../shared/utilities/time.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../actor/actor.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { requireNotErased } from "../erasure.ts";
import { defineConversationFeature } from "../feature.ts";
import { itemClaims } from "./schema.ts";

const getStatements = definePreparedStatements((db) => {
  const { key, fingerprint, attemptId, createdAt, state, result } = createPlaceholders(itemClaims);
  const attemptCondition = and(eq(itemClaims.key, key), eq(itemClaims.attemptId, attemptId));
  return {
    find: db.select().from(itemClaims).where(eq(itemClaims.key, key)).prepare(),
    insert: db.insert(itemClaims).values({ key, fingerprint, attemptId, createdAt, state: "running" }).prepare(),
    finish: db.update(itemClaims).set({ state, result }).where(attemptCondition).prepare(),
    release: db.delete(itemClaims).where(attemptCondition).prepare(),
    oldest: db.select({ createdAt: itemClaims.createdAt }).from(itemClaims).limit(sql.placeholder("limit")).prepare(),
  };
});

/**
 * Deletes expired claims. A stored result contains message text, which must be deleted soon after its claim expires.
 */
const claimCleanupTimer = defineTimerJob("item_claims.sweep", (conversation) => {
  conversation.db
    .delete(itemClaims)
    .where(lte(itemClaims.createdAt, conversation.now() - itemLimits.claimMs))
    .run();
  scheduleClaimCleanup(conversation);
});

function scheduleClaimCleanup(conversation: Actor): void {
  const oldestClaim = getStatements(conversation).oldest.get({ limit: 1 });
  if (oldestClaim)
    claimCleanupTimer.schedule(conversation, "", oldestClaim.createdAt + itemLimits.claimMs + HOUR, null);
}

/** Acquires `claim` for `attemptId`. Returns the stored result if the Action has already succeeded. */
function acquireClaim(conversation: Actor, attemptId: string, claim: IdempotencyClaim): CapabilityResult | undefined {
  const existingClaim = getStatements(conversation).find.get({ key: claim.key });
  const ageMs = conversation.now() - (existingClaim?.createdAt ?? 0);
  if (!existingClaim || ageMs >= itemLimits.claimMs) {
    if (existingClaim) getStatements(conversation).release.run(existingClaim);
    getStatements(conversation).insert.run({ ...claim, attemptId, createdAt: conversation.now() });
    if (claimCleanupTimer.getDueAt(conversation, "") === undefined) scheduleClaimCleanup(conversation);
    return undefined;
  }
  if (existingClaim.fingerprint !== claim.fingerprint) throw createItemKeyConflictError();
  if (existingClaim.result || existingClaim.attemptId === attemptId) return existingClaim.result ?? undefined;
  if (existingClaim.state === "running" && ageMs < itemLimits.actionMs) {
    throw new RequestError("idempotency_in_progress", "That Action is still running. Try again with the same key.", {
      retryAfter: 1,
    });
  }
  throw new RequestError(
    "idempotency_uncertain",
    "That Action may or may not have happened. List the discussion to see.",
  );
}

function completeClaim(
  conversation: Actor,
  attemptId: string,
  { key }: IdempotencyClaim,
  outcome: ItemWriteOutcome,
): void {
  const { release, finish } = getStatements(conversation);
  if (outcome.state === "refused") release.run({ key, attemptId });
  else if (outcome.state === "done") finish.run({ key, attemptId, state: "done", result: outcome.result });
  else finish.run({ key, attemptId, state: "frozen", result: null });
}

/** The writes in the current rate-limit window, including those in progress. */
const recentWrites = defineStoredValue<{ attemptId: string; at: number }[]>("item writes");

function listOtherRecentWrites(conversation: Actor, attemptId: string) {
  const since = conversation.now() - itemLimits.overallRate.ms;
  return (recentWrites.get(conversation) ?? []).filter((write) => write.at > since && write.attemptId !== attemptId);
}

export const itemClaimsFeature = defineConversationFeature({
  jobs: [claimCleanupTimer],
  calls: {
    beginItemWrite(conversation, { attemptId, claim }) {
      requireNotErased(conversation);
      const replay = claim && acquireClaim(conversation, attemptId, claim);
      if (replay) return { replay };
      const writes = listOtherRecentWrites(conversation, attemptId);
      const writeTimes = writes.map((write) => write.at);
      const waitMs = getRateLimitWaitMs(itemLimits.overallRate, writeTimes, conversation.now());
      if (waitMs === 0) recentWrites.set(conversation, [...writes, { attemptId, at: conversation.now() }]);
      return { waitMs };
    },

    endItemWrite(conversation, { attemptId, claim, outcome }) {
      requireNotErased(conversation);
      if (claim) completeClaim(conversation, attemptId, claim, outcome);
      const wroteNothing = outcome.state === "refused" || (outcome.state === "done" && outcome.replayed);
      if (wroteNothing) recentWrites.set(conversation, listOtherRecentWrites(conversation, attemptId));
      return null;
    },
  },
});
