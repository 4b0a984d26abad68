import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/**
 * The files that count against the storage quota. Their names are in the member's Conversation, and their contents in R2.
 */
export const storedFiles = sqliteTable(
  "stored_files",
  {
    id: text("id").primaryKey(),
    membershipId: text("membership_id").notNull(),
    bytes: integer("bytes").notNull(),
  },
  (table) => [index("stored_files_member").on(table.membershipId)],
);

export const withoutRowid = [storedFiles];
