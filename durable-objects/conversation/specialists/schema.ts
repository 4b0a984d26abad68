import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { SpecialistId, SpecialistResultPart, SpecialistRun } from "../../../shared/api/specialists/schemas.ts";
import type { AgentStep } from "../../../shared/server/models/tool-loop.ts";
import { createKeyMapping } from "../../../shared/utilities/key-mapping.ts";
import { defineMappedJsonColumn } from "../json-column.ts";
import type { Analysis, SpecialistAssignment } from "./analyzers/analysis.ts";

/** The state that a new instance needs to resume a run. Cleared when the run ends. */
export interface SpecialistProgress {
  analysis?: Analysis;
  steps: AgentStep[];
  /** The model's report, once it has written one. */
  comment?: string;
  /** The member's last answer, until the step that asked has consumed it. */
  answer?: string;
  /** True while a model request has been sent and its reply is not yet stored. */
  awaitingModel?: boolean;
  /** The number of attempts since progress was last stored. */
  attempts: number;
}

export const specialistProgressKeys = createKeyMapping<SpecialistProgress>({ analysis: "survey" });

export const specialistRuns = sqliteTable(
  "specialist_runs",
  {
    id: text("id").primaryKey(),
    parentRunId: text("parent_run_id"),
    definitionId: text("definition_id").$type<SpecialistId>().notNull(),
    deliveryMode: text("delivery_mode").$type<SpecialistResultPart["delivery_mode"]>().notNull(),
    state: text("state").$type<SpecialistRun["state"]>().notNull(),
    summary: text("summary").notNull(),
    errorCode: text("error_code"),
    usedCredits: integer("used_credits").notNull(),
    interaction: text("interaction", { mode: "json" }).$type<SpecialistRun["interaction"] | null>(),
    /** The last accepted answer, which makes a repeated resume request idempotent. */
    lastAnswer: text("last_answer", { mode: "json" }).$type<{ interruptId: string; answer: string } | null>(),
    completionMessageId: text("completion_message_id"),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
    assignment: text("assignment", { mode: "json" }).$type<SpecialistAssignment>().notNull(),
    progress: defineMappedJsonColumn("progress", specialistProgressKeys).notNull(),
  },
  (table) => [index("specialist_runs_state").on(table.state)],
);

/** The Projects that each posted result was derived from. Like the message, these rows outlive the run. */
export const specialistResultSources = sqliteTable(
  "specialist_result_sources",
  { projectId: text("project_id").notNull(), messageId: text("message_id").notNull() },
  (table) => [primaryKey({ columns: [table.projectId, table.messageId] })],
);

export type SpecialistRunRow = typeof specialistRuns.$inferSelect;
