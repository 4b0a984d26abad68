import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { taskResolutions } from "../../../../shared/api/projects/schemas.ts";
import { lifecycleStates, taskPriorities, taskRelationTypes } from "../../../../shared/api/tasks/schemas.ts";

const hasDueKey = sql`due_key IS NOT NULL`;
const isBlocked = sql`blocked AND shelf = 'open'`;
const isInProgress = sql`started AND shelf = 'open'`;

export const tasks = sqliteTable(
  "tasks",
  {
    id: text("id").primaryKey(),
    projectId: text("project_id").notNull(),
    number: integer("number").notNull(),
    code: text("code").notNull().unique(),
    title: text("title").notNull(),
    statusId: text("status_id").notNull(),
    assigneeId: text("assignee_id"),
    /** The name or e-mail of an imported assignee who has not joined yet. */
    pendingAssignee: text("pending_assignee"),
    externalKey: text("external_key"),
    priority: text("priority", { enum: taskPriorities }).notNull(),
    dueOn: text("due_on"),
    labels: text("labels", { mode: "json" }).$type<string[]>().notNull(),
    lifecycle: text("lifecycle", { enum: lifecycleStates }).notNull(),
    revision: integer("revision").notNull(),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
    completedAt: integer("completed_at"),

    // Derived columns, which let every list be served by a single index scan.
    resolution: text("resolution", { enum: taskResolutions }),
    started: integer("started", { mode: "boolean" }).notNull(),
    blocked: integer("blocked", { mode: "boolean" }).notNull(),
    listState: text("shelf", { enum: ["open", "finished", "archived", "trashed"] }).notNull(),
    /**
     * The sort key: urgency for an open Task, otherwise the time it was finished, archived or trashed. Unique, like the
     * other keys.
     */
    listSortKey: text("shelf_key").notNull(),
    /** Null unless the Task is open and has a due date. */
    dueKey: text("due_key"),
    changeKey: text("change_key").notNull(),

    /** The last column, so that SQLite can read the others without scanning past this large value. */
    description: text("description").notNull(),
  },
  (table) => [
    index("tasks_shelf").on(table.listState, table.listSortKey),
    index("tasks_shelf_project").on(table.projectId, table.listState, table.listSortKey),
    index("tasks_shelf_assignee").on(table.assigneeId, table.listState, table.listSortKey),
    index("tasks_shelf_priority").on(table.priority, table.listState, table.listSortKey),
    index("tasks_shelf_status").on(table.statusId, table.listState, table.listSortKey),
    index("tasks_shelf_column").on(table.projectId, table.statusId, table.listState, table.listSortKey),
    index("tasks_due").on(table.dueKey).where(hasDueKey),
    index("tasks_due_project").on(table.projectId, table.dueKey).where(hasDueKey),
    index("tasks_due_assignee").on(table.assigneeId, table.dueKey).where(hasDueKey),
    index("tasks_due_priority").on(table.priority, table.dueKey).where(hasDueKey),
    index("tasks_change").on(table.changeKey),
    index("tasks_change_project").on(table.projectId, table.changeKey),
    index("tasks_change_assignee").on(table.assigneeId, table.changeKey),
    index("tasks_change_priority").on(table.priority, table.changeKey),
    index("tasks_blocked").on(table.listSortKey).where(isBlocked),
    index("tasks_blocked_project").on(table.projectId, table.listSortKey).where(isBlocked),
    index("tasks_blocked_assignee").on(table.assigneeId, table.listSortKey).where(isBlocked),
    index("tasks_started").on(table.changeKey).where(isInProgress),
    index("tasks_started_project").on(table.projectId, table.changeKey).where(isInProgress),
    index("tasks_started_assignee").on(table.assigneeId, table.changeKey).where(isInProgress),
    index("tasks_external_key").on(table.externalKey).where(sql`external_key IS NOT NULL`),
    index("tasks_pending_assignee").on(table.pendingAssignee).where(sql`pending_assignee IS NOT NULL`),
  ],
);
export type TaskRow = typeof tasks.$inferSelect;

export type TaskPatch = Partial<
  Pick<
    TaskRow,
    | "title"
    | "description"
    | "statusId"
    | "assigneeId"
    | "pendingAssignee"
    | "externalKey"
    | "priority"
    | "dueOn"
    | "labels"
    | "lifecycle"
    | "createdAt"
    | "updatedAt"
    | "completedAt"
  >
>;

/**
 * One row per Task and lowercase label, with copies of the Task's sort keys. Maintained by the triggers in labels.sql.
 */
export const taskLabels = sqliteTable(
  "task_labels",
  {
    taskId: text("task_id").notNull(),
    label: text("label").notNull(),
    listState: text("shelf").notNull(),
    listSortKey: text("shelf_key").notNull(),
    dueKey: text("due_key"),
    changeKey: text("change_key").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.label] }),
    index("task_labels_shelf").on(table.label, table.listState, table.listSortKey),
    index("task_labels_due").on(table.label, table.dueKey).where(hasDueKey),
    index("task_labels_change").on(table.label, table.changeKey),
  ],
);

export const taskRelations = sqliteTable(
  "task_relations",
  {
    id: text("id").primaryKey(),
    sourceId: text("source_id").notNull(),
    targetId: text("target_id").notNull(),
    type: text("type", { enum: taskRelationTypes }).notNull(),
  },
  (table) => [
    uniqueIndex("task_relations_source").on(table.sourceId, table.type, table.targetId),
    index("task_relations_target").on(table.targetId, table.type),
  ],
);
export type RelationRow = typeof taskRelations.$inferSelect;

export const taskComments = sqliteTable(
  "task_comments",
  {
    id: text("id").primaryKey(),
    taskId: text("task_id").notNull(),
    number: integer("number").notNull(),
    authorId: text("author_id").notNull(),
    actor: text("actor").notNull(),
    /** Set if an Agent wrote the comment at the author's request. */
    agentName: text("agent_name"),
    revision: integer("revision").notNull(),
    createdAt: integer("created_at").notNull(),
    editedAt: integer("edited_at"),
    deletedAt: integer("deleted_at"),
    body: text("body").notNull(),
  },
  (table) => [uniqueIndex("task_comments_number").on(table.taskId, table.number)],
);
export type CommentRow = typeof taskComments.$inferSelect;

export const withoutRowid = [taskLabels, taskRelations];
