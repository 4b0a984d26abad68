import type { taskExportColumns } from "../../../shared/api/import-export/schemas.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { findMember } from "../access/members.ts";
import { findProjectById, getProjectRole, requireVisibleProject } from "../access/projects.ts";
import { createWorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { requireStatus } from "../work/projects/statuses.ts";
import { findTaskById } from "../work/tasks/find.ts";
import { listTaskRelations } from "../work/tasks/relations.ts";
import { type TaskRow, tasks } from "../work/tasks/schema.ts";
import { INSERTION_ORDER, listRowsAfter } from "./keyset-pagination.ts";

const TASKS_PER_CALL = 100;

type Cells<Columns> = { -readonly [Column in keyof Columns]: string };

function toTaskCells(workspace: Actor, task: TaskRow): Cells<typeof taskExportColumns> {
  const assignee = task.assigneeId ? findMember(workspace, task.assigneeId) : undefined;
  const blockers = listTaskRelations(workspace, task.id)
    .filter(({ type, targetId }) => type === "blocks" && targetId === task.id)
    .flatMap(({ sourceId }) => findTaskById(workspace, sourceId) ?? [])
    .filter(({ lifecycle }) => lifecycle !== "trashed");
  return [
    task.code,
    task.title,
    task.description,
    requireStatus(workspace, task.statusId).label,
    task.priority,
    assignee?.name ?? task.pendingAssignee ?? "",
    assignee?.email ?? "",
    task.dueOn ?? "",
    task.labels.join(", "),
    blockers.map(({ code }) => code).join(", "),
    String(task.lifecycle === "archived"),
    findProjectById(workspace, task.projectId)?.name ?? "",
    task.externalKey ?? "",
    formatTimestamp(task.createdAt),
    formatTimestamp(task.updatedAt),
    task.id,
  ];
}

export const taskExportFeature = defineWorkspaceFeature({
  calls: {
    exportTaskRows: disableAutoTransaction<WorkspaceCallHandlers["exportTaskRows"]>(
      (workspace, { caller, projectId, after }) => {
        const context = createWorkspaceContext(workspace, caller);
        if (projectId) requireVisibleProject(context, projectId);
        const shouldExport = (task: TaskRow) =>
          task.lifecycle !== "trashed" &&
          (projectId ? task.projectId === projectId : getProjectRole(context, task.projectId));
        const { rows, next: nextKey } = listRowsAfter(workspace, tasks, [INSERTION_ORDER], after, TASKS_PER_CALL);
        return { rows: rows.filter(shouldExport).map((task) => toTaskCells(workspace, task)), next: nextKey };
      },
    ),
  },
});
