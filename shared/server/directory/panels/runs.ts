import { and, desc, eq, lte } from "drizzle-orm";
import type { PanelRunRef } from "../../panels/runs.ts";
import type { Env } from "../../platform/env.ts";
import { getDirectoryDatabase } from "../database.ts";
import { runIndex } from "./schema.ts";

type RunIndexEntry = typeof runIndex.$inferSelect;

export async function indexRun(env: Env, entry: RunIndexEntry): Promise<void> {
  await getDirectoryDatabase(env)
    .insert(runIndex)
    .values(entry)
    .onConflictDoUpdate({ target: [runIndex.workspaceId, runIndex.runId], set: { summary: entry.summary } });
}

export async function removeRunFromIndex(env: Env, { workspaceId, runId }: PanelRunRef): Promise<void> {
  await getDirectoryDatabase(env)
    .delete(runIndex)
    .where(and(eq(runIndex.workspaceId, workspaceId), eq(runIndex.runId, runId)));
}

/** Returns up to `limit` run summaries in descending order of position, beginning at `start.position`. */
export async function listIndexedRuns(env: Env, start: Omit<RunIndexEntry, "runId" | "summary">, limit: number) {
  const rows = await getDirectoryDatabase(env)
    .select({ summary: runIndex.summary })
    .from(runIndex)
    .where(
      and(
        eq(runIndex.workspaceId, start.workspaceId),
        eq(runIndex.discussionId, start.discussionId),
        lte(runIndex.position, start.position),
      ),
    )
    .orderBy(desc(runIndex.position))
    .limit(limit);
  return rows.map((row) => row.summary);
}
