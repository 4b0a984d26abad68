import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { ItemAuthor, MessageChannel } from "../../shared/api/items/schemas.ts";

/** One row per item, created by the item's first post. */
export const itemThreads = sqliteTable(
  "threads",
  {
    id: integer("id").primaryKey(),
    itemType: text("item_type").notNull(),
    itemId: text("item_id").notNull(),
    lastSequence: integer("last_sequence").notNull(),
  },
  (table) => [
    uniqueIndex("threads_item").on(table.itemType, table.itemId),
    index("threads_latest").on(table.lastSequence),
  ],
);

export const itemMessages = sqliteTable(
  "messages",
  {
    sequence: integer("sequence").primaryKey(),
    /** The message id without its conversation id prefix. */
    idSuffix: text("tail").notNull().unique(),
    threadId: integer("thread_id").notNull(),
    /** The container's change counter when the message or its reactions last changed. */
    changed: integer("changed").notNull(),
    author: text("author", { mode: "json" }).$type<ItemAuthor>().notNull(),
    revision: integer("revision").notNull(),
    via: text("via").$type<MessageChannel>(),
    replyTo: integer("reply_to"),
    /** Key of the receipt for the original post. Null for imported messages. */
    clientId: text("client_id"),
    createdAt: integer("created_at").notNull(),
    editedAt: integer("edited_at"),
    deletedAt: integer("deleted_at"),
    body: text("body"),
  },
  (table) => [index("messages_thread").on(table.threadId), index("messages_changed").on(table.threadId, table.changed)],
);

/** The result of each write that had an idempotency key. Receipts never expire. */
export const itemWriteReceipts = sqliteTable("receipts", {
  clientId: text("client_id").primaryKey(),
  /** Null if the key was voided before its write arrived. */
  sequence: integer("sequence"),
  /** Null once the message is deleted. */
  fingerprint: text("fingerprint"),
});

export const itemReactions = sqliteTable(
  "reactions",
  {
    sequence: integer("sequence").notNull(),
    emoji: text("emoji").notNull(),
    memberId: text("member_id").notNull(),
    name: text("name").notNull(),
    /** The container's change counter when the reaction was added. */
    position: integer("position").notNull(),
  },
  (table) => [primaryKey({ columns: [table.sequence, table.emoji, table.memberId] })],
);

export const withoutRowid = [itemWriteReceipts, itemReactions];

export type ItemMessageRow = typeof itemMessages.$inferSelect;
export type ItemThreadRow = typeof itemThreads.$inferSelect;
