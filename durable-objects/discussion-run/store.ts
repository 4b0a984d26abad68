import { eq } from "drizzle-orm";
import type { UsageEntry } from "../../shared/api/billing/schemas.ts";
import { requireFound } from "../../shared/api/core/errors.ts";
import type { RunConfig } from "../../shared/api/panels/rpc.ts";
import type { PanelRun, PanelRunSummary, PanelTurn } from "../../shared/api/panels/schemas.ts";
import { type PanelRunRef, runConfigKeyMapping } from "../../shared/server/panels/runs.ts";
import { createKeyMapping } from "../../shared/utilities/key-mapping.ts";
import { formatTimestamp } from "../../shared/utilities/time.ts";
import type { Actor } from "../actor/actor.ts";
import { appendEvent } from "../actor/event-log.ts";
import { defineStoredValue } from "../actor/key-value-store.ts";
import type { SegmentsByTurn } from "./messages.ts";
import { panelTurns } from "./schema.ts";

/** The object's name has the form `<workspaceId>/<runId>`. */
export function parseRunObjectName({ name }: Actor): PanelRunRef {
  const [workspaceId = "", runId = ""] = name.split("/");
  return { workspaceId, runId };
}

export type PanelRunOutcome = Pick<
  PanelRunSummary,
  "status" | "outcome" | "outcome_source" | "degraded" | "error" | "review"
>;

export interface PanelRunProgress {
  /** Position in the discussion's run list. Null while the run is private. */
  position: number | null;
  /** Run attempt number: 0 initially, incremented by each retry. */
  attempt: number;
  /** Deliberation time of the current run attempt. Excludes time lost to an object reset. */
  spentMs: number;
  /** Model calls made by the current run attempt. */
  calls: UsageEntry[];
  /** The computed outcome. It is not exposed until the Workspace has persisted the transcript and outcome. */
  pendingOutcome?: PanelRunOutcome;
  /** The synthesis that a retry is replacing. It is restored if the new synthesis fails. */
  previousSynthesis?: PanelTurn;
  retryKeys: string[];
}

/** Defines a stored value whose `get` throws `not_found` if it is not set. */
function defineRequiredValue<Value extends object>(key: string, keyMapping = createKeyMapping<Value>({})) {
  const storedValue = defineStoredValue<object>(key);
  const getValue = (actor: Actor) => keyMapping.fromStored(requireFound(storedValue.get(actor), "The run"));
  const setValue = (actor: Actor, value: Value) => storedValue.set(actor, keyMapping.toStored(value));
  return {
    get: getValue,
    set: setValue,
    delete: storedValue.delete,
    exists: (actor: Actor) => storedValue.get(actor) !== undefined,
    update: (actor: Actor, changes: Partial<Value>) => setValue(actor, { ...getValue(actor), ...changes }),
  };
}

export const storedRunSummary = defineRequiredValue<PanelRunSummary>("summary");
export const storedRunProgress = defineRequiredValue(
  "progress",
  createKeyMapping<PanelRunProgress>({
    attempt: "pass",
    pendingOutcome: "verdict",
    previousSynthesis: "earlierSynthesis",
  }),
);
/** Not set for a run that was restored from an archive. */
export const storedRunConfig = defineRequiredValue<RunConfig>("cast", runConfigKeyMapping);
export const storedTranscriptSegments = defineStoredValue<SegmentsByTurn>("transcript-segments");
export const storedRunTombstone = defineStoredValue<true>("erased");

/** The subject of events about the run as a whole. A turn's subject is its index. */
export const RUN_EVENT_SUBJECT = "run";

export function updateRunSummary(actor: Actor, changes: Partial<PanelRunSummary>): void {
  storedRunSummary.update(actor, { ...changes, updated_at: formatTimestamp(actor.now()) });
  appendEvent(actor, RUN_EVENT_SUBJECT);
}

export function savePanelTurn(actor: Actor, turn: PanelTurn, attemptCount = 0): void {
  actor.db
    .insert(panelTurns)
    .values({ index: turn.index, attempts: attemptCount, turn })
    .onConflictDoUpdate({ target: panelTurns.index, set: { attempts: attemptCount, turn } })
    .run();
  appendEvent(actor, String(turn.index));
}

export const getPanelTurnRow = (actor: Actor, index: number) =>
  requireFound(actor.db.select().from(panelTurns).where(eq(panelTurns.index, index)).get(), "The turn");

export const listPanelTurns = (actor: Actor): PanelTurn[] =>
  actor.db
    .select()
    .from(panelTurns)
    .orderBy(panelTurns.index)
    .all()
    .map((row) => row.turn);

export const readPanelRun = (actor: Actor): PanelRun => ({
  ...storedRunSummary.get(actor),
  turns: listPanelTurns(actor),
});

export function clearPanelRun(actor: Actor): void {
  for (const storedValue of [storedRunSummary, storedRunProgress, storedRunConfig, storedTranscriptSegments])
    storedValue.delete(actor);
  actor.db.delete(panelTurns).run();
}
