import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/**
 * One version of a record that only its owner can see: a proposal, draft, result set, selection, view or collection.
 */
export const privateVersions = sqliteTable(
  "private_versions",
  {
    id: text("id").notNull(),
    version: integer("version").notNull(),
    kind: text("kind").notNull(),
    ownerId: text("owner_id").notNull(),
    /** The Project ids that the creating credential was scoped to, or null if it was unscoped. */
    projectScope: text("narrowing"),
    expiresAt: integer("expires_at").notNull(),
    data: text("data", { mode: "json" }).notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.id, table.version] }),
    index("private_versions_owner").on(table.ownerId, table.kind, table.expiresAt),
    index("private_versions_expiry").on(table.expiresAt),
  ],
);
