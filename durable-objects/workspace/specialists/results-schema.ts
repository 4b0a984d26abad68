import { index, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** The Projects that each member's specialist results were derived from. */
export const reportedProjects = sqliteTable(
  "reported_projects",
  { membershipId: text("membership_id").notNull(), projectId: text("project_id").notNull() },
  (table) => [
    primaryKey({ columns: [table.membershipId, table.projectId] }),
    index("reported_projects_project").on(table.projectId),
  ],
);
