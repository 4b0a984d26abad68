import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { AppManifest, AppSummary } from "../../../shared/api/capabilities/schemas.ts";
import { inboxKinds } from "../../../shared/api/inbox/schemas.ts";
import type { ResourceRef } from "../../../shared/api/items/schemas.ts";

export const itemApps = sqliteTable("item_apps", {
  appId: text("app_id").primaryKey(),
  url: text("url").notNull(),
  issuer: text("issuer").notNull(),
  summary: text("summary", { mode: "json" }).$type<AppSummary>().notNull(),
  manifest: text("manifest", { mode: "json" }).$type<AppManifest>().notNull(),
});

/** One row per container that has messages. `conversationId` is the prefix of its message ids. */
export const itemContainers = sqliteTable(
  "item_containers",
  {
    conversationId: text("conversation_id").primaryKey(),
    type: text("type").notNull(),
    id: text("id").notNull(),
  },
  (table) => [uniqueIndex("item_containers_ref").on(table.type, table.id)],
);

export const inboxEntries = sqliteTable(
  "inbox_entries",
  {
    membershipId: text("membership_id").notNull(),
    id: text("id").notNull(),
    kind: text("kind", { enum: inboxKinds }).notNull(),
    /** The id of the quoted message or comment. */
    sourceId: text("source_id"),
    /** The entry is shown only while the member can see this item. */
    item: text("item", { mode: "json" }).$type<ResourceRef | null>(),
    title: text("title").notNull(),
    excerpt: text("excerpt").notNull(),
    href: text("href").notNull(),
    createdAt: integer("created_at").notNull(),
    readAt: integer("read_at"),
  },
  (table) => [
    primaryKey({ columns: [table.membershipId, table.id] }),
    index("inbox_unread").on(table.membershipId, table.id).where(sql`read_at IS NULL`),
    index("inbox_source").on(table.sourceId),
  ],
);

export const withoutRowid = [itemContainers, inboxEntries];

export type InboxRow = typeof inboxEntries.$inferSelect;
