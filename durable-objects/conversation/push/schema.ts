import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Credential } from "../../../shared/api/core/caller.ts";
import type { PushSubscriptionData } from "../../../shared/api/push/schemas.ts";

export const pushSubscriptions = sqliteTable("push_subscriptions", {
  id: text("id").primaryKey(),
  endpoint: text("endpoint").notNull().unique(),
  keys: text("keys", { mode: "json" }).$type<PushSubscriptionData["keys"]>().notNull(),
  /** The session or token that subscribed. After it expires or is revoked, the device receives no notifications. */
  credential: text("credential", { mode: "json" }).$type<Credential>().notNull(),
  /** The operator's contact URI, sent to the push service as the VAPID subject. */
  contact: text("contact").notNull(),
  createdAt: integer("created_at").notNull(),
});

export type PushSubscriptionRow = typeof pushSubscriptions.$inferSelect;
