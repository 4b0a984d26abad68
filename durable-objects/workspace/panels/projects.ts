import { eq, inArray } from "drizzle-orm";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { formatRowTimestamps } from "../../../shared/utilities/time.ts";
import { findProjectById } from "../access/projects.ts";
import type { ProjectRow } from "../access/schema.ts";
import { requireProjectAccess } from "../access/scope.ts";
import type { WorkspaceActor, WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { projectFeature as workProjects } from "../work/projects/handlers.ts";
import { listVisibleProjects } from "../work/projects/store.ts";
import { eraseRuns } from "./erasure.ts";
import { actors, discussions, discussionTools, panelRuns, traces, transcripts, transcriptTurns } from "./schema.ts";

const toProjectResponse = (row: ProjectRow) => ({
  id: row.id,
  name: row.name,
  key: row.key,
  ...formatRowTimestamps(row),
});

function getProjectResponse(context: WorkspaceContext, id: string) {
  const row = requireFound(findProjectById(context, id), "The Project");
  requireProjectAccess(context, id);
  return toProjectResponse(row);
}

/** Writes are delegated to the Project handlers so that they get the same checks and receipts. */
const projectHandlers = workProjects.handlers;

function deleteProjectPanelRecords(workspace: WorkspaceActor, projectId: string, force: boolean): void {
  const { db } = workspace;
  const tables = [discussions, actors, discussionTools, transcripts, traces];
  const selectIds = (table: (typeof tables)[number]) =>
    db.select({ id: table.id }).from(table).where(eq(table.projectId, projectId));
  if (!tables.some((table) => selectIds(table).limit(1).get())) return;
  if (!force) {
    throw new RequestError(
      "project_has_dependents",
      "This Project still has panels or their records. Pass force to delete them too.",
    );
  }
  eraseRuns(workspace, inArray(panelRuns.discussionId, selectIds(discussions)));
  db.delete(transcriptTurns)
    .where(inArray(transcriptTurns.transcriptId, selectIds(transcripts)))
    .run();
  for (const table of tables) db.delete(table).where(eq(table.projectId, projectId)).run();
}

export const panelProjectFeature = defineWorkspaceFeature({
  handlers: {
    "panel_project.create": (context, { name }) =>
      getProjectResponse(
        context,
        projectHandlers["project.create"](context, { name, description: "", visibility: "workspace" }).id,
      ),

    "panel_project.list": (context) => listVisibleProjects(context).map(toProjectResponse),

    "panel_project.get": (context, { project_id }) => getProjectResponse(context, project_id),

    "panel_project.update"(context, { project_id, name }) {
      const { id } = getProjectResponse(context, project_id);
      if (name !== undefined) projectHandlers["project.update"](context, { project: id, name });
      return getProjectResponse(context, id);
    },

    "panel_project.delete"(context, { project_id, force }) {
      projectHandlers["project.delete"](context, { project: getProjectResponse(context, project_id).id, force });
      return null;
    },
  },
  listeners: [
    { "project.deleting": (workspace, { projectId, force }) => deleteProjectPanelRecords(workspace, projectId, force) },
  ],
});
