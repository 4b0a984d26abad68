import { integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { connectedAppAccessLevels } from "../../../api/mcp/schemas.ts";

/**
 * A member's consent to an OAuth client. The client's tokens are in KV, which is eventually consistent, so a token is
 * valid only while this row exists.
 */
export const connectedApps = sqliteTable(
  "connected_apps",
  {
    id: text("id").primaryKey(),
    membershipId: text("membership_id").notNull(),
    clientId: text("client_id").notNull(),
    name: text("name").notNull(),
    redirectHost: text("redirect_host").notNull(),
    access: text("access", { enum: connectedAppAccessLevels }).notNull(),
    createdAt: integer("created_at").notNull(),
    lastUsedAt: integer("last_used_at"),
  },
  (table) => [uniqueIndex("connected_apps_client").on(table.membershipId, table.clientId)],
);
