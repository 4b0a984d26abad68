import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { EntityReference } from "../../../../shared/api/discuss/parts.ts";
import type { StandingNote } from "../../plugin.ts";

/** What the model was given beside one user message. */
export interface MessageContext {
  /** The local time and the locale. */
  clock: string;
  /** The notes that were new or had changed. */
  notes: StandingNote[];
  /** Rendered `<data>` blocks: the references and pinned results. */
  dataBlocks: string[];
  /** The entities whose content `dataBlocks` holds. */
  entities: EntityReference[];
}

/** Holds rows only for the messages in the history window. */
export const messageContexts = sqliteTable("message_contexts", {
  /** The sequence number of the user message or, for a regeneration, of its response. */
  sequence: integer("sequence").primaryKey(),
  context: text("context", { mode: "json" }).$type<MessageContext>().notNull(),
});
