import { and, asc, desc, gt, lt, sql } from "drizzle-orm";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { MessageEventPage, MessagePage } from "../../../shared/api/discuss/schemas.ts";
import { type Actor, definePreparedStatements } from "../../actor/actor.ts";
import { getLastEventSequence, listEventsAfter } from "../../actor/event-log.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import type { ConversationActor } from "../context.ts";
import { type ConversationMessageRow, conversationMessages } from "./schema.ts";
import {
  findMessageById,
  findMessageBySequence,
  getLastMessagePosition,
  getStreamId,
  toConversationMessage,
} from "./store.ts";

const getStatements = definePreparedStatements((db) => {
  const rangeCondition = and(
    gt(conversationMessages.sequence, sql.placeholder("after")),
    lt(conversationMessages.sequence, sql.placeholder("before")),
  );
  const preparePageQuery = (order: typeof asc) =>
    db
      .select()
      .from(conversationMessages)
      .where(rangeCondition)
      .orderBy(order(conversationMessages.sequence))
      .limit(sql.placeholder("limit"))
      .prepare();
  return { oldest: preparePageQuery(asc), newest: preparePageQuery(desc) };
});

const INITIAL_STRIDE = 32;
const MAX_SEQUENCE = Number.MAX_SAFE_INTEGER;

export const listMessagesBefore = (conversation: Actor, before: number | undefined, limit: number) =>
  getStatements(conversation)
    .newest.all({ after: 0, before: before ?? MAX_SEQUENCE, limit })
    .reverse();

export const listMessagesAfter = (conversation: Actor, after: number, limit: number, before = MAX_SEQUENCE) =>
  getStatements(conversation).oldest.all({ after, before, limit });

/**
 * Returns the sequence number of the first message at or after `time`, or the last sequence number plus one.
 * `createdAt` never decreases, so a binary search needs no index.
 */
export const findFirstSequenceSince = (conversation: Actor, time: number) =>
  bisectByTime(conversation, time, 1, getLastMessagePosition(conversation).sequence + 1);

/**
 * Like `findFirstSequenceSince`, but searches backwards from `anchorSequence`. The cost depends only on the distance
 * from it.
 */
export function findFirstSequenceNear(conversation: Actor, time: number, anchorSequence: number): number {
  let stride = INITIAL_STRIDE;
  while (
    stride < anchorSequence &&
    (findMessageBySequence(conversation, anchorSequence - stride)?.createdAt ?? 0) >= time
  )
    stride *= 2;
  return bisectByTime(conversation, time, Math.max(1, anchorSequence - stride), anchorSequence);
}

function bisectByTime(conversation: Actor, time: number, from: number, to: number): number {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((findMessageBySequence(conversation, middle)?.createdAt ?? time) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const storedReadState = defineStoredValue<{ sequence: number; incomingCount: number; revision: number }>(
  "read_state",
);

export function getReadState(conversation: Actor) {
  const { sequence = 0, incomingCount = 0, revision = 1 } = storedReadState.get(conversation) ?? {};
  const lastRow = getLastMessagePosition(conversation);
  return {
    last_sequence: lastRow.sequence,
    last_read_sequence: sequence,
    unread_count: lastRow.incomingCount - incomingCount,
    revision,
  };
}

export function toMessagePage(
  conversation: ConversationActor,
  rows: ConversationMessageRow[],
  hasOlderMessages: boolean,
): MessagePage {
  const { revision: _, ...state } = getReadState(conversation);
  return {
    stream_id: getStreamId(conversation),
    messages: rows.map(toConversationMessage),
    next_before: hasOlderMessages ? (rows[0]?.sequence ?? null) : null,
    event_cursor: getLastEventSequence(conversation),
    ...state,
  };
}

/**
 * Returns the events that follow `after`. Each message appears once, in its current state, at the position of its last
 * event in the page.
 */
export function getMessageEventPage(conversation: Actor, after: number): Omit<MessageEventPage, "stream_id"> {
  const { events, cursor, hasMore } = listEventsAfter(conversation, after, discussLimits.eventsPerPage);
  const lastSequenceBySubject = new Map(events.map((event) => [event.subject, event.sequence]));
  return {
    events: events.flatMap(({ subject, sequence }) => {
      const row = lastSequenceBySubject.get(subject) === sequence && findMessageById(conversation, subject);
      return row ? [{ sequence, message: toConversationMessage(row) }] : [];
    }),
    // Clamp the cursor: one beyond the last event would make the client skip every event up to it.
    cursor: Math.min(cursor, getLastEventSequence(conversation)),
    has_more: hasMore,
  };
}
