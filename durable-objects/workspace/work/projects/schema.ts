import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { statusCategories, taskResolutions } from "../../../../shared/api/projects/schemas.ts";

export const projectLabels = sqliteTable(
  "project_labels",
  { projectId: text("project_id").notNull(), name: text("name").notNull() },
  (table) => [primaryKey({ columns: [table.projectId, table.name] })],
);

export const statuses = sqliteTable(
  "statuses",
  {
    id: text("id").primaryKey(),
    projectId: text("project_id"),
    label: text("label").notNull(),
    category: text("category", { enum: statusCategories }).notNull(),
    resolution: text("resolution", { enum: taskResolutions }),
    position: integer("position").notNull(),
    revision: integer("revision").notNull(),
  },
  (table) => [index("statuses_project").on(table.projectId)],
);
export type StatusRow = typeof statuses.$inferSelect;

/** Counts of active Tasks, updated on each write so that no query has to count rows. */
export const taskCounts = sqliteTable(
  "task_counts",
  {
    projectId: text("project_id").notNull(),
    statusId: text("status_id").notNull(),
    count: integer("count").notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.statusId] })],
);

export const withoutRowid = [projectLabels, statuses, taskCounts];
