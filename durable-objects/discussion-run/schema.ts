import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { PanelTurn } from "../../shared/api/panels/schemas.ts";

export const panelTurns = sqliteTable("turns", {
  index: integer("position").primaryKey(),
  /** Number of starts since the turn was last queued. Exceeds 1 only after an object reset. */
  attempts: integer("attempts").notNull(),
  turn: text("turn", { mode: "json" }).$type<PanelTurn>().notNull(),
});
