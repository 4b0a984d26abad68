import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { generationStatuses, type TraceStep } from "../../../shared/api/panel-records/schemas.ts";
import type { Panel } from "../../../shared/api/panels/schemas.ts";
import { type PanelFailure, panelSteps } from "../../../shared/api/panels/schemas.ts";
import { panelTemplateNames } from "../../../shared/api/panels/templates.ts";

const createProjectRecordColumns = () => ({
  id: text("id").primaryKey(),
  projectId: text("project_id").notNull(),
  name: text("name").notNull(),
  createdAt: integer("created_at").notNull(),
  updatedAt: integer("updated_at").notNull(),
});

export const discussions = sqliteTable("discussions", {
  ...createProjectRecordColumns(),
  /** The number of shared runs, which is also the position of the newest one. */
  runCount: integer("run_count").notNull(),
  panel: text("panel", { mode: "json" }).$type<Omit<Panel, "name">>().notNull(),
});
export type DiscussionRow = typeof discussions.$inferSelect;

/** Access control data for each run. The run's turns are stored in its own Durable Object. */
export const panelRuns = sqliteTable(
  "discussion_runs",
  {
    id: text("id").primaryKey(),
    discussionId: text("discussion_id"),
    projectId: text("project_id"),
    /** Set instead of `discussionId` for a private run of a template. */
    template: text("template", { enum: panelTemplateNames }),
    /** Set while the run is private to this member. */
    ownerId: text("owner_id"),
    position: integer("position"),
    /** The last attempt whose results were persisted. The next three columns reference those results. */
    persistedAttempt: integer("filed_pass"),
    transcriptId: text("transcript_id"),
    documentId: text("document_id"),
    traceId: text("trace_id"),
    /** True if the run is deleted and its Durable Object is pending erasure. */
    isPendingDeletion: integer("doomed", { mode: "boolean" }).notNull().default(false),
  },
  (table) => [
    index("discussion_runs_discussion").on(table.discussionId),
    index("discussion_runs_owner").on(table.ownerId).where(sql`owner_id IS NOT NULL`),
    index("discussion_runs_doomed").on(table.id).where(sql`doomed = 1`),
  ],
);
export type PanelRunRow = typeof panelRuns.$inferSelect;

export const actors = sqliteTable(
  "actors",
  {
    ...createProjectRecordColumns(),
    externalId: text("external_id"),
    agentId: text("agent_id"),
    instructions: text("instructions"),
    tags: text("tags", { mode: "json" }).$type<Record<string, string>>().notNull(),
  },
  (table) => [uniqueIndex("actors_external").on(table.externalId, table.projectId)],
);
export type ActorRow = typeof actors.$inferSelect;

export const discussionTools = sqliteTable("discussion_tools", {
  ...createProjectRecordColumns(),
  discussionId: text("discussion_id").notNull(),
  description: text("description"),
  parameters: text("parameters", { mode: "json" }).$type<Record<string, unknown>>(),
});
export type DiscussionToolRow = typeof discussionTools.$inferSelect;

export const transcripts = sqliteTable("transcripts", createProjectRecordColumns(), (table) => [
  index("transcripts_project").on(table.projectId, table.id),
]);

export const transcriptTurns = sqliteTable(
  "transcript_turns",
  {
    /** Also the id that reads this turn as a document. */
    id: text("id").primaryKey(),
    transcriptId: text("transcript_id").notNull(),
    position: integer("position").notNull(),
    actorId: text("actor_id"),
    step: text("step", { enum: panelSteps }).notNull(),
    round: integer("round").notNull(),
    name: text("name").notNull(),
    content: text("content").notNull(),
  },
  (table) => [
    index("transcript_turns_order").on(table.transcriptId, table.position),
    index("transcript_turns_actor").on(table.actorId),
  ],
);

/** The trace of a run or a generation. A generation is stored only as its trace row. */
export const traces = sqliteTable(
  "traces",
  {
    id: text("id").primaryKey(),
    projectId: text("project_id"),
    parentId: text("parent_id"),
    rootId: text("root_id"),
    runId: text("run_id"),
    generationId: text("generation_id"),
    agentId: text("agent_id"),
    startedBy: text("started_by"),
    status: text("status", { enum: generationStatuses }).notNull(),
    stopReason: text("stop_reason"),
    error: text("error", { mode: "json" }).$type<PanelFailure>(),
    createdAt: integer("created_at").notNull(),
    completedAt: integer("completed_at"),
    steps: text("steps", { mode: "json" }).$type<TraceStep[]>().notNull(),
  },
  (table) => [
    index("traces_project").on(table.projectId, table.id),
    index("traces_root").on(table.rootId).where(sql`root_id IS NOT NULL`),
    index("traces_agent").on(table.agentId, table.id).where(sql`agent_id IS NOT NULL`),
    index("traces_generated").on(table.id).where(sql`generation_id IS NOT NULL`),
    index("traces_generated_project").on(table.projectId, table.id).where(sql`generation_id IS NOT NULL`),
    uniqueIndex("traces_generation").on(table.generationId).where(sql`generation_id IS NOT NULL`),
  ],
);
export type TraceRow = typeof traces.$inferSelect;

/**
 * The `total` of each unbounded list, maintained by the triggers in totals.sql. An empty `projectId` means no Project.
 */
export const listTotals = sqliteTable(
  "list_totals",
  {
    list: text("list", { enum: ["transcripts", "documents", "traces", "generations"] }).notNull(),
    projectId: text("project_id").notNull(),
    total: integer("total").notNull(),
  },
  (table) => [primaryKey({ columns: [table.list, table.projectId] })],
);

export const withoutRowid = [panelRuns, listTotals];
