import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { projectRoles } from "../../../shared/api/projects/schemas.ts";
import type { TaskPatch } from "../work/tasks/schema.ts";

export const taskImports = sqliteTable(
  "task_imports",
  {
    id: text("id").primaryKey(),
    projectId: text("project_id").notNull(),
    membershipId: text("membership_id").notNull(),
    filename: text("filename").notNull(),
    state: text("state", { enum: ["running", "completed", "undoing", "undone"] }).notNull(),
    rows: integer("rows").notNull(),
    created: integer("created").notNull(),
    updated: integer("updated").notNull(),
    skipped: integer("skipped").notNull(),
    kept: integer("kept").notNull(),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
  },
  (table) => [index("task_imports_project").on(table.projectId, table.id)],
);
export type TaskImportRow = typeof taskImports.$inferSelect;

/** Maps each field name to a short hash of its value. */
export type FieldHashes = Record<string, string>;

/** Maps a row of an imported file to its Task, with hashes of the row's fields at the last import. */
export const importedTasks = sqliteTable(
  "imported_tasks",
  {
    projectId: text("project_id").notNull(),
    identity: text("identity").notNull(),
    taskId: text("task_id").notNull(),
    fieldHashes: text("prints", { mode: "json" }).$type<FieldHashes>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.identity] })],
);

/** `writtenHashes` covers the fields that the import wrote. Undo applies only while the Task still matches them. */
export type ImportChange =
  | { type: "created"; identity: string; writtenHashes: FieldHashes }
  | { type: "updated"; identity: string; writtenHashes: FieldHashes; before: TaskPatch; previousHashes: FieldHashes }
  | { type: "linked" };

/** The undo log: changes of an import that have not been reverted. */
export const importChanges = sqliteTable(
  "task_import_changes",
  {
    importId: text("import_id").notNull(),
    /** The id of a Task or a relation. */
    subjectId: text("subject_id").notNull(),
    /** An `ImportChange` in the stored form of `importChangeKeyMapping`. */
    change: text("change", { mode: "json" }).$type<object>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.importId, table.subjectId] })],
);

/** Project roles from an archive, for people who have not joined this Workspace yet. */
export const pendingProjectRoles = sqliteTable(
  "waiting_project_roles",
  {
    email: text("email").notNull(),
    projectId: text("project_id").notNull(),
    role: text("role", { enum: projectRoles }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.email, table.projectId] })],
);

export const withoutRowid = [taskImports, importChanges, pendingProjectRoles];
