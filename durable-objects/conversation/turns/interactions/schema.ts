import { integer, sqliteTable, text, unique } from "drizzle-orm/sqlite-core";
import type { ApprovalReview, InteractionState } from "../../../../shared/api/discuss/parts.ts";
import type { InteractionQuestion } from "../../tool.ts";

/**
 * Clarification questions and approval requests. While one is open, its turn has ended and no in-memory state is
 * retained.
 */
export const interactions = sqliteTable("interactions", {
  id: text("id").primaryKey(),
  /** The sequence number of the response that opened the interaction. */
  turn: integer("turn").notNull(),
  messageRevision: integer("message_revision").notNull(),
  tool: text("tool").notNull(),
  state: text("state").$type<InteractionState>().notNull(),
  revision: integer("revision").notNull(),
  question: text("question", { mode: "json" }).$type<InteractionQuestion>().notNull(),
  /** Null for a clarification. */
  review: text("review", { mode: "json" }).$type<ApprovalReview | null>(),
  decision: text("decision"),
  /** The sequence number of the turn that the decision queued. */
  continuationSequence: integer("continuation"),
  expiresAt: integer("expires_at").notNull(),
  decidedAt: integer("decided_at"),
});

export type InteractionRow = typeof interactions.$inferSelect;

export const rememberedApprovals = sqliteTable(
  "remembered_approvals",
  {
    id: text("id").primaryKey(),
    /** An approval remembered for Discuss does not apply to an Agent, and vice versa. */
    agentId: text("agent_id").notNull(),
    tool: text("tool").notNull(),
    scope: text("scope").notNull(),
    label: text("label").notNull(),
    createdAt: integer("created_at").notNull(),
  },
  (table) => [unique().on(table.agentId, table.tool, table.scope)],
);
