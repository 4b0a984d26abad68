import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { CapabilityResult } from "../../../shared/api/capabilities/schemas.ts";

/** The member's recent Actions, by idempotency key. `position` increases with creation time. */
export const itemClaims = sqliteTable("item_claims", {
  position: integer("position").primaryKey(),
  key: text("key").notNull().unique(),
  fingerprint: text("fingerprint").notNull(),
  attemptId: text("attempt_id").notNull(),
  state: text("state", { enum: ["running", "done", "frozen"] }).notNull(),
  createdAt: integer("created_at").notNull(),
  result: text("result", { mode: "json" }).$type<CapabilityResult>(),
});
