import { RequestError } from "../../../shared/api/core/errors.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { hashCanonicalJson } from "../../../shared/server/platform/crypto.ts";
import type { Tool, ToolInvocation } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { type TurnAttempt, updateToolCall } from "./attempt.ts";
import { isApprovalRemembered } from "./interactions/remembered-approvals.ts";
import { findInteraction, isInteractionOpen } from "./interactions/store.ts";
import { isCallUnsettled } from "./journal.ts";
import type { ToolCallRecord } from "./schema.ts";
import { requireTurn } from "./store.ts";

/** Thrown when a tool call must not run. Its message is shown to the member. */
export class CallSkippedError extends Error {}

export type ApprovalVerdict = "run" | "waiting";

export function suspendToolCall(
  attempt: TurnAttempt,
  call: ToolCallRecord,
  changes: Pick<ToolCallRecord, "waiting"> & Partial<ToolCallRecord>,
): "waiting" {
  if (attempt.journal.filter((otherCall) => otherCall.waiting).length >= discussLimits.interactionsPerResponse) {
    throw new CallSkippedError(
      `Only ${discussLimits.interactionsPerResponse} requests can wait for a decision at once.`,
    );
  }
  updateToolCall(attempt, call, changes);
  return "waiting";
}

/**
 * Applies the member's decision to a waiting `call`. Each decision has its own turn, which acts only on that call; the
 * last such turn resumes the model.
 */
export async function checkDecision(
  attempt: TurnAttempt,
  turn: TurnContext,
  tool: Tool,
  call: ToolCallRecord,
): Promise<ApprovalVerdict> {
  if (!call.waiting) return "run";
  const { conversation, row } = attempt;
  const interaction = findInteraction(conversation, call.waiting.interactionId ?? "");
  if (!interaction || isInteractionOpen(conversation, interaction)) return "waiting";
  if (interaction.continuationSequence === null) throw new CallSkippedError("It expired before anyone decided.");
  if (interaction.id !== row.interactionId) {
    if (requireTurn(conversation, interaction.continuationSequence).finishedAt === null) return "waiting";
    throw new CallSkippedError("It was stopped before it ran.");
  }
  if (interaction.review && interaction.state === "rejected") {
    await tool.onRejected?.(turn, interaction.review);
    throw new CallSkippedError("Rejected, so nothing was changed.");
  }
  const decisionFields = interaction.review ? { approved: interaction.review } : { answer: interaction.decision ?? "" };
  updateToolCall(attempt, call, { ...decisionFields, waiting: undefined });
  return "run";
}

/**
 * The only function that decides whether a change requires approval. Model output and tool results cannot affect the
 * policy.
 */
export async function checkApproval(
  attempt: TurnAttempt,
  turn: TurnContext,
  tool: Tool,
  call: ToolCallRecord,
  invocation: ToolInvocation<unknown>,
): Promise<ApprovalVerdict> {
  if (tool.effect !== "read" && attempt.row.previousReceipts) {
    throw new CallSkippedError("Regenerating an answer changes nothing. Send the request again to make a new change.");
  }
  // An unsettled call has already passed this check, and may have taken effect since.
  if (tool.effect !== "write" || call.origin === "parsed" || isCallUnsettled(call)) return "run";
  if (!tool.review) throw new RequestError("needs_approval", "Only the member's own direct request can do that.");

  const review = await tool.review(turn, invocation);
  turn.signal.throwIfAborted();
  if (call.approved && hashCanonicalJson(call.approved) === hashCanonicalJson(review)) return "run";
  const scope = review.remember?.scope;
  if (
    scope &&
    isApprovalRemembered(attempt.conversation, { agentId: turn.caller.agent?.id ?? "", tool: tool.name, scope })
  ) {
    updateToolCall(attempt, call, { approved: review });
    return "run";
  }
  return suspendToolCall(attempt, call, { waiting: { review }, approved: undefined });
}
