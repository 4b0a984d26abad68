import { RequestError } from "../../../shared/api/core/errors.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { MessagePart } from "../../../shared/api/discuss/parts.ts";
import { truncatePromptText } from "../../../shared/server/models/tokens.ts";
import type { AgentStep, JournalledToolCall, ToolCallResult } from "../../../shared/server/models/tool-loop.ts";
import { parseToolCallInput } from "../../../shared/server/models/tool-loop.ts";
import { logError } from "../../../shared/server/platform/log.ts";
import { withAbortSignal } from "../../../shared/utilities/abort.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { reviseMessage } from "../messages/store.ts";
import type { Tool, ToolInvocation, ToolOutcome } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { CallSkippedError, checkApproval, checkDecision, suspendToolCall } from "./approval-policy.ts";
import { createTurnContext, getToolRegistry, type TurnAttempt, updateToolCall } from "./attempt.ts";
import { isCallUnsettled, storeToolCall } from "./journal.ts";
import { buildPendingParts } from "./parts.ts";
import type { ToolCallExecution, ToolCallRecord } from "./schema.ts";
import { getResponseMessage, updateTurn } from "./store.ts";
import { unwrapToolCall } from "./tool-catalog.ts";

const MAX_SUMMARY_CHARS = 500;

function toJournalledCall(call: JournalledToolCall): JournalledToolCall & Pick<ToolCallRecord, "wrapper"> {
  if (call.arguments.length > discussLimits.toolArgumentChars) return { ...call, arguments: "{}" };
  const innerCall = unwrapToolCall(call);
  return innerCall ? { ...call, ...innerCall, wrapper: { name: call.name, arguments: call.arguments } } : call;
}

/** Writes all calls of a step to the journal in one transaction, before any of them runs. */
export function appendJournalStep(
  attempt: TurnAttempt,
  { calls, ...stepFields }: AgentStep,
  origin: ToolCallRecord["origin"],
): void {
  const { conversation, journal, row } = attempt;
  const stepStart = {
    ...stepFields,
    text: truncateWithEllipsis(stepFields.text, discussLimits.answerChars),
    turn: row.sequence,
  };
  const newCalls = calls.slice(0, discussLimits.toolCallsPerTurn + 1).map(
    (call, index): ToolCallRecord => ({
      ...toJournalledCall(call),
      position: journal.length + index,
      stepStart: index === 0 ? stepStart : undefined,
      origin,
      runs: [],
    }),
  );
  conversation.transaction(() => {
    for (const call of newCalls) storeToolCall(conversation, row.rootTurnSequence, call);
    if (attempt.usage) updateTurn(conversation, row.sequence, { usage: attempt.usage });
  });
  journal.push(...newCalls);
}

function publishProgress(attempt: TurnAttempt): void {
  const { conversation, row } = attempt;
  conversation.transaction(() =>
    reviseMessage(conversation, getResponseMessage(conversation, row.sequence), { parts: buildPendingParts(attempt) }),
  );
}

function finishExecutions(
  { conversation }: TurnAttempt,
  call: ToolCallRecord,
  state: ToolCallExecution["state"],
  summary: string,
): ToolCallExecution[] {
  const finalFields = { endedAt: conversation.now(), state, summary: truncateWithEllipsis(summary, MAX_SUMMARY_CHARS) };
  return call.runs.map((execution) => (execution.state === "running" ? { ...execution, ...finalFields } : execution));
}

function closeCall(
  attempt: TurnAttempt,
  call: ToolCallRecord,
  { result, question: _, ...outcome }: ToolOutcome,
  state?: ToolCallExecution["state"],
): ToolCallResult {
  const text = truncatePromptText(
    typeof result === "string" ? result : JSON.stringify(result ?? null),
    discussLimits.toolResultChars,
  );
  const callResult = { text, failed: outcome.failed };
  const answer = outcome.answer && truncateWithEllipsis(outcome.answer, discussLimits.answerChars);
  updateToolCall(attempt, call, {
    result: callResult,
    outcome: { ...outcome, answer },
    waiting: undefined,
    resultTurnSequence: attempt.row.sequence,
    runs: finishExecutions(attempt, call, state ?? (outcome.failed ? "failed" : "completed"), outcome.summary),
  });
  return callResult;
}

/** Sets `did_not_run`, so that the model cannot mistake a skipped call for an empty result. */
const createSkippedOutcome = (reason: string): ToolOutcome => ({
  result: { did_not_run: true, reason },
  summary: reason,
  failed: true,
});

const toErrorOutcome = ({ code, message, details }: RequestError): ToolOutcome => ({
  result: { error: { code, message, candidates: details?.candidates } },
  summary: message,
  failed: true,
});

const toInvocation = (tool: Tool, call: ToolCallRecord): ToolInvocation<unknown> => ({
  key: call.key,
  input: parseToolCallInput(tool.input, call),
  approved: call.approved,
  answer: call.answer,
});

function createCallContext(attempt: TurnAttempt, call: ToolCallRecord): TurnContext {
  return Object.assign(createTurnContext(attempt), {
    showPart(part: MessagePart) {
      if (attempt.controller.signal.aborted || call.result) return;
      const otherParts = (call.shownParts ?? []).filter(({ type, id }) => type !== part.type || id !== part.id);
      updateToolCall(attempt, call, { shownParts: [...otherParts, part] });
      publishProgress(attempt);
    },
  });
}

async function authorizeAndRunTool(
  attempt: TurnAttempt,
  tool: Tool | undefined,
  call: ToolCallRecord,
): Promise<ToolOutcome | "waiting"> {
  if (!tool || (call.origin === "model" && !tool.description)) throw new CallSkippedError("There is no such tool.");
  if (call.position >= discussLimits.toolCallsPerTurn) {
    throw new CallSkippedError(`One request may use ${discussLimits.toolCallsPerTurn} tool calls.`);
  }
  const turn = createCallContext(attempt, call);
  if ((await checkDecision(attempt, turn, tool, call)) === "waiting") return "waiting";
  if ((await checkApproval(attempt, turn, tool, call, toInvocation(tool, call))) === "waiting") return "waiting";
  turn.signal.throwIfAborted();

  if (!isCallUnsettled(call)) {
    const execution: ToolCallExecution = {
      turn: attempt.row.sequence,
      startedAt: attempt.conversation.now(),
      state: "running",
      summary: tool.label,
    };
    updateToolCall(attempt, call, { runs: [...call.runs, execution] });
    if (attempt.isModelTurn) publishProgress(attempt);
  }
  const outcome = await tool.run(turn, toInvocation(tool, call));
  turn.signal.throwIfAborted();
  if (!outcome.question) return outcome;
  const executions = finishExecutions(attempt, call, "completed", outcome.summary);
  return suspendToolCall(attempt, call, {
    waiting: { question: outcome.question },
    answer: undefined,
    runs: executions,
  });
}

export async function executeToolCall(attempt: TurnAttempt, call: ToolCallRecord): Promise<ToolCallResult | "waiting"> {
  const { signal } = attempt.controller;
  const tool = getToolRegistry(attempt.conversation).get(call.name);
  // Stop does not wait for the tool. `settleToolCalls` later determines whether the call took effect.
  const outcome = await withAbortSignal(signal, authorizeAndRunTool(attempt, tool, call)).catch((error) => {
    signal.throwIfAborted();
    if (error instanceof CallSkippedError) return createSkippedOutcome(error.message);
    if (error instanceof RequestError) return toErrorOutcome(error);
    // A write with an unknown outcome is retried by the next attempt, with the same idempotency key.
    if (tool?.effect !== "read") throw error;
    logError("tool.failed", error, { tool: call.name });
    return toErrorOutcome(
      new RequestError("unavailable", "That could not be read just now. Your message is saved; try again."),
    );
  });
  if (outcome === "waiting") return outcome;
  const result = closeCall(attempt, call, outcome);
  if (attempt.isModelTurn) publishProgress(attempt);
  return result;
}

/**
 * Settles each sent call before a turn ends early: the call's owner either returns its receipt or guarantees that it
 * never runs.
 */
export async function settleToolCalls(attempt: TurnAttempt): Promise<void> {
  for (const call of attempt.journal.filter(isCallUnsettled)) {
    const tool = getToolRegistry(attempt.conversation).get(call.name);
    const turn = { ...createTurnContext(attempt), signal: new AbortController().signal };
    const outcome = await tool?.settle?.(turn, toInvocation(tool, call));
    if (outcome) closeCall(attempt, call, outcome);
    else closeCall(attempt, call, createSkippedOutcome("Stopped before it finished."), "cancelled");
  }
}

/**
 * Closes the calls that a failed or cancelled turn leaves open, except those that await another interaction's decision.
 */
export function abandonToolCalls(attempt: TurnAttempt): void {
  for (const call of attempt.journal) {
    const isAwaitingOtherDecision =
      call.waiting?.interactionId && call.waiting.interactionId !== attempt.row.interactionId;
    if (call.result || isAwaitingOtherDecision) continue;
    if (!isCallUnsettled(call)) closeCall(attempt, call, createSkippedOutcome("It was stopped before it ran."));
    else
      closeCall(
        attempt,
        call,
        toErrorOutcome(new RequestError("unavailable", "Whether this took effect is not known.")),
      );
  }
}
