import { createNotFoundError } from "../../shared/api/core/errors.ts";
import { type Actor, memoizePerInstance } from "../actor/actor.ts";
import { defineStoredValue } from "../actor/key-value-store.ts";
import { closeViewers } from "../actor/viewers.ts";
import type { ConversationActor } from "./context.ts";
import { usageChargeJob } from "./usage.ts";

const tombstone = defineStoredValue<true>("erased");

const getErasureController = memoizePerInstance((actor) => {
  const controller = new AbortController();
  if (tombstone.get(actor)) controller.abort(createNotFoundError("The Workspace"));
  return controller;
});

/** Returns a signal that aborts when the conversation is erased. Work that continues after an await must check it. */
export const getErasureSignal = (conversation: Actor) => getErasureController(conversation).signal;

export const requireNotErased = (conversation: Actor) => getErasureSignal(conversation).throwIfAborted();

export async function eraseConversation(conversation: ConversationActor): Promise<null> {
  tombstone.set(conversation, true);
  getErasureController(conversation).abort(createNotFoundError("The Workspace"));
  closeViewers(conversation);
  for (const plugin of conversation.plugins) await plugin.onErase?.(conversation);
  clearTables(conversation);
  return null;
}

/** Reads the table names from `sqlite_master`, so that tables added later are cleared too. */
function clearTables({ sql }: ConversationActor): void {
  const tables = sql
    .exec<{ name: string; sql: string }>(
      "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*' AND name NOT GLOB '__*' AND name NOT GLOB 'sqlite_*'",
    )
    .toArray();
  const searchIndexes = tables.filter((table) => table.sql.startsWith("CREATE VIRTUAL"));
  for (const index of searchIndexes) {
    sql.exec(`DROP TABLE "${index.name}"`);
    sql.exec(index.sql);
  }
  for (const { name } of tables) {
    if (name === "facts") sql.exec("DELETE FROM facts WHERE key <> 'erased'");
    // Pending usage charges are retained: they belong to the Workspace and contain no text from the member.
    else if (name === "jobs") sql.exec("DELETE FROM jobs WHERE kind <> ?", usageChargeJob.kind);
    else if (name !== "schema_versions" && !searchIndexes.some((index) => name.startsWith(index.name))) {
      sql.exec(`DELETE FROM "${name}"`);
    }
  }
}
