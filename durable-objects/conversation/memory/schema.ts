import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const notes = sqliteTable("notes", {
  id: text("id").primaryKey(),
  sourceMessageId: text("source_message_id").notNull(),
  text: text("text").notNull(),
  createdAt: integer("created_at").notNull(),
});

export type NoteRow = typeof notes.$inferSelect;
