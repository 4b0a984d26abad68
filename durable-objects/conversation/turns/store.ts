import { eq, isNull, sql } from "drizzle-orm";
import { requireFound } from "../../../shared/api/core/errors.ts";
import type { AcceptedTurn, SendBody } from "../../../shared/api/discuss/schemas.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../actor/actor.ts";
import { createKeyConflictError } from "../../actor/idempotency.ts";
import type { ConversationActor } from "../context.ts";
import { findMessageById, findMessageBySequence, getStreamId, toConversationMessage } from "../messages/store.ts";
import { type ConversationTurnRow, conversationTurns } from "./schema.ts";

const getStatements = definePreparedStatements((db) => {
  const columnPlaceholders = createPlaceholders(conversationTurns);
  const { attempts, progress, usage, startedAt, stop, finishedAt } = columnPlaceholders;
  return {
    insert: db.insert(conversationTurns).values(columnPlaceholders).prepare(),
    update: db
      .update(conversationTurns)
      .set({ attempts, progress, usage, startedAt, stop, finishedAt })
      .where(eq(conversationTurns.sequence, columnPlaceholders.sequence))
      .prepare(),
    bySequence: db
      .select()
      .from(conversationTurns)
      .where(eq(conversationTurns.sequence, columnPlaceholders.sequence))
      .prepare(),
    byKey: db.select().from(conversationTurns).where(eq(conversationTurns.key, columnPlaceholders.key)).prepare(),
    open: db
      .select({ sequence: conversationTurns.sequence })
      .from(conversationTurns)
      .where(isNull(conversationTurns.finishedAt))
      .orderBy(conversationTurns.sequence)
      .limit(sql.placeholder("limit"))
      .prepare(),
  };
});

export const insertTurn = (conversation: Actor, turn: ConversationTurnRow) =>
  void getStatements(conversation).insert.run(turn);

export const findTurn = (conversation: Actor, sequence: number) =>
  getStatements(conversation).bySequence.get({ sequence });

export const requireTurn = (conversation: Actor, sequence: number) =>
  requireFound(findTurn(conversation, sequence), "That response");

/** Rereads the row before applying `changes`, so that a stale copy cannot overwrite another request's update. */
export function updateTurn(
  conversation: Actor,
  sequence: number,
  changes: Partial<ConversationTurnRow>,
): ConversationTurnRow {
  const turn = { ...requireTurn(conversation, sequence), ...changes };
  getStatements(conversation).update.run(turn);
  return turn;
}

/** Returns the sequence numbers of unfinished turns, oldest first. */
export const listOpenTurnSequences = (conversation: Actor, limit: number) =>
  getStatements(conversation)
    .open.all({ limit })
    .map((turn) => turn.sequence);

export const getResponseMessage = (conversation: Actor, sequence: number) =>
  requireFound(findMessageBySequence(conversation, sequence), "That response");

export const getRequestMessage = (conversation: Actor, turn: ConversationTurnRow) =>
  requireFound(findMessageBySequence(conversation, turn.requestSequence), "That request");

export const getTurnRequestBody = (conversation: Actor, turn: ConversationTurnRow): SendBody => ({
  ...turn.requestOptions,
  content: getRequestMessage(conversation, turn).content,
});

/** Returns the current state of the turn that was created with the idempotency key `key`, if any. */
export function findReplayedTurn(
  conversation: ConversationActor,
  key: string,
  fingerprint: string,
): AcceptedTurn | undefined {
  const turn = getStatements(conversation).byKey.get({ key });
  if (!turn) return undefined;
  if (turn.fingerprint !== fingerprint) throw createKeyConflictError();
  const response = getResponseMessage(conversation, turn.sequence);
  const userMessage = requireFound(findMessageById(conversation, response.parentId ?? ""), "That request");
  return {
    stream_id: getStreamId(conversation),
    user: toConversationMessage(userMessage),
    response: toConversationMessage(response),
    replayed: true,
  };
}
