import { toTokenUsageView, zeroTokenUsage } from "../../shared/api/billing/schemas.ts";
import { RequestError } from "../../shared/api/core/errors.ts";
import { isPanelRunFinished } from "../../shared/api/panels/constants.ts";
import { panelLimits } from "../../shared/api/panels/limits.ts";
import type { RunConfig, RunPlacement, RunStartInput } from "../../shared/api/panels/rpc.ts";
import type { PanelRetryTarget, PanelRun, PanelTurn } from "../../shared/api/panels/schemas.ts";
import { formatTimestamp } from "../../shared/utilities/time.ts";
import type { Actor } from "../actor/actor.ts";
import { appendEvent } from "../actor/event-log.ts";
import { abortRunExecution, ensureRunExecuting, panelRunWatchdogTimer } from "./driver.ts";
import { chargeRunAttempt, enqueueRunIndexUpdate, notifyRunEndCallbacks, persistRunJob } from "./outbox-jobs.ts";
import { filterCompletedDeliberationTurns, planTurns, toPendingTurn } from "./plan.ts";
import {
  clearPanelRun,
  listPanelTurns,
  parseRunObjectName,
  RUN_EVENT_SUBJECT,
  savePanelTurn,
  storedRunConfig,
  storedRunProgress,
  storedRunSummary,
  storedRunTombstone,
  updateRunSummary,
} from "./store.ts";
import { requeueSynthesis } from "./turn.ts";
import { closeRunViewer } from "./viewers.ts";

const toPlacementFields = (placement: RunPlacement | null) => ({
  discussion_id: placement?.discussionId ?? null,
  project_id: placement?.projectId ?? null,
  private: placement?.position == null,
});

/** Returns false if the run already exists or has been erased. */
export function createPanelRun(actor: Actor, placement: RunPlacement | null, run: PanelRun, attempt = 0): boolean {
  if (storedRunTombstone.get(actor) || storedRunProgress.exists(actor)) return false;
  const { turns, ...runSummary } = run;
  const position = placement?.position ?? null;
  storedRunSummary.set(actor, { ...runSummary, ...toPlacementFields(placement) });
  storedRunProgress.set(actor, { position, attempt, spentMs: 0, calls: [], retryKeys: [] });
  appendEvent(actor, RUN_EVENT_SUBJECT);
  for (const turn of turns) savePanelTurn(actor, turn);
  if (position !== null) enqueueRunIndexUpdate(actor);
  return true;
}

export function startPanelRun(actor: Actor, request: RunStartInput): void {
  const isCreated = createPanelRun(actor, request.placement, {
    id: parseRunObjectName(actor).runId,
    ...toPlacementFields(request.placement),
    discussion_name: request.name,
    topic: request.topic,
    status: "running",
    outcome: null,
    outcome_source: null,
    degraded: false,
    error: null,
    mode: request.config.mode,
    review: null,
    usage: toTokenUsageView(zeroTokenUsage),
    conversation_id: null,
    outcome_document_id: null,
    started_by: request.startedBy,
    initiator_generation_id: request.generationId,
    trace_id: null,
    completed_at: null,
    created_at: formatTimestamp(request.createdAt),
    updated_at: formatTimestamp(request.createdAt),
    turns: planTurns(request.config),
  });
  if (isCreated) storedRunConfig.set(actor, request.config);
  ensureRunExecuting(actor);
}

const serializeTurnLayout = (turns: PanelTurn[]) =>
  JSON.stringify(turns.map(({ step, round, name }) => [step, round, name]));

/** Uses the panel's current config, so that a retry picks up a corrected model and never uses a deleted API key. */
export function retryPanelRun(
  actor: Actor,
  retryTarget: PanelRetryTarget,
  currentConfig: RunConfig,
  idempotencyKey: string,
): void {
  const { attempt, retryKeys } = storedRunProgress.get(actor);
  if (retryKeys.includes(idempotencyKey)) return;
  const turns = listPanelTurns(actor);
  const createConflictError = (message: string) => new RequestError("conflict", message);
  if (!isPanelRunFinished(storedRunSummary.get(actor))) throw createConflictError("The run has not ended yet.");
  if (attempt >= panelLimits.retriesPerRun) {
    throw new RequestError(
      "limit_reached",
      `A run can be retried ${panelLimits.retriesPerRun} times. Start a new one.`,
    );
  }
  if (serializeTurnLayout(planTurns(currentConfig)) !== serializeTurnLayout(turns)) {
    throw createConflictError("The panel's voices or rounds have changed since this run. Start a new one.");
  }
  storedRunConfig.set(actor, currentConfig);

  if (retryTarget === "synthesis") {
    if (turns.at(-1)?.step !== "synthesis") throw createConflictError("This run has no synthesis.");
    if (filterCompletedDeliberationTurns(turns).length === 0)
      throw createConflictError("No voice answered. Retry the failed turns instead.");
    requeueSynthesis(actor);
  } else {
    const failedTurns = turns.filter((turn) => turn.state !== "completed");
    if (failedTurns.length === 0) throw createConflictError("No turn of this run failed.");
    for (const turn of failedTurns) savePanelTurn(actor, toPendingTurn(turn));
  }
  storedRunProgress.update(actor, { attempt: attempt + 1, spentMs: 0, retryKeys: [...retryKeys, idempotencyKey] });
  updateRunSummary(actor, { status: "running", error: null, completed_at: null, mode: currentConfig.mode });
  enqueueRunIndexUpdate(actor);
  ensureRunExecuting(actor);
}

export function publishPanelRun(actor: Actor, placement: RunPlacement): void {
  if (storedRunTombstone.get(actor) || storedRunProgress.get(actor).position !== null) return;
  const { attempt } = storedRunProgress.get(actor);
  storedRunProgress.update(actor, { position: placement.position });
  updateRunSummary(actor, toPlacementFields(placement));
  if (isPanelRunFinished(storedRunSummary.get(actor))) persistRunJob.enqueue(actor, `${attempt}`, attempt);
  else enqueueRunIndexUpdate(actor);
}

export function erasePanelRun(actor: Actor): void {
  storedRunTombstone.set(actor, true);
  if (!storedRunProgress.exists(actor)) return;
  abortRunExecution(actor);
  panelRunWatchdogTimer.cancel(actor, "");
  chargeRunAttempt(actor);
  clearPanelRun(actor);
  enqueueRunIndexUpdate(actor);
  for (const viewer of [...actor.getViewers()]) closeRunViewer(viewer);
  notifyRunEndCallbacks(actor);
}
