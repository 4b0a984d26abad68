import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { usageSources } from "../../../shared/api/billing/schemas.ts";
import { workspaceRoles } from "../../../shared/api/core/caller.ts";

/** Open invitations only. Accepting or revoking one deletes its row. */
export const invitations = sqliteTable("invitations", {
  id: text("id").primaryKey(),
  email: text("email").notNull().unique(),
  role: text("role", { enum: workspaceRoles }).notNull(),
  invitedBy: text("invited_by").notNull(),
  membershipId: text("membership_id").notNull(),
  expiresAt: integer("expires_at").notNull(),
});

/** Daily usage totals. Rows do not identify members. */
export const usage = sqliteTable(
  "usage",
  {
    date: text("date").notNull(),
    source: text("source", { enum: usageSources }).notNull(),
    /** Empty for the deployment's default model. */
    providerId: text("provider_id").notNull(),
    model: text("model").notNull(),
    calls: integer("calls").notNull(),
    inputTokens: integer("input_tokens").notNull(),
    outputTokens: integer("output_tokens").notNull(),
    credits: integer("credits").notNull(),
    failures: integer("failures").notNull(),
    lastFailure: text("last_failure"),
    lastFailureAt: integer("last_failure_at"),
    cachedInputTokens: integer("cached_input_tokens").notNull().default(0),
    cacheWriteTokens: integer("cache_write_tokens").notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.date, table.source, table.providerId, table.model] })],
);

export const withoutRowid = [usage];
