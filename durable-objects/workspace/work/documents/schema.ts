import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { documentKinds } from "../../../../shared/api/documents/schemas.ts";
import { lifecycleStates } from "../../../../shared/api/tasks/schemas.ts";

export const documents = sqliteTable(
  "documents",
  {
    id: text("id").primaryKey(),
    projectId: text("project_id"),
    /** Set while the Document is private to this member. */
    ownerId: text("owner_id"),
    kind: text("kind", { enum: documentKinds }).notNull(),
    title: text("title").notNull(),
    path: text("path"),
    filename: text("filename"),
    size: integer("size").notNull(),
    lifecycle: text("lifecycle", { enum: lifecycleStates }).notNull(),
    revision: integer("revision").notNull(),
    updatedBy: text("updated_by").notNull(),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
    tags: text("tags", { mode: "json" }).$type<Record<string, string>>(),
    metadata: text("metadata", { mode: "json" }).$type<Record<string, unknown>>(),
    /** The last column, so that SQLite can read the others without scanning past this large value. */
    content: text("content").notNull(),
  },
  (table) => [
    index("documents_recent").on(table.kind, table.lifecycle, table.updatedAt, table.id),
    index("documents_project").on(table.projectId, table.kind, table.lifecycle, table.updatedAt, table.id),
    index("documents_owner").on(table.ownerId).where(sql`owner_id IS NOT NULL`),
    uniqueIndex("documents_path").on(table.path, table.projectId).where(sql`path IS NOT NULL`),
  ],
);
export type DocumentRow = typeof documents.$inferSelect;
