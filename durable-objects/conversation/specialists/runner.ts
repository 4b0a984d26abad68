import { RequestError } from "../../../shared/api/core/errors.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { ModelError } from "../../../shared/server/models/types.ts";
import { logError } from "../../../shared/server/platform/log.ts";
import { memoizePerInstance } from "../../actor/actor.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import type { ConversationActor } from "../context.ts";
import { getErasureSignal } from "../erasure.ts";
import { analyzersBySpecialist } from "./analyzers/index.ts";
import { admitSpecialistAttempt, type SpecialistAttempt } from "./attempt.ts";
import { endSpecialistRun, requestMemberInput, specialistExpiryTimer, suspendForReconciliation } from "./lifecycle.ts";
import { runSpecialistModelLoop } from "./model-loop.ts";
import { deliverSpecialistResult } from "./result.ts";
import type { SpecialistRunRow } from "./schema.ts";
import { getSpecialistRun, updateSpecialistRun } from "./store.ts";

const getActiveControllers = memoizePerInstance(() => new Map<string, AbortController>());

/**
 * Reschedules itself while this instance executes the run. After a restart, resumes the run from its stored progress.
 */
export const specialistWatchdogTimer = defineTimerJob("specialist.watch", (conversation: ConversationActor, _, id) => {
  const run = getSpecialistRun(conversation, id);
  if (run.state !== "queued" && run.state !== "running") return;
  if (getActiveControllers(conversation).has(id)) scheduleWatchdog(conversation, id);
  else if (run.progress.awaitingModel) suspendForReconciliation(conversation, id);
  else if (run.progress.attempts < discussLimits.attemptsWithoutProgress) enqueueSpecialistRun(conversation, run);
  else
    endSpecialistRun(conversation, id, {
      state: "failed",
      summary: "It was interrupted too often.",
      errorCode: "interrupted",
    });
});

function scheduleWatchdog(conversation: ConversationActor, id: string): void {
  specialistWatchdogTimer.schedule(conversation, id, conversation.now() + discussLimits.watchdogMs, null);
}

/** Queues the run. It starts when the transaction commits, concurrently with the conversation's turns. */
export function enqueueSpecialistRun(
  conversation: ConversationActor,
  { id, progress }: SpecialistRunRow,
): SpecialistRunRow {
  specialistExpiryTimer.cancel(conversation, id);
  scheduleWatchdog(conversation, id);
  conversation.afterCommit(() => conversation.runInBackground("specialist", superviseRun(conversation, id)));
  return updateSpecialistRun(conversation, id, {
    state: "queued",
    summary: "Waiting to start.",
    errorCode: null,
    interaction: null,
    progress: { ...progress, awaitingModel: false, attempts: progress.attempts + 1 },
  });
}

export function cancelSpecialistRun(conversation: ConversationActor, id: string): SpecialistRunRow {
  conversation.afterCommit(() => getActiveControllers(conversation).get(id)?.abort());
  return endSpecialistRun(conversation, id, { state: "cancelled", summary: "You stopped it. Nothing was changed." });
}

async function superviseRun(conversation: ConversationActor, id: string): Promise<void> {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal, getErasureSignal(conversation)]);
  getActiveControllers(conversation).set(id, controller);
  try {
    await executeAttempt(await admitSpecialistAttempt(conversation, id, signal));
  } catch (error) {
    if (signal.aborted) return;
    const isExpectedError = error instanceof RequestError || error instanceof ModelError;
    if (!isExpectedError) logError("specialist.failed", error);
    const failure = isExpectedError ? error : { code: "internal_error", message: "It failed. Nothing was changed." };
    conversation.transaction(() =>
      endSpecialistRun(conversation, id, { state: "failed", summary: failure.message, errorCode: failure.code }),
    );
  } finally {
    if (getActiveControllers(conversation).get(id) === controller) getActiveControllers(conversation).delete(id);
  }
}

async function executeAttempt(attempt: SpecialistAttempt): Promise<void> {
  const { conversation, run } = attempt;
  attempt.commit(() =>
    updateSpecialistRun(conversation, run.id, { state: "running", summary: "Reading the Workspace." }),
  );

  const analysis =
    attempt.getProgress().analysis ?? (await analyzersBySpecialist[run.definitionId](attempt.analysisContext));
  if ("question" in analysis) return attempt.commit(() => requestMemberInput(conversation, run.id, analysis.question));
  if (!attempt.getProgress().analysis) attempt.saveProgress({ analysis, answer: undefined });

  const hasMaterial = analysis.sections.length > 0 || analysis.material !== undefined;
  if (attempt.model && hasMaterial && attempt.getProgress().comment === undefined) {
    const question = await runSpecialistModelLoop(attempt, attempt.model, analysis);
    if (question) return attempt.commit(() => requestMemberInput(conversation, run.id, question));
  }
  await deliverSpecialistResult(attempt, attempt.getProgress().analysis ?? analysis);
}
