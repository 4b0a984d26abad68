import { and, desc, eq, inArray, lt } from "drizzle-orm";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import type { BacklogImportStep } from "../../../shared/api/import-export/rpc.ts";
import type { TaskImport } from "../../../shared/api/import-export/schemas.ts";
import { formatTimestamp, MINUTE } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { buildOptionalCondition } from "../../sql/conditions.ts";
import { toPage } from "../../sql/pagination.ts";
import { requireManagedProject, requireVisibleProject, requireWritableProject } from "../access/projects.ts";
import { createWorkspaceContext, type WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { getInitialStatus, listProjectStatuses } from "../work/projects/statuses.ts";
import { type BacklogImportContext, importBacklogLinks, importBacklogRows } from "./backlog-rows.ts";
import { undoImportBatch } from "./backlog-undo.ts";
import { importChanges, importedTasks, type TaskImportRow, taskImports } from "./schema.ts";

/** Batches arrive in quick succession, so an import that is idle for this long was interrupted. */
const IMPORT_IDLE_TIMEOUT_MS = MINUTE;

const toTaskImport = (workspace: Actor, row: TaskImportRow): TaskImport => ({
  id: row.id,
  project_id: row.projectId,
  filename: row.filename,
  state:
    row.state === "running" && row.updatedAt < workspace.now() - IMPORT_IDLE_TIMEOUT_MS ? "interrupted" : row.state,
  rows: row.rows,
  created: row.created,
  updated: row.updated,
  skipped: row.skipped,
  kept: row.kept,
  created_at: formatTimestamp(row.createdAt),
});

const requireImport = ({ db }: Actor, id: string) =>
  requireFound(db.select().from(taskImports).where(eq(taskImports.id, id)).get(), "That import");

function updateImport(
  workspace: Actor,
  id: string,
  getChanges: (row: TaskImportRow) => Partial<TaskImportRow>,
): TaskImportRow {
  const before = requireImport(workspace, id);
  const row = { ...before, ...getChanges(before), updatedAt: workspace.now() };
  workspace.db.update(taskImports).set(row).where(eq(taskImports.id, id)).run();
  // Invalidates Task lists once, at the end, instead of after every batch.
  if (row.state === "completed" || row.state === "undone")
    publishInvalidation(workspace, "tasks", { projectId: row.projectId });
  return row;
}

/** Checks the caller's permissions again for every batch. */
function createImportContext(
  workspace: WorkspaceActor,
  { caller, projectId, importId }: BacklogImportStep,
): BacklogImportContext {
  const context = createWorkspaceContext(workspace, caller);
  return { ...context, project: requireWritableProject(context, projectId), importId };
}

function requireRunning({ state }: TaskImportRow): Partial<TaskImportRow> {
  if (state !== "running") throw new RequestError("conflict", "This import was undone before it finished.");
  return {};
}

export const backlogImportFeature = defineWorkspaceFeature({
  calls: {
    listBacklogStatuses(workspace, { caller, projectId }) {
      requireWritableProject(createWorkspaceContext(workspace, caller), projectId);
      const initialStatus = getInitialStatus(workspace, projectId);
      return listProjectStatuses(workspace, projectId).map(({ id, label, category, resolution }) => ({
        id,
        label,
        stage: resolution === "cancelled" ? resolution : category,
        isDefault: id === initialStatus.id,
      }));
    },

    beginBacklogImport(workspace, { filename, rows, skipped, ...step }) {
      const { importId: id, project, member } = createImportContext(workspace, step);
      if (!id) return null;
      const counts = { rows, skipped, created: 0, updated: 0, kept: 0 };
      const timestamps = { createdAt: workspace.now(), updatedAt: workspace.now() };
      const row = { id, projectId: project.id, membershipId: member.id, filename, ...counts, ...timestamps };
      workspace.db
        .insert(taskImports)
        .values({ ...row, state: "running" })
        .onConflictDoNothing()
        .run();
      return null;
    },

    importRows(workspace, { rows, ...step }) {
      const importContext = createImportContext(workspace, step);
      const { importId } = step;
      if (!importId) return importBacklogRows(importContext, rows);
      return runIdempotently(workspace, `import ${importId} ${rows[0]?.row}`, null, () => {
        const outcome = importBacklogRows(importContext, rows);
        updateImport(workspace, importId, (row) => ({
          ...requireRunning(row),
          created: row.created + outcome.created,
          updated: row.updated + outcome.updated,
          skipped: row.skipped + rows.length - outcome.created - outcome.updated,
        }));
        return outcome;
      });
    },

    importLinks(workspace, { links, ...step }) {
      if (step.importId) updateImport(workspace, step.importId, requireRunning);
      return importBacklogLinks(createImportContext(workspace, step), links);
    },

    endBacklogImport(workspace, { importId }) {
      if (importId)
        updateImport(workspace, importId, ({ state }) => (state === "running" ? { state: "completed" } : {}));
      return null;
    },

    undoBacklogImport(workspace, { caller, importId }) {
      const context = createWorkspaceContext(workspace, caller);
      const { projectId, membershipId } = requireImport(workspace, importId);
      requireWritableProject(context, projectId);
      if (membershipId !== context.member.id) requireManagedProject(context, projectId);
      const { retainedCount, isDone } = undoImportBatch(workspace, importId);
      const row = updateImport(workspace, importId, (row) => ({
        kept: row.kept + retainedCount,
        state: isDone ? "undone" : "undoing",
      }));
      return toTaskImport(workspace, row);
    },
  },

  handlers: {
    "task.import.list"(context, { project_id, cursor, limit }) {
      const inProject = eq(taskImports.projectId, requireVisibleProject(context, project_id).id);
      const where = and(
        inProject,
        buildOptionalCondition(cursor, (id) => lt(taskImports.id, id)),
      );
      const rows = context.db
        .select()
        .from(taskImports)
        .where(where)
        .orderBy(desc(taskImports.id))
        .limit(limit + 1)
        .all();
      return toPage(
        rows,
        limit,
        (row) => row.id,
        (row) => toTaskImport(context, row),
      );
    },
  },

  listeners: [
    {
      "project.deleting"({ db }, { projectId }) {
        const importIds = db
          .select({ id: taskImports.id })
          .from(taskImports)
          .where(eq(taskImports.projectId, projectId));
        db.delete(importChanges).where(inArray(importChanges.importId, importIds)).run();
        for (const table of [taskImports, importedTasks]) db.delete(table).where(eq(table.projectId, projectId)).run();
      },
    },
  ],
});
