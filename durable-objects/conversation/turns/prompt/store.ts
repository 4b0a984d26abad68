import { gte, lt, sql } from "drizzle-orm";
import type { EntityRef } from "../../../../shared/api/discuss/schemas.ts";
import { dedupeByKey } from "../../../../shared/utilities/arrays.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../../actor/actor.ts";
import { defineStoredValue } from "../../../actor/key-value-store.ts";
import { type MessageContext, messageContexts } from "./schema.ts";

const getStatements = definePreparedStatements((db) => ({
  listFrom: db
    .select()
    .from(messageContexts)
    .where(gte(messageContexts.sequence, sql.placeholder("start")))
    .prepare(),
  insert: db.insert(messageContexts).values(createPlaceholders(messageContexts)).prepare(),
}));

/** The sequence number of the oldest message that a prompt includes. It changes only at a compaction. */
const storedWindowStart = defineStoredValue<number>("history_window_start");

/** The entities of all stored contexts. Each admission checks that the member may still read them. */
const storedReplayedEntities = defineStoredValue<EntityRef[]>("replayed_entities");

export const getWindowStart = (conversation: Actor) => storedWindowStart.get(conversation) ?? 1;

export const listReplayedEntities = (conversation: Actor) => storedReplayedEntities.get(conversation) ?? [];

/** Returns the stored contexts by sequence number, from `start` on. */
export const loadMessageContexts = (conversation: Actor, start: number) =>
  new Map(
    getStatements(conversation)
      .listFrom.all({ start })
      .map(({ sequence, context }) => [sequence, context]),
  );

function updateReplayedEntities(conversation: Actor): void {
  const entities = [...loadMessageContexts(conversation, 0).values()].flatMap((context) => context.entities);
  const refs = dedupeByKey(entities, (entity) => entity.entity_id).map(({ kind, entity_id }) => ({
    kind,
    id: entity_id,
  }));
  if (refs.length > 0) storedReplayedEntities.set(conversation, refs);
  else storedReplayedEntities.delete(conversation);
}

export function saveMessageContext(conversation: Actor, sequence: number, context: MessageContext): void {
  getStatements(conversation).insert.run({ sequence, context });
  if (context.entities.length > 0) updateReplayedEntities(conversation);
}

export function advanceWindowStart(conversation: Actor, start: number): void {
  storedWindowStart.set(conversation, start);
  conversation.db.delete(messageContexts).where(lt(messageContexts.sequence, start)).run();
  updateReplayedEntities(conversation);
}

/** Call when a stored context may hold text that the model must no longer see. The next turn rebuilds what it needs. */
export function discardMessageContexts(conversation: Actor): void {
  conversation.db.delete(messageContexts).run();
  storedReplayedEntities.delete(conversation);
}
