// Maintains a Task's row, counts, blocked flags and search entry. Callers check permissions, record receipts and
// publish invalidations.
import { eq, sql } from "drizzle-orm";
import { createId } from "../../../../shared/api/core/ids.ts";
import { taskPriorities } from "../../../../shared/api/tasks/schemas.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../../actor/actor.ts";
import { toSortableNumber } from "../../../sql/conditions.ts";
import { type ProjectRow, projects } from "../../access/schema.ts";
import { removeFromSearchIndex } from "../../search-index/entries.ts";
import { taskEvidence } from "../code-evidence/schema.ts";
import { projectLabels, taskCounts } from "../projects/schema.ts";
import { getInitialStatus, isStartedCategory, requireStatus } from "../projects/statuses.ts";
import { operationReceipts } from "../receipts/schema.ts";
import { indexTask } from "../search-entries.ts";
import { listTaskRelations, refreshBlockedTasks, removeRelation } from "./relations.ts";
import { type TaskPatch, type TaskRow, taskComments, tasks } from "./schema.ts";

const getStatements = definePreparedStatements((db) => {
  const { id, projectId, number, code, blocked, ...mutableColumns } = createPlaceholders(tasks);
  return {
    insert: db
      .insert(tasks)
      .values({ id, projectId, number, code, blocked, ...mutableColumns })
      .prepare(),
    update: db.update(tasks).set(mutableColumns).where(eq(tasks.id, id)).prepare(),
    allocateNumber: db
      .update(projects)
      .set({ lastTaskNumber: sql`${projects.lastTaskNumber} + 1` })
      .where(eq(projects.id, projectId))
      .returning({ number: projects.lastTaskNumber })
      .prepare(),
    adjustCount: db
      .insert(taskCounts)
      .values(createPlaceholders(taskCounts))
      .onConflictDoUpdate({
        target: [taskCounts.projectId, taskCounts.statusId],
        set: { count: sql`${taskCounts.count} + excluded.count` },
      })
      .prepare(),
    addLabel: db.insert(projectLabels).values(createPlaceholders(projectLabels)).onConflictDoNothing().prepare(),
  };
});

type DerivedColumn = "resolution" | "started" | "listState" | "listSortKey" | "dueKey" | "changeKey";

function computeDerivedColumns(workspace: Actor, task: Omit<TaskRow, DerivedColumn>): TaskRow {
  const { category, resolution } = requireStatus(workspace, task.statusId);
  const completedAt = resolution ? (task.completedAt ?? task.updatedAt) : null;
  const listState = task.lifecycle !== "active" ? task.lifecycle : resolution ? "finished" : "open";
  const tieBreaker = `${String(task.number).padStart(8, "0")}${task.code}`;
  const urgency = taskPriorities.length - taskPriorities.indexOf(task.priority);
  const closedAt = (listState === "finished" && completedAt) || task.updatedAt;
  return {
    ...task,
    completedAt,
    resolution,
    started: isStartedCategory(category),
    listState,
    listSortKey: (listState === "open" ? `${urgency}${task.dueOn ?? "~"}` : toSortableNumber(closedAt)) + tieBreaker,
    dueKey: listState === "open" && task.dueOn ? `${task.dueOn}${urgency}${tieBreaker}` : null,
    changeKey: toSortableNumber(task.updatedAt) + tieBreaker,
  };
}

function adjustTaskCount(workspace: Actor, { projectId, statusId, lifecycle }: TaskRow, delta: 1 | -1): void {
  if (lifecycle === "active") getStatements(workspace).adjustCount.run({ projectId, statusId, count: delta });
}

function addProjectLabels(workspace: Actor, { projectId, labels }: TaskRow): void {
  for (const name of labels) getStatements(workspace).addLabel.run({ projectId, name });
}

/** Inserts a fully specified Task, such as one from an archive. */
export function storeTask(workspace: Actor, fields: Omit<TaskRow, DerivedColumn>): TaskRow {
  const task = computeDerivedColumns(workspace, fields);
  getStatements(workspace).insert.run(task);
  adjustTaskCount(workspace, task, 1);
  addProjectLabels(workspace, task);
  indexTask(workspace, task);
  return task;
}

/** `fields` must not contain undefined values. */
export function insertTask(workspace: Actor, project: ProjectRow, fields: TaskPatch & { title: string }): TaskRow {
  const now = workspace.now();
  const { number } = getStatements(workspace).allocateNumber.get({ projectId: project.id });
  return storeTask(workspace, {
    id: createId("task", now),
    projectId: project.id,
    number,
    code: `${project.key}-${number}`,
    description: "",
    statusId: fields.statusId ?? getInitialStatus(workspace, project.id).id,
    assigneeId: null,
    pendingAssignee: null,
    externalKey: null,
    priority: "none",
    dueOn: null,
    labels: [],
    lifecycle: "active",
    blocked: false,
    revision: 1,
    createdAt: now,
    updatedAt: now,
    completedAt: null,
    ...fields,
  });
}

const indexedFields = ["title", "description", "labels", "externalKey", "lifecycle"] as const;

export function updateTask(workspace: Actor, before: TaskRow, patch: TaskPatch): TaskRow {
  const task = computeDerivedColumns(workspace, {
    ...before,
    updatedAt: workspace.now(),
    ...patch,
    revision: before.revision + 1,
  });
  getStatements(workspace).update.run(task);
  if (task.statusId !== before.statusId || task.lifecycle !== before.lifecycle) {
    adjustTaskCount(workspace, before, -1);
    adjustTaskCount(workspace, task, 1);
  }
  if (patch.labels) addProjectLabels(workspace, task);
  if ((task.listState === "open") !== (before.listState === "open")) refreshBlockedTasks(workspace, task.id);
  if (indexedFields.some((field) => task[field] !== before[field])) indexTask(workspace, task);
  return task;
}

/** Permanently deletes the Task with its comments, relations and activity. */
export function deleteTask(workspace: Actor, task: TaskRow): void {
  const { db } = workspace;
  for (const relation of listTaskRelations(workspace, task.id)) removeRelation(workspace, relation);
  const deletedComments = db
    .delete(taskComments)
    .where(eq(taskComments.taskId, task.id))
    .returning({ id: taskComments.id })
    .all();
  for (const { id } of [task, ...deletedComments]) removeFromSearchIndex(workspace, id);
  for (const table of [operationReceipts, taskEvidence]) db.delete(table).where(eq(table.taskId, task.id)).run();
  db.delete(tasks).where(eq(tasks.id, task.id)).run();
  adjustTaskCount(workspace, task, -1);
}
