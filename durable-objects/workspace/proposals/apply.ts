import { RequestError } from "../../../shared/api/core/errors.ts";
import type { OperationInput, OperationOutput } from "../../../shared/api/operations.ts";
import type { ChangeOutcome } from "../../../shared/api/proposals/schemas.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import type { WorkspaceContext } from "../context.ts";
import { applyChangeSetItem, type ChangeSetItem } from "./items.ts";
import {
  isApprovalRequired,
  isProposalApplied,
  isProposalApproved,
  listIncludedItems,
  proposalStore,
  requireCurrentProposal,
} from "./store.ts";

const outcomeStatesByHttpStatus: Record<number, ChangeOutcome["state"]> = {
  403: "denied",
  404: "unavailable",
  409: "conflicted",
};

function tryApplyItem(context: WorkspaceContext, item: ChangeSetItem): ChangeOutcome {
  const operation_id = item.id;
  if (item.operation.excluded) return { operation_id, state: "excluded" };
  try {
    return { operation_id, state: "committed", receipt: context.transaction(() => applyChangeSetItem(context, item)) };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { operation_id, state: outcomeStatesByHttpStatus[error.status] ?? "failed", message: error.message };
  }
}

class RollbackError extends Error {}

/** Tries every item even after one fails, so that the result reports all errors, then rolls back if any failed. */
function applyAtomically(context: WorkspaceContext, items: ChangeSetItem[]): ChangeOutcome[] {
  let outcomes: ChangeOutcome[] = [];
  try {
    return context.transaction(() => {
      outcomes = items.map((item) => tryApplyItem(context, item));
      if (outcomes.some(({ message }) => message !== undefined)) throw new RollbackError();
      return outcomes;
    });
  } catch (error) {
    if (!(error instanceof RollbackError)) throw error;
    const message = "Not applied, because another change in the proposal could not be.";
    return outcomes.map((outcome) =>
      outcome.state === "committed" ? { operation_id: outcome.operation_id, state: "failed", message } : outcome,
    );
  }
}

export function applyProposal(
  context: WorkspaceContext,
  proposalRef: OperationInput<"change_set.apply">,
): OperationOutput<"change_set.apply"> {
  const proposal = requireCurrentProposal(context, proposalRef);
  const { id, version, data } = proposal;
  if (data.result && isProposalApplied(proposal)) return data.result;
  if (data.rejected) throw new RequestError("conflict", "The proposal was rejected.");
  // A write from the assistant surface only follows the member's Approve, which specifies this same version and digest.
  const isApprovedByRequest = context.caller.surface === "assistant";
  if (isApprovalRequired(context, proposal) && !isApprovedByRequest && !isProposalApproved(context, proposal)) {
    throw new RequestError(
      "approval_required",
      "This version of the proposal needs your approval, which lasts 24 hours.",
    );
  }
  const includedCount = listIncludedItems(proposal).length;
  if (includedCount === 0) throw new RequestError("conflict", "Every change in the proposal is excluded.");

  const outcomes =
    data.mode === "atomic"
      ? applyAtomically(context, data.items)
      : data.items.map((item) => tryApplyItem(context, item));
  const committedCount = outcomes.filter(({ state }) => state === "committed").length;
  const state = committedCount === includedCount ? "applied" : committedCount > 0 ? "partially_applied" : "failed";
  const summary = `Applied ${committedCount === includedCount ? "" : `${committedCount || "none"} of `}${formatCount(includedCount, "change")}`;
  const result = {
    id,
    version,
    state,
    outcomes,
    ...proposalStore.recordReceipt(context, proposal, "apply", summary),
  } as const;
  proposalStore.updateInPlace(context, proposal, {
    result,
    approvedAt: isApprovedByRequest ? context.now() : data.approvedAt,
  });
  return result;
}
