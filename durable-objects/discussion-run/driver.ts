import { isPanelRunFinished } from "../../shared/api/panels/constants.ts";
import { panelLimits } from "../../shared/api/panels/limits.ts";
import { type Actor, memoizePerInstance } from "../actor/actor.ts";
import { defineTimerJob } from "../actor/jobs.ts";
import { chargeRunAttempt, endPanelRun, persistRunJob } from "./outbox-jobs.ts";
import { computeRunOutcome, createFailedOutcome } from "./outcome.ts";
import { createPanelFailure, getNextStageTurns, isPanelTurnUnfinished } from "./plan.ts";
import {
  listPanelTurns,
  savePanelTurn,
  storedRunConfig,
  storedRunProgress,
  storedRunSummary,
  storedTranscriptSegments,
} from "./store.ts";
import { executePanelTurn } from "./turn.ts";
import { getLiveTurnTexts } from "./viewers.ts";

/** `abortController` is set while this instance is executing the run's turns. */
const getDriverState = memoizePerInstance((): { abortController?: AbortController } => ({}));

const isDeliberating = (actor: Actor) =>
  storedRunProgress.exists(actor) &&
  !storedRunProgress.get(actor).pendingOutcome &&
  !isPanelRunFinished(storedRunSummary.get(actor));

/** Resumes the run after an object reset, even if no client is connected. */
export const panelRunWatchdogTimer = defineTimerJob("run.watchdog", (actor) => ensureRunExecuting(actor));

/** Re-arms the watchdog and starts executing the run's unfinished turns, unless this instance is already doing so. */
export function ensureRunExecuting(actor: Actor): void {
  if (!isDeliberating(actor)) return;
  panelRunWatchdogTimer.schedule(actor, "", actor.now() + panelLimits.watchdogMs, null);
  actor.afterCommit(() => {
    if (!getDriverState(actor).abortController) actor.runInBackground("run.drive", executeRunStages(actor));
  });
}

async function executeRunStages(actor: Actor): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  getDriverState(actor).abortController = controller;
  try {
    const stageDefaults = { runConfig: storedRunConfig.get(actor), topic: storedRunSummary.get(actor).topic, signal };
    while (!signal.aborted) {
      const turns = listPanelTurns(actor);
      const stageTurns = getNextStageTurns(stageDefaults.runConfig, turns);
      if (stageTurns.length === 0) return actor.transaction(() => finalizeRun(actor));
      const stage = {
        ...stageDefaults,
        turns,
        segmentsByTurn: storedTranscriptSegments.get(actor) ?? {},
        turnCount: stageTurns.length,
        initialProgress: storedRunProgress.get(actor),
      };
      const startedAt = actor.now();
      await Promise.all(stageTurns.map((turn) => executePanelTurn(actor, stage, turn)));
      if (!signal.aborted)
        storedRunProgress.update(actor, { spentMs: stage.initialProgress.spentMs + actor.now() - startedAt });
    }
  } finally {
    if (getDriverState(actor).abortController === controller) abortRunExecution(actor);
  }
}

export function abortRunExecution(actor: Actor): void {
  getDriverState(actor).abortController?.abort();
  getDriverState(actor).abortController = undefined;
  getLiveTurnTexts(actor).clear();
}

function finalizeRun(actor: Actor, isCancelled = false): void {
  const { previousSynthesis, position, attempt } = storedRunProgress.get(actor);
  const currentOutcome = computeRunOutcome(listPanelTurns(actor));
  const shouldRestoreSynthesis = previousSynthesis && currentOutcome.outcome_source !== "synthesis";
  if (shouldRestoreSynthesis) savePanelTurn(actor, previousSynthesis);
  // Cancelling a retry must not discard the outcome that the run already had.
  const outcome =
    isCancelled && !storedRunSummary.get(actor).outcome
      ? createFailedOutcome(createPanelFailure("cancelled"))
      : shouldRestoreSynthesis
        ? { ...computeRunOutcome(listPanelTurns(actor)), degraded: true }
        : currentOutcome;
  storedRunProgress.update(actor, { pendingOutcome: outcome, previousSynthesis: undefined });
  panelRunWatchdogTimer.cancel(actor, "");
  chargeRunAttempt(actor);
  if (position === null) endPanelRun(actor);
  else persistRunJob.enqueue(actor, `${attempt}`, attempt);
}

export function cancelPanelRun(actor: Actor): void {
  if (!isDeliberating(actor)) return;
  actor.afterCommit(() => abortRunExecution(actor));
  for (const turn of listPanelTurns(actor).filter(isPanelTurnUnfinished)) {
    savePanelTurn(actor, {
      ...turn,
      state: turn.state === "running" ? "failed" : "skipped",
      error: createPanelFailure("cancelled"),
    });
  }
  finalizeRun(actor, true);
}
