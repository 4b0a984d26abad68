import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Maps a `search_index` row to its resource. An edit inserts a new row, so a higher `position` is more recent. */
export const searchEntries = sqliteTable("search_entries", {
  position: integer("position").primaryKey(),
  resourceId: text("resource_id").notNull().unique(),
  type: text("type", { enum: ["project", "task", "document", "comment"] }).notNull(),
});
export type SearchEntryType = (typeof searchEntries.$inferSelect)["type"];
