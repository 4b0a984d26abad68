import { desc, eq, type SQL, sql } from "drizzle-orm";
import { getPanelRunStub } from "../../../shared/server/panels/runs.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import type { WorkspaceActor } from "../context.ts";
import { panelRuns } from "./schema.ts";

const RUNS_PER_BATCH = 20;
/** Holds one attempt well below Cloudflare's subrequest limit per invocation. */
const BATCHES_PER_ATTEMPT = 25;

/** Erases the newest runs first, because they may still be making billable model calls. */
export const eraseDeletedRunsJob = defineOutboxJob<WorkspaceActor, null>(
  "runs.sweep",
  async (workspace): Promise<void> => {
    const { db, env } = workspace;
    for (let batchIndex = 0; batchIndex < BATCHES_PER_ATTEMPT; batchIndex++) {
      const deletedRuns = db
        .select({ id: panelRuns.id })
        .from(panelRuns)
        .where(sql`${panelRuns.isPendingDeletion} = 1`)
        .orderBy(desc(panelRuns.id))
        .limit(RUNS_PER_BATCH)
        .all();
      if (deletedRuns.length === 0) return;
      await Promise.all(
        deletedRuns.map(({ id }) => getPanelRunStub(env, { workspaceId: workspace.name, runId: id }).erase(null)),
      );
      for (const { id } of deletedRuns) db.delete(panelRuns).where(eq(panelRuns.id, id)).run();
    }
    eraseDeletedRunsJob.enqueue(workspace, "", null);
  },
);

/**
 * Marks the runs that match `condition` as deleted, which hides them immediately. An outbox job erases their Durable
 * Objects.
 */
export function eraseRuns(workspace: WorkspaceActor, condition: SQL): void {
  workspace.db.update(panelRuns).set({ isPendingDeletion: true }).where(condition).run();
  eraseDeletedRunsJob.enqueue(workspace, "", null);
}
