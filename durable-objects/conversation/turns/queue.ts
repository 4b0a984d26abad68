import { RequestError } from "../../../shared/api/core/errors.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { ModelError } from "../../../shared/server/models/types.ts";
import { logError } from "../../../shared/server/platform/log.ts";
import { withAbortSignal } from "../../../shared/utilities/abort.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import type { ConversationActor } from "../context.ts";
import { getErasureSignal } from "../erasure.ts";
import { reviseMessage } from "../messages/store.ts";
import { requestBackgroundAdmission } from "./admission.ts";
import { answerTurn } from "./answer.ts";
import {
  beginTurnAttempt,
  createFailedTurnResult,
  getQueueState,
  type TurnAttempt,
  type TurnResult,
} from "./attempt.ts";
import { finishTurn } from "./finish.ts";
import { measureJournalProgress } from "./journal.ts";
import { getResponseMessage, listOpenTurnSequences, requireTurn, updateTurn } from "./store.ts";
import { settleToolCalls } from "./tool-calls.ts";

const interruptedResult = createFailedTurnResult(
  "interrupted",
  "The response was interrupted again and again. Check its receipts before you retry.",
  true,
);

const unknownOutcomeResult = createFailedTurnResult(
  "outcome_unknown",
  "A change was sent, and whether it took effect could not be confirmed. Check before you retry.",
  false,
);

/** Records the start of an attempt. Returns the number of consecutive attempts without progress. */
function recordAttemptStart({ conversation, row, journal }: TurnAttempt): number {
  const progress = measureJournalProgress(journal);
  const attemptCount = progress > row.progress ? 1 : row.attempts + 1;
  conversation.transaction(() => {
    updateTurn(conversation, row.sequence, {
      attempts: attemptCount,
      progress,
      startedAt: row.startedAt ?? conversation.now(),
    });
    const response = getResponseMessage(conversation, row.sequence);
    if (response.runState === "queued") reviseMessage(conversation, response, { runState: "running" });
  });
  return attemptCount;
}

/** Returns undefined after an unexpected error, which may be transient, so that the turn is retried. */
async function executeAttempt(attempt: TurnAttempt): Promise<TurnResult | undefined> {
  const { conversation, controller, request } = attempt;
  try {
    attempt.admission ??= await withAbortSignal(controller.signal, requestBackgroundAdmission(conversation, request));
    return await answerTurn(attempt);
  } catch (error) {
    if (controller.signal.aborted) return { state: "cancelled" };
    if (error instanceof ModelError) return createFailedTurnResult(error.code, error.message, true);
    if (error instanceof RequestError) return createFailedTurnResult(error.code, error.message, error.status >= 500);
    logError("turn.interrupted", error);
    return undefined;
  }
}

/** Executes a turn. Returns false if it is unfinished and the watchdog must retry it. */
async function runTurn(attempt: TurnAttempt): Promise<boolean> {
  const { conversation, row } = attempt;
  const attemptCount = attempt.admission ? 1 : recordAttemptStart(attempt);
  const isRetryLimitExceeded = attemptCount > discussLimits.attemptsWithoutProgress;
  let result = row.stop || isRetryLimitExceeded ? interruptedResult : await executeAttempt(attempt);
  if (requireTurn(conversation, row.sequence).stop) result = { state: "cancelled" };
  if (!result) return false;
  if (result.state !== "completed") {
    try {
      await settleToolCalls(attempt);
    } catch (error) {
      logError("turn.unsettled", error);
      if (attemptCount <= discussLimits.attemptsWithoutProgress + discussLimits.attemptsToSettle) return false;
      result = unknownOutcomeResult;
    }
  }
  finishTurn(attempt, result);
  return true;
}

async function runQueue(conversation: ConversationActor): Promise<void> {
  const queueState = getQueueState(conversation);
  const erasureSignal = getErasureSignal(conversation);
  const abortAttempt = () => queueState.attempt?.controller.abort(erasureSignal.reason);
  erasureSignal.addEventListener("abort", abortAttempt);
  try {
    for (
      let [nextSequence] = listOpenTurnSequences(conversation, 1);
      nextSequence && !erasureSignal.aborted;
      [nextSequence] = listOpenTurnSequences(conversation, 1)
    ) {
      queueState.attempt = beginTurnAttempt(conversation, requireTurn(conversation, nextSequence));
      if (queueState.reusableAdmission?.sequence === nextSequence)
        queueState.attempt.admission = queueState.reusableAdmission.admission;
      queueState.reusableAdmission = undefined;
      if (!(await runTurn(queueState.attempt))) return;
    }
  } catch (error) {
    if (!erasureSignal.aborted) throw error;
  } finally {
    erasureSignal.removeEventListener("abort", abortAttempt);
    queueState.attempt?.liveText.end();
    queueState.attempt = undefined;
    queueState.isDraining = false;
  }
}

/** Starts processing queued turns sequentially, unless this instance is already doing so. */
function startQueueProcessing(conversation: ConversationActor): void {
  const queueState = getQueueState(conversation);
  if (queueState.isDraining) return;
  queueState.isDraining = true;
  conversation.runInBackground("turns", runQueue(conversation));
}

/** Stays scheduled while any turn is unfinished. It restarts processing only after a crash or an unexpected error. */
export const turnWatchdogTimer = defineTimerJob("turns.watchdog", (conversation: ConversationActor): void => {
  if (listOpenTurnSequences(conversation, 1).length > 0) scheduleTurnQueue(conversation);
});

/**
 * Schedules the watchdog, and starts processing after the commit. Must be called in the transaction that queues a turn.
 */
export function scheduleTurnQueue(conversation: ConversationActor): void {
  if (turnWatchdogTimer.getDueAt(conversation, "") === undefined) {
    turnWatchdogTimer.schedule(conversation, "", conversation.now() + discussLimits.watchdogMs, null);
  }
  conversation.afterCommit(() => startQueueProcessing(conversation));
}
