import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Receipt } from "../../../../shared/api/core/receipts.ts";
import type { TaskPatch } from "../tasks/schema.ts";

/** Receipts with a null `ownerId`, newest first, form the Workspace's activity feed. */
export const operationReceipts = sqliteTable(
  "receipts",
  {
    sequence: integer("sequence").primaryKey(),
    id: text("id").notNull().unique(),
    /** Set if the change is private to this member. */
    ownerId: text("owner_id"),
    projectId: text("project_id"),
    taskId: text("task_id"),
    committedAt: integer("committed_at").notNull(),
    receipt: text("receipt", { mode: "json" }).$type<Receipt>().notNull(),
    /** The patch that reverts the change to the Task. */
    inverse: text("inverse", { mode: "json" }).$type<TaskPatch>(),
  },
  (table) => [
    index("receipts_owner").on(table.ownerId),
    index("receipts_project").on(table.projectId),
    index("receipts_task").on(table.taskId).where(sql`task_id IS NOT NULL`),
  ],
);
