import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { selectionStore } from "../selections/store.ts";
import { applyProposal } from "./apply.ts";
import { type ChangeSetItem, prepareChangeSetItem } from "./items.ts";
import {
  type Proposal,
  proposalStore,
  requireCurrentProposal,
  requireUnappliedProposal,
  saveProposal,
  toProposalView,
} from "./store.ts";

/** Rejects two changes to the same target, because the second would always conflict with the first. */
function requireDistinctTargets(items: ChangeSetItem[]): void {
  const edits = items.filter(({ target, operation }) => target.kind !== "project" && !operation.excluded);
  for (const [first, second] of Map.groupBy(edits, ({ target }) => target.id).values()) {
    if (first && second)
      throw createInvalidRequestError(`Put all changes to “${first.target.label}” in one operation.`);
  }
}

function requireTargetsInSelection(context: WorkspaceContext, selectionId: string, items: ChangeSetItem[]): void {
  const selectedTaskIds = new Set(
    selectionStore.get(context, selectionId).data.targets.map((target) => target.task_id),
  );
  const unselectedItem = items.find(({ target }) => target.kind === "task" && !selectedTaskIds.has(target.id));
  if (unselectedItem) throw createInvalidRequestError(`${unselectedItem.target.locator} is not in the selection.`);
}

function buildProposalResponse(context: WorkspaceContext, proposal: Proposal, action: string, verb: string) {
  const view = toProposalView(context, proposal);
  return { ...view, ...proposalStore.recordReceipt(context, proposal, action, `${verb}: ${view.summary}`) };
}

export const proposalFeature = defineWorkspaceFeature({
  handlers: {
    "change_set.create"(context, { operations, mode, selection_id: selectionId, id, expected_version }) {
      const previous = id === undefined ? undefined : proposalStore.requireCurrent(context, id, expected_version);
      const items = operations.map((operation) => prepareChangeSetItem(context, operation));
      requireDistinctTargets(items);
      if (selectionId) requireTargetsInSelection(context, selectionId, items);
      const actor = context.caller.agent ?? { id: context.member.id, name: context.member.name };
      return buildProposalResponse(
        context,
        saveProposal(context, { mode, selectionId, actor, items }, previous),
        "create",
        "Proposed",
      );
    },

    "change_set.get": (context, { id, version }) => toProposalView(context, proposalStore.get(context, id, version)),

    "change_set.exclude"(context, { id, expected_version, excluded_ids }) {
      const previous = proposalStore.requireCurrent(context, id, expected_version);
      const excludedIds = new Set(excluded_ids);
      if (!excludedIds.isSubsetOf(new Set(previous.data.items.map((item) => item.id)))) {
        throw createInvalidRequestError("excluded_ids: Each must be the operation_id of a change in this version.");
      }
      const items = previous.data.items.map((item) => ({
        ...item,
        operation: { ...item.operation, excluded: excludedIds.has(item.id) },
      }));
      requireDistinctTargets(items);
      return buildProposalResponse(
        context,
        saveProposal(context, { ...previous.data, items }, previous),
        "exclude",
        "Revised",
      );
    },

    "change_set.review"(context, { decision, ...proposalRef }) {
      const proposal = requireCurrentProposal(context, proposalRef);
      requireUnappliedProposal(proposal);
      if (decision === "reject") {
        return buildProposalResponse(
          context,
          proposalStore.updateInPlace(context, proposal, { rejected: true, approvedAt: undefined }),
          "review",
          "Rejected",
        );
      }
      if (proposal.data.rejected)
        throw new RequestError("conflict", "This version was rejected. Edit it to review it again.");
      return buildProposalResponse(
        context,
        proposalStore.updateInPlace(context, proposal, { approvedAt: context.now() }),
        "review",
        "Approved",
      );
    },

    "change_set.apply": applyProposal,
  },
});
