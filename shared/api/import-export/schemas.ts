import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import type { TaskPriority } from "../tasks/schemas.ts";

export type ImportedPriority = TaskPriority;

/** The fields to which a column can be mapped. */
export const backlogFields = [
  "title",
  "key",
  "description",
  "status",
  "status_category",
  "resolution",
  "completed",
  "archived",
  "priority",
  "assignee",
  "assignee_email",
  "due",
  "labels",
  "blocked_by",
  "blocks",
  "task_id",
] as const;
export const backlogFieldSchema = z.enum(backlogFields);
export type BacklogField = z.infer<typeof backlogFieldSchema>;

export const dateOrderSchema = z.enum(["dmy", "mdy"]);
export type DateOrder = z.infer<typeof dateOrderSchema>;

const importProblemSchema = z.object({
  row: z.int().describe("As a spreadsheet numbers it"),
  column: z.string().nullable(),
  message: z.string(),
  row_skipped: z.boolean().describe("Otherwise the row was imported without that value"),
});
export type ImportProblem = z.infer<typeof importProblemSchema>;

const importCountsShape = {
  created: z.int(),
  updated: z.int(),
  skipped: z.int().describe("Rows that changed nothing, or could not be imported"),
};

export const importResultSchema = z.object({
  ...importCountsShape,
  import_id: idSchema.nullable().describe("Null for a dry run"),
  waiting_assignees: z.array(z.string()).describe("Kept on their Tasks, and matched when they join"),
  problems: z.array(importProblemSchema),
  problem_count: z.int(),
});
export type ImportResult = z.infer<typeof importResultSchema>;

export const importPreviewSchema = z.object({
  sheets: z.array(z.string()),
  sheet: z.string().nullable(),
  encoding: z.string().nullable().describe("Null for a workbook"),
  header_row: z.int(),
  rows: z.int(),
  columns: z
    .array(z.object({ number: z.int(), header: z.string(), field: backlogFieldSchema.nullable(), example: z.string() }))
    .describe("Every column that is mapped or holds a value"),
  statuses: z.array(z.object({ name: z.string(), rows: z.int(), status_id: idSchema, recognised: z.boolean() })),
  date_question: z.string().nullable().describe("A due date that reads both ways. Answer with `date_order`"),
});
export type ImportPreview = z.infer<typeof importPreviewSchema>;

export const taskImportSchema = z.object({
  id: idSchema,
  project_id: idSchema,
  filename: z.string(),
  state: z.enum(["running", "completed", "interrupted", "undoing", "undone"]),
  rows: z.int(),
  ...importCountsShape,
  kept: z.int().describe("Tasks that undo left alone, because they had changed since"),
  created_at: timestampSchema,
});
export type TaskImport = z.infer<typeof taskImportSchema>;

/** The Task fields parsed from one row. A field is absent if the file lacks it or its value could not be parsed. */
export interface ImportedFields {
  title: string;
  description?: string;
  statusId?: string;
  priority?: ImportedPriority;
  /** An e-mail address, a name, or both. */
  assignee?: string[];
  dueOn?: string | null;
  labels?: string[];
  archived?: boolean;
}

export interface ImportedRow {
  row: number;
  /** A key that identifies this row in every later export from the same tracker. */
  identity: string;
  oldKey?: string;
  /** Present in a file that Colloquy exported. */
  taskId?: string;
  fields: ImportedFields;
}

/** A blocking relation between a row's Task and another Task. */
export interface ImportedLink {
  row: number;
  column: string | null;
  field: "blocked_by" | "blocks";
  identity: string;
  /** The other Task's name as written in the cell, and its `identity` if it is in the same file. */
  other: { name: string; identity?: string };
}

export type BacklogStage = "backlog" | "todo" | "in_progress" | "in_review" | "done" | "cancelled";

export interface BacklogStatus {
  id: string;
  label: string;
  stage: BacklogStage;
  /** Whether a new Task starts in this status. */
  isDefault: boolean;
}

export interface ImportBatchResult {
  created: number;
  updated: number;
  /** Assignees that match no member with access to the Project. */
  waiting: string[];
}

/** The header row of a Task export. The importer reads such a file without a column mapping. */
export const taskExportColumns = [
  "Code",
  "Title",
  "Description",
  "Status",
  "Priority",
  "Assignee",
  "Assignee email",
  "Due date",
  "Labels",
  "Blocked by",
  "Archived",
  "Project",
  "Imported key",
  "Created",
  "Updated",
  "Colloquy ID",
] as const;

export const ARCHIVE_FORMAT = "colloquy.workspace";

const archivedMemberSchema = z.object({
  id: idSchema,
  name: z.string().max(200),
  email: z.string().max(320).nullable(),
});
export type ArchivedMember = z.infer<typeof archivedMemberSchema>;

/**
 * An archive is gzipped JSON Lines: this header, then lines that match `archiveLineSchema`. The last line holds the
 * record count.
 */
export const archiveHeaderSchema = z.object({
  format: z.literal(ARCHIVE_FORMAT),
  version: z.literal(1, "This archive comes from another version of Colloquy"),
  archive_id: idSchema,
  exported_at: timestampSchema,
  workspace: z.object({ id: idSchema, name: z.string() }),
  members: z.array(archivedMemberSchema),
});
export type ArchiveHeader = z.infer<typeof archiveHeaderSchema>;

export const archiveLineSchema = z.union([
  z.object({ records: z.int() }),
  z.object({ section: z.string(), record: z.unknown() }),
]);

export const archiveImportResultSchema = z.object({
  records: z.record(z.string(), z.int()).describe("How many of each kind the archive held"),
});
