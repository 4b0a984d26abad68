import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { CodeEvidenceRecord } from "../../../../shared/api/evidence/schemas.ts";

/** Code references and test reports, stored as submitted. */
export const taskEvidence = sqliteTable(
  "task_evidence",
  {
    position: integer("position").primaryKey(),
    taskId: text("task_id").notNull(),
    record: text("record", { mode: "json" }).$type<CodeEvidenceRecord>().notNull(),
  },
  (table) => [index("task_evidence_task").on(table.taskId)],
);

/** The latest result of each check on a commit. Only the signed GitHub webhook writes to this table. */
export const ciRuns = sqliteTable(
  "ci_runs",
  {
    repository: text("repository").notNull(),
    commit: text("commit_hash").notNull(),
    check: text("check_key").notNull(),
    name: text("name").notNull(),
    conclusion: text("conclusion"),
    reportedAt: integer("reported_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.repository, table.commit, table.check] })],
);

export const withoutRowid = [ciRuns];
