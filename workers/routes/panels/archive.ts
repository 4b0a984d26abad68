import { z } from "zod";
import { parseInput } from "../../../shared/api/core/input.ts";
import { isPanelRunFinished } from "../../../shared/api/panels/constants.ts";
import { type PanelRun, panelRunSchema } from "../../../shared/api/panels/schemas.ts";
import { getPanelRunStub } from "../../../shared/server/panels/runs.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import type { ArchiveSection } from "../archive-section.ts";

const RUN_BATCH_SIZE = 10;

/** Marks the exported copy of an active run as ended, because nothing would resume it. It can still be retried. */
function toInterruptedRun(activeRun: PanelRun): PanelRun {
  const error = { code: "interrupted", message: "The run had not ended when it was exported." };
  const turns = activeRun.turns.map((turn) =>
    turn.text || turn.error ? turn : { ...turn, state: "skipped" as const, error },
  );
  const outcome = activeRun.outcome ?? "";
  const statusFields = outcome
    ? { status: "completed" as const, degraded: true }
    : { status: "failed" as const, error };
  return { ...activeRun, ...statusFields, outcome, turns, completed_at: activeRun.updated_at };
}

/** The shared runs. The Workspace's tables record each run's placement. */
export const panelsArchiveSection: ArchiveSection = {
  name: "panel_runs",

  async *exportRecords({ env, caller }) {
    for (let after: string | undefined = ""; after !== undefined;) {
      const runIds: string[] = await getWorkspaceStub(env, caller.workspaceId).listSharedRuns({
        after,
        limit: RUN_BATCH_SIZE,
      });
      const runs = await Promise.all(runIds.map((runId) => getPanelRunStub(env, { ...caller, runId }).read(null)));
      yield* runs.map((panelRun) => (isPanelRunFinished(panelRun) ? panelRun : toInterruptedRun(panelRun)));
      after = runIds.at(-1);
    }
  },

  async importRecords({ env, caller }, records) {
    const runs = parseInput(
      z.array(panelRunSchema.refine(isPanelRunFinished, "Expected a run that has ended")),
      records,
    );
    const placements = await getWorkspaceStub(env, caller.workspaceId).getRunPlacements({
      runIds: runs.map(({ id }) => id),
    });
    for (const [index, panelRun] of runs.entries()) {
      const placement = placements[index];
      if (placement)
        await getPanelRunStub(env, { ...caller, runId: panelRun.id }).restore({ ...placement, run: panelRun });
    }
  },
};
