import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { DiscussPart, MessagePart, ToolActivityPart } from "../../../shared/api/discuss/parts.ts";
import { dedupeByKey } from "../../../shared/utilities/arrays.ts";
import type { ConversationActor } from "../context.ts";
import { getToolRegistry, type TurnAttempt, type TurnResult } from "./attempt.ts";
import { getJournalReceipts, getVisibleCalls, listTurnExecutions } from "./journal.ts";
import type { ToolCallExecution, ToolCallRecord } from "./schema.ts";
import { buildEvidenceParts } from "./sources.ts";
import { buildWebLinksParts } from "./web-links.ts";

export function toToolActivityPart(
  conversation: ConversationActor,
  call: ToolCallRecord,
  execution: ToolCallExecution,
): ToolActivityPart {
  const tool = getToolRegistry(conversation).get(call.name);
  return {
    type: "tool_activity",
    tool_call_id: call.key,
    public_name: call.name,
    label: tool?.label ?? call.name,
    operation: tool?.effect ?? "read",
    state: execution.state,
    summary: execution.summary,
    duration_ms: execution.endedAt && execution.endedAt - execution.startedAt,
    result_count: call.outcome?.count,
  };
}

/** Returns the calls that finished in this turn, excluding those of earlier turns with the same root turn. */
export const getCallsClosedInTurn = (attempt: TurnAttempt) =>
  getVisibleCalls(attempt).filter((call) => call.resultTurnSequence === attempt.row.sequence);

/**
 * Prepends the tool timeline to `parts`. Above `discussLimits.partsPerMessage`, the oldest timeline entries are dropped
 * first, because the member acts on cards and receipts.
 */
function withTimeline(attempt: TurnAttempt, parts: MessagePart[]): MessagePart[] {
  const executions = listTurnExecutions(getVisibleCalls(attempt), attempt.row.sequence);
  const timeline = dedupeByKey(executions, ({ call }) => call.key).map(({ call, execution }) =>
    toToolActivityPart(attempt.conversation, call, execution),
  );
  const availableSlots = Math.max(0, discussLimits.partsPerMessage - parts.length);
  return [
    ...timeline.slice(Math.max(0, timeline.length - availableSlots)),
    ...parts.slice(0, discussLimits.partsPerMessage),
  ];
}

function buildReceiptParts(attempt: TurnAttempt): MessagePart[] {
  const { previousReceipts, rootTurnSequence, sequence } = attempt.row;
  const receipts = [
    ...(rootTurnSequence === sequence ? (previousReceipts ?? []) : []),
    ...getJournalReceipts(getCallsClosedInTurn(attempt)),
  ];
  return receipts.length > 0 ? [{ type: "operation_receipts", receipts }] : [];
}

/** Returns the parts that tools added to the response. */
function buildToolParts(attempt: TurnAttempt): MessagePart[] {
  const parts = getVisibleCalls(attempt)
    .filter((call) => call.runs.at(-1)?.turn === attempt.row.sequence)
    .flatMap((call) => [...(call.shownParts ?? []), ...(call.outcome?.parts ?? [])]);
  return dedupeByKey(parts, (part) => (part.id === undefined ? part : `${part.type} ${part.id}`));
}

export const buildPendingParts = (attempt: TurnAttempt) =>
  withTimeline(attempt, [...buildReceiptParts(attempt), ...buildToolParts(attempt)]);

/** Builds the Current Task card, for a successful change to exactly one Task or a direct request that reads one. */
function buildTaskCardParts(attempt: TurnAttempt): DiscussPart[] {
  const receipts = getJournalReceipts(getCallsClosedInTurn(attempt));
  const isWaiting = attempt.journal.some((call) => call.waiting);
  const outcomes = getCallsClosedInTurn(attempt).flatMap((call) => call.outcome ?? []);
  const tasks = dedupeByKey(
    outcomes.flatMap((outcome) => (outcome.receipts || receipts.length === 0 ? (outcome.tasks ?? []) : [])),
    (task) => task.task_id,
  );
  const [card] = tasks;
  if (!card || tasks.length > 1 || isWaiting) return [];
  return card.reason === "read" && attempt.isModelTurn ? [] : [{ type: "task_result", ...card }];
}

/** Returns true if the turn did not complete or one of its writes failed. */
function hasFailure(attempt: TurnAttempt, result: TurnResult): boolean {
  const isWrite = (call: ToolCallRecord) => getToolRegistry(attempt.conversation).get(call.name)?.effect === "write";
  return (
    result.state !== "completed" || getCallsClosedInTurn(attempt).some((call) => isWrite(call) && call.result?.failed)
  );
}

function buildFailureParts(result: TurnResult): DiscussPart[] {
  if (result.state !== "failed") return [];
  const { code, message, retryable } = result;
  return [{ type: "response_failure", schema: "assign.discuss.response_failure.v1", code, message, retryable }];
}

/** Lists the completed operations of a response that was truncated or only partly succeeded. */
function buildOutcomeParts(attempt: TurnAttempt, result: TurnResult): DiscussPart[] {
  const completedOperationIds = getJournalReceipts(getCallsClosedInTurn(attempt)).map(
    (receipt) => receipt.operation_id,
  );
  const isTruncated = result.state === "completed" && result.isTruncated;
  if (!isTruncated && !(hasFailure(attempt, result) && completedOperationIds.length > 0)) return [];
  return [
    {
      type: "response_outcome",
      schema: "assign.discuss.response_outcome.v1",
      execution_state: isTruncated ? "cut_short" : "partial",
      completed_action_ids: completedOperationIds,
    },
  ];
}

const buildAnswerParts = (attempt: TurnAttempt, result: TurnResult, text: string): MessagePart[] =>
  result.state === "completed"
    ? [...buildEvidenceParts(attempt, text), ...buildWebLinksParts(attempt, text), ...(result.parts ?? [])]
    : [];

/** Orders the parts by importance, because a message holds at most `discussLimits.partsPerMessage`. */
export function buildFinalParts(
  attempt: TurnAttempt,
  result: TurnResult,
  text: string,
  interactionParts: MessagePart[],
): MessagePart[] {
  // The first entry gets priority: the receipts or, if there are none, the first part from a tool.
  const workParts = [...buildReceiptParts(attempt), ...buildToolParts(attempt)];
  return withTimeline(attempt, [
    ...interactionParts,
    ...workParts.slice(0, 1),
    ...buildFailureParts(result),
    ...buildOutcomeParts(attempt, result),
    ...(hasFailure(attempt, result) ? [] : buildTaskCardParts(attempt)),
    ...buildAnswerParts(attempt, result, text),
    ...workParts.slice(1),
  ]);
}
