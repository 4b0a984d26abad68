import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { PanelRunSummary } from "../../../api/panels/schemas.ts";

/** The shared runs of each discussion. Positions are consecutive from 1, so that an offset becomes an index seek. */
export const runIndex = sqliteTable(
  "run_index",
  {
    workspaceId: text("workspace_id").notNull(),
    runId: text("run_id").notNull(),
    discussionId: text("discussion_id").notNull(),
    position: integer("position").notNull(),
    summary: text("summary", { mode: "json" }).$type<PanelRunSummary>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.workspaceId, table.runId] }),
    index("run_index_order").on(table.workspaceId, table.discussionId, table.position),
  ],
);
