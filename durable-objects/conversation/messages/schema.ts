import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { MessagePart } from "../../../shared/api/discuss/parts.ts";
import type { DiscussMessage, MessageAuthor, ResponseRunState } from "../../../shared/api/discuss/schemas.ts";

/** Sequence numbers are contiguous, and `created_at` never decreases as `sequence` increases. */
export const conversationMessages = sqliteTable("messages", {
  sequence: integer("sequence").primaryKey(),
  id: text("id").notNull().unique(),
  revision: integer("revision").notNull(),
  parentId: text("parent_id"),
  role: text("role").$type<DiscussMessage["role"]>().notNull(),
  kind: text("kind").$type<DiscussMessage["kind"]>().notNull(),
  state: text("state").$type<DiscussMessage["state"]>().notNull(),
  runState: text("run_state").$type<ResponseRunState>(),
  author: text("author", { mode: "json" }).$type<MessageAuthor | null>(),
  /**
   * The number of messages up to and including this one that the member did not write. The difference between two rows
   * gives an unread count without a scan.
   */
  incomingCount: integer("incoming_count").notNull(),
  createdAt: integer("created_at").notNull(),
  finalizedAt: integer("finalized_at"),
  parts: text("parts", { mode: "json" }).$type<MessagePart[]>().notNull(),
  content: text("content").notNull(),
});

export type ConversationMessageRow = typeof conversationMessages.$inferSelect;
