import { requireFound } from "../../../../shared/api/core/errors.ts";
import type { Task, TaskLink, TaskRelation, TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { formatNullableTimestamp, formatRowTimestamps } from "../../../../shared/utilities/time.ts";
import type { Actor } from "../../../actor/actor.ts";
import { getMemberName } from "../../access/members.ts";
import { findProjectById } from "../../access/projects.ts";
import { requireStatus, toStatusSummary } from "../projects/statuses.ts";
import { findTaskById } from "./find.ts";
import { listOpenBlockers } from "./relations.ts";
import type { RelationRow, TaskRow } from "./schema.ts";

type TaskLinkRow = Pick<TaskRow, "id" | "code" | "title" | "statusId" | "assigneeId">;

const toTaskLink = (workspace: Actor, { id, code, title, statusId, assigneeId }: TaskLinkRow): TaskLink => ({
  id,
  code,
  title,
  status: toStatusSummary(requireStatus(workspace, statusId)),
  assignee: assigneeId ? { id: assigneeId, name: getMemberName(workspace, assigneeId) } : null,
});

export const toTaskSummary = (workspace: Actor, task: Omit<TaskRow, "description">): TaskSummary => ({
  ...toTaskLink(workspace, task),
  workspace_id: workspace.name,
  project_id: task.projectId,
  task_number: task.number,
  status_id: task.statusId,
  assignee_actor_id: task.assigneeId,
  pending_assignee: task.pendingAssignee,
  external_key: task.externalKey,
  priority: task.priority,
  due_on: task.dueOn,
  labels: task.labels,
  blocked_by: task.blocked ? listOpenBlockers(workspace, task.id).map((blocker) => toTaskLink(workspace, blocker)) : [],
  resolution: task.resolution,
  completed_at: formatNullableTimestamp(task.completedAt),
  lifecycle: task.lifecycle,
  revision: task.revision,
  ...formatRowTimestamps(task),
});

export function toTaskView(workspace: Actor, task: TaskRow): Task {
  const { id, key, name } = requireFound(findProjectById(workspace, task.projectId), "The Project");
  return { ...toTaskSummary(workspace, task), description: task.description, project: { id, key, name } };
}

export function toRelationView(
  workspace: Actor,
  task: TaskRow,
  { id, sourceId, targetId, type }: RelationRow,
): TaskRelation {
  const relatedTask = requireFound(
    findTaskById(workspace, sourceId === task.id ? targetId : sourceId),
    "The related Task",
  );
  return {
    id,
    project_id: task.projectId,
    source_task_id: sourceId,
    target_task_id: targetId,
    type,
    other: toTaskLink(workspace, relatedTask),
  };
}
