import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import {
  type WebhookEvent,
  type WebhookPayload,
  webhookDeliveryStates,
} from "../../../../shared/api/webhooks/schemas.ts";

export const webhooks = sqliteTable("webhooks", {
  id: text("id").primaryKey(),
  url: text("url").notNull(),
  events: text("events", { mode: "json" }).$type<WebhookEvent[]>().notNull(),
  enabled: integer("enabled", { mode: "boolean" }).notNull(),
  /** The signing secret is derived from this version and the deployment's secret, so it is not stored. */
  secretVersion: integer("secret_version").notNull(),
  createdAt: integer("created_at").notNull(),
});

export const webhookDeliveries = sqliteTable(
  "webhook_deliveries",
  {
    position: integer("position").primaryKey(),
    id: text("id").notNull().unique(),
    webhookId: text("webhook_id").notNull(),
    payload: text("payload", { mode: "json" }).$type<WebhookPayload>().notNull(),
    state: text("state", { enum: webhookDeliveryStates }).notNull(),
    attempts: integer("attempts").notNull(),
    lastResult: text("last_result"),
    lastAttemptAt: integer("last_attempt_at"),
    /** Null unless `state` is "pending". */
    nextAttemptAt: integer("next_attempt_at"),
    createdAt: integer("created_at").notNull(),
  },
  (table) => [
    index("webhook_deliveries_history").on(table.webhookId),
    index("webhook_deliveries_due").on(table.webhookId, table.nextAttemptAt).where(sql`next_attempt_at IS NOT NULL`),
  ],
);

export type WebhookRow = typeof webhooks.$inferSelect;
export type WebhookDeliveryRow = typeof webhookDeliveries.$inferSelect;
