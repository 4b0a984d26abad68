import migrations from "../../migrations/discussion-run/index.ts";
import { isPanelRunFinished } from "../../shared/api/panels/constants.ts";
import type { DiscussionRunCalls } from "../../shared/api/rpc.ts";
import { SECOND } from "../../shared/utilities/time.ts";
import type { Actor } from "../actor/actor.ts";
import { type ActorDefinition, disableAutoTransaction } from "../actor/runtime.ts";
import { cancelPanelRun, ensureRunExecuting, panelRunWatchdogTimer } from "./driver.ts";
import { createPanelRun, erasePanelRun, publishPanelRun, retryPanelRun, startPanelRun } from "./lifecycle.ts";
import { flushRunJobs, getRunEndCallbacks, panelRunOutboxJobs } from "./outbox-jobs.ts";
import { readPanelRun, storedRunSummary } from "./store.ts";
import { runSocketHandlers, scheduleRunBroadcast } from "./viewers.ts";

/** Maximum duration of one `wait` call. Callers poll again, so that none stays attached to a dead instance for long. */
const LONG_POLL_TIMEOUT_MS = 20 * SECOND;

async function waitUntilRunEnds(actor: Actor): Promise<void> {
  if (isPanelRunFinished(storedRunSummary.get(actor))) return;
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, LONG_POLL_TIMEOUT_MS);
  getRunEndCallbacks(actor).add(resolve);
  actor.transaction(() => ensureRunExecuting(actor));
  await promise;
  clearTimeout(timer);
  getRunEndCallbacks(actor).delete(resolve);
}

/** Builds an RPC handler that commits `applyChange`, notifies viewers and flushes the outbox before it returns. */
const defineMutationHandler = <Input, Output>(
  applyChange: (actor: Actor, input: Input) => void,
  buildResult: (actor: Actor) => Output,
) =>
  disableAutoTransaction(async (actor: Actor, input: Input) => {
    actor.transaction(() => applyChange(actor, input));
    scheduleRunBroadcast(actor);
    await flushRunJobs(actor);
    return buildResult(actor);
  });

const returnNull = () => null;

/**
 * Durable Object for one run of a panel. Does not check permissions; the Workspace has already authorized each caller.
 */
export const discussionRunDefinition: ActorDefinition<Actor, DiscussionRunCalls> = {
  migrations,
  extend: (actor) => actor,
  jobs: [panelRunWatchdogTimer, ...panelRunOutboxJobs],
  sockets: runSocketHandlers,
  calls: {
    start: defineMutationHandler(startPanelRun, returnNull),
    read: disableAutoTransaction((actor: Actor) => readPanelRun(actor)),
    wait: disableAutoTransaction(async (actor: Actor) => {
      await waitUntilRunEnds(actor);
      await flushRunJobs(actor);
      return readPanelRun(actor);
    }),
    cancel: defineMutationHandler(cancelPanelRun, readPanelRun),
    retry: defineMutationHandler(
      (actor, { retryTarget, config, key }) => retryPanelRun(actor, retryTarget, config, key),
      readPanelRun,
    ),
    publish: defineMutationHandler(publishPanelRun, returnNull),
    restore: defineMutationHandler(
      (actor, { placement, run, attempt }) => createPanelRun(actor, placement, run, attempt),
      returnNull,
    ),
    erase: defineMutationHandler(erasePanelRun, returnNull),
  },
};
