import { eq, inArray } from "drizzle-orm";
import { RequestError } from "../../../../shared/api/core/errors.ts";
import type { Actor } from "../../../actor/actor.ts";
import { type ProjectRow, projectMembers, projects } from "../../access/schema.ts";
import type { WorkspaceActor } from "../../context.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { removeProjectFromSearchIndex } from "../../search-index/entries.ts";
import { taskEvidence } from "../code-evidence/schema.ts";
import { documents } from "../documents/schema.ts";
import { operationReceipts } from "../receipts/schema.ts";
import { taskComments, taskRelations, tasks } from "../tasks/schema.ts";
import { projectLabels, statuses, taskCounts } from "./schema.ts";

const hasTasksOrDocuments = ({ db }: Actor, projectId: string) =>
  [tasks, documents].some((table) =>
    db.select({ id: table.id }).from(table).where(eq(table.projectId, projectId)).limit(1).get(),
  );

/** Unless `force` is true, throws if any feature still has data in the Project. */
export function deleteProject(workspace: WorkspaceActor, { id, name }: ProjectRow, force: boolean): void {
  if (!force && hasTasksOrDocuments(workspace, id)) {
    throw new RequestError(
      "project_has_dependents",
      `${name} still has Tasks or Documents. Pass force to delete them too.`,
    );
  }
  workspace.emitEvent("project.deleting", { projectId: id, force });
  const { db } = workspace;
  removeProjectFromSearchIndex(workspace, id);
  const taskIds = db.select({ id: tasks.id }).from(tasks).where(eq(tasks.projectId, id));
  for (const table of [taskComments, taskEvidence]) db.delete(table).where(inArray(table.taskId, taskIds)).run();
  db.delete(taskRelations).where(inArray(taskRelations.sourceId, taskIds)).run();
  for (const table of [tasks, documents, operationReceipts, statuses, taskCounts, projectLabels, projectMembers]) {
    db.delete(table).where(eq(table.projectId, id)).run();
  }
  db.delete(projects).where(eq(projects.id, id)).run();
  publishInvalidation(workspace, "access");
}
