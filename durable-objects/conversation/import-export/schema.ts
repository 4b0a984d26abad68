import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** The messages of an import in progress. The primary key gives their final order. */
export const stagedMessages = sqliteTable(
  "staged_messages",
  {
    importId: text("import_id").notNull(),
    createdAt: integer("created_at").notNull(),
    line: integer("line").notNull(),
    role: text("role", { enum: ["user", "assistant"] }).notNull(),
    content: text("content").notNull(),
  },
  (table) => [primaryKey({ columns: [table.importId, table.createdAt, table.line] })],
);

export const withoutRowid = [stagedMessages];
