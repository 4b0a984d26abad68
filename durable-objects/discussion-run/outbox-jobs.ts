import type { UsageEntry } from "../../shared/api/billing/schemas.ts";
import type { WorkspaceNotification } from "../../shared/api/core/rpc.ts";
import { indexRun, removeRunFromIndex } from "../../shared/server/directory/panels/runs.ts";
import { getWorkspaceStub } from "../../shared/server/platform/object-stubs.ts";
import { formatTimestamp } from "../../shared/utilities/time.ts";
import { type Actor, memoizePerInstance } from "../actor/actor.ts";
import { defineOutboxJob } from "../actor/jobs.ts";
import {
  parseRunObjectName,
  readPanelRun,
  storedRunConfig,
  storedRunProgress,
  storedRunSummary,
  updateRunSummary,
} from "./store.ts";
import { scheduleRunBroadcast } from "./viewers.ts";

/** Each callback is invoked once, when the run next ends or is erased. */
export const getRunEndCallbacks = memoizePerInstance(() => new Set<() => void>());

export const notifyRunEndCallbacks = (actor: Actor) =>
  actor.afterCommit(() => {
    for (const callback of getRunEndCallbacks(actor)) callback();
  });

const getRunWorkspaceStub = (actor: Actor) => getWorkspaceStub(actor.env, parseRunObjectName(actor).workspaceId);

/** Writes the state at delivery time, so that a delayed attempt cannot restore an older state. */
const indexRunJob = defineOutboxJob<Actor, null>("run.list", async (actor) => {
  if (!storedRunProgress.exists(actor)) return removeRunFromIndex(actor.env, parseRunObjectName(actor));
  const { position } = storedRunProgress.get(actor);
  const run = storedRunSummary.get(actor);
  if (position === null || run.discussion_id === null) return;
  await indexRun(actor.env, { ...parseRunObjectName(actor), discussionId: run.discussion_id, position, summary: run });
});

export function enqueueRunIndexUpdate(actor: Actor): void {
  indexRunJob.enqueue(actor, "", null);
  indexRunJob.scheduleRedelivery(actor, "", null);
}

const chargeUsageJob = defineOutboxJob<Actor, { id: string; entries: UsageEntry[] }>(
  "run.charge",
  async (actor, usage) => {
    await getRunWorkspaceStub(actor).charge(usage);
  },
);

export function chargeRunAttempt(actor: Actor): void {
  const { attempt, calls } = storedRunProgress.get(actor);
  if (calls.length > 0)
    chargeUsageJob.enqueue(actor, `${attempt}`, {
      id: `${parseRunObjectName(actor).runId} ${attempt}`,
      entries: calls,
    });
  storedRunProgress.update(actor, { calls: [] });
}

const notifyRunFinishedJob = defineOutboxJob<Actor, WorkspaceNotification>(
  "run.notify",
  async (actor, notification) => {
    await getRunWorkspaceStub(actor).notify(notification);
  },
);

/** Copies the pending outcome to the run's summary, which marks the run as ended. */
export function endPanelRun(actor: Actor): void {
  const { pendingOutcome, position, attempt } = storedRunProgress.get(actor);
  if (pendingOutcome) updateRunSummary(actor, { ...pendingOutcome, completed_at: formatTimestamp(actor.now()) });
  storedRunProgress.update(actor, { pendingOutcome: undefined });
  if (position !== null) {
    const { id, discussion_id, project_id, status } = storedRunSummary.get(actor);
    const data = { run_id: id, discussion_id, project_id, status };
    notifyRunFinishedJob.enqueue(actor, `${attempt}`, {
      id: `${id} ${attempt}`,
      type: "discussion_run.finished",
      data,
    });
    enqueueRunIndexUpdate(actor);
  }
  actor.afterCommit(() => scheduleRunBroadcast(actor));
  notifyRunEndCallbacks(actor);
}

/**
 * Persists the trace, transcript and outcome in the Workspace first, so that no reader sees a completed run without
 * them.
 */
export const persistRunJob = defineOutboxJob<Actor, number>("run.file", async (actor, attempt) => {
  const isCurrentAttempt = () => storedRunProgress.exists(actor) && storedRunProgress.get(actor).attempt === attempt;
  if (!isCurrentAttempt()) return;
  const { pendingOutcome } = storedRunProgress.get(actor);
  const participants = storedRunConfig
    .get(actor)
    .participants.map(({ participantId, actorId }) => ({ participantId, actorId }));
  const run = { ...readPanelRun(actor), ...pendingOutcome };
  const links = await getRunWorkspaceStub(actor).persistRun({ run, attempt, participants });
  if (!isCurrentAttempt()) return;
  actor.transaction(() => {
    updateRunSummary(actor, links);
    endPanelRun(actor);
  });
});

/**
 * Delivers the outbox jobs whose effects a caller expects to see after the response. The alarm retries any that fail.
 */
export async function flushRunJobs(actor: Actor): Promise<void> {
  const jobKey = storedRunProgress.exists(actor) ? `${storedRunProgress.get(actor).attempt}` : "";
  await persistRunJob.flush(actor, jobKey);
  // A delivery that was already in flight may have written the previous state, so flush again in that case.
  const flushIndexJob = async () => (await indexRunJob.flush(actor, "")) || indexRunJob.flush(actor, "");
  await Promise.all([flushIndexJob(), chargeUsageJob.flush(actor, jobKey), notifyRunFinishedJob.flush(actor, jobKey)]);
}

export const panelRunOutboxJobs = [indexRunJob, chargeUsageJob, notifyRunFinishedJob, persistRunJob];
