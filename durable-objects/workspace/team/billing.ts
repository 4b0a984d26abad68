import { desc, gte, sql } from "drizzle-orm";
import {
  type BillingView,
  calculateCredits,
  toTokenUsageView,
  type UsageEntry,
} from "../../../shared/api/billing/schemas.ts";
import { hasRole } from "../../../shared/api/core/caller.ts";
import { createForbiddenError, RequestError } from "../../../shared/api/core/errors.ts";
import type { DiscussAvailability } from "../../../shared/api/discuss/schemas.ts";
import { DAY, formatTimestamp, formatUtcDate } from "../../../shared/utilities/time.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../actor/actor.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { listMembersWithRole } from "../access/members.ts";
import type { WorkspaceActor, WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { usage } from "./schema.ts";

type BillingState = Omit<BillingView, "can_edit">;

const storedBillingState = defineStoredValue<BillingState>("billing");

const getBillingState = (workspace: Actor): BillingState =>
  storedBillingState.get(workspace) ?? { plan: "team", credits: null, restricted: false, self_service: false };

const hasExhaustedCredits = ({ credits }: BillingState) => credits !== null && credits <= 0;

function saveBillingState(workspace: WorkspaceActor, before: BillingState, after: BillingState): void {
  storedBillingState.set(workspace, after);
  if (hasExhaustedCredits(before) || !hasExhaustedCredits(after)) return;
  const managers = listMembersWithRole(workspace, "admin", "owner").filter((member) => member.kind === "person");
  workspace.emitEvent("credits.exhausted", { billingManagerIds: managers.map((member) => member.id) });
}

function getAvailabilityReason(state: BillingState): DiscussAvailability["reason"] {
  if (state.plan === "free") return "plan_required";
  if (state.restricted) return "billing_restricted";
  return hasExhaustedCredits(state) ? "credits_exhausted" : "entitled";
}

/**
 * The Conversation maps `plan_required` to `entitlement_ended` for a member with history, which the Workspace cannot
 * see.
 */
export const getDiscussAccess = (context: WorkspaceContext) => ({
  reason: getAvailabilityReason(getBillingState(context)),
  can_manage_billing: hasRole(context.member.role, "admin"),
});

/**
 * Throws a 402 error if the plan excludes Discuss, billing is restricted or credits are exhausted. Call it before
 * starting billable work.
 */
export function requireCredits(workspace: Actor): void {
  const state = getBillingState(workspace);
  if (state.plan === "free" || state.restricted) {
    const cause = state.plan === "free" ? "plan does not include Discuss" : "billing is restricted";
    throw new RequestError("discuss_entitlement_required", `This Workspace's ${cause}.`);
  }
  if (hasExhaustedCredits(state)) {
    throw new RequestError(
      "discuss_credits_exhausted",
      "This Workspace is out of credits. A billing manager can add more.",
    );
  }
}

const getUpsertUsageStatement = definePreparedStatements((db) =>
  db
    .insert(usage)
    .values(createPlaceholders(usage))
    .onConflictDoUpdate({
      target: [usage.date, usage.source, usage.providerId, usage.model],
      set: {
        calls: sql`calls + excluded.calls`,
        inputTokens: sql`input_tokens + excluded.input_tokens`,
        cachedInputTokens: sql`cached_input_tokens + excluded.cached_input_tokens`,
        cacheWriteTokens: sql`cache_write_tokens + excluded.cache_write_tokens`,
        outputTokens: sql`output_tokens + excluded.output_tokens`,
        credits: sql`credits + excluded.credits`,
        failures: sql`failures + excluded.failures`,
        lastFailure: sql`coalesce(excluded.last_failure, last_failure)`,
        lastFailureAt: sql`coalesce(excluded.last_failure_at, last_failure_at)`,
      },
    })
    .prepare(),
);

/** Writes one row per entry, plus the balance if credits are capped. Not idempotent: the caller must deduplicate. */
export function recordUsage(workspace: WorkspaceActor, entries: UsageEntry[]): void {
  const now = workspace.now();
  let totalCredits = 0;
  for (const { failure, providerId, ...entry } of entries) {
    const credits = calculateCredits(entry);
    totalCredits += credits;
    getUpsertUsageStatement(workspace).run({
      ...entry,
      cachedInputTokens: entry.cachedInputTokens ?? 0,
      cacheWriteTokens: entry.cacheWriteTokens ?? 0,
      credits,
      date: formatUtcDate(now),
      providerId: providerId ?? "",
      failures: failure ? 1 : 0,
      lastFailure: failure ?? null,
      lastFailureAt: failure ? now : null,
    });
  }
  if (totalCredits === 0) return;
  const before = getBillingState(workspace);
  if (before.credits === null) return;
  const after = { ...before, credits: before.credits - totalCredits };
  saveBillingState(workspace, before, after);
  if (hasExhaustedCredits(after) !== hasExhaustedCredits(before)) workspace.emitEvent("billing.changed", null);
}

function toBillingView(context: WorkspaceContext): BillingView {
  const state = getBillingState(context);
  return { ...state, can_edit: context.caller.operator === true || state.self_service };
}

export const billingFeature = defineWorkspaceFeature({
  handlers: {
    "billing.get": toBillingView,

    "billing.update"(context, changes) {
      const before = getBillingState(context);
      const after = { ...before, ...changes };
      if (!context.caller.operator) {
        if (!before.self_service)
          throw createForbiddenError("Only this server's operator may set the plan and balance.");
        if (after.restricted !== before.restricted || !after.self_service) {
          throw createForbiddenError("Only this server's operator may change restricted or self_service.");
        }
      }
      saveBillingState(context, before, after);
      context.emitEvent("billing.changed", null);
      return toBillingView(context);
    },

    "usage.list": ({ db, now }, { days }) => ({
      items: db
        .select()
        .from(usage)
        .where(gte(usage.date, formatUtcDate(now() - (days - 1) * DAY)))
        .orderBy(desc(usage.date))
        .all()
        .map((row) => ({
          date: row.date,
          source: row.source,
          provider_id: row.providerId || null,
          model: row.model,
          calls: row.calls,
          ...toTokenUsageView(row),
          credits: row.credits,
          failures: row.failures,
          last_failure: row.lastFailure ? { code: row.lastFailure, at: formatTimestamp(row.lastFailureAt ?? 0) } : null,
        })),
    }),
  },
  calls: {
    charge: (workspace, { id, entries }) =>
      runIdempotently(workspace, `charge ${id}`, null, () => {
        recordUsage(workspace, entries);
        return null;
      }),
  },
});
