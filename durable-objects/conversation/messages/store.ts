import { desc, eq, sql } from "drizzle-orm";
import { createId } from "../../../shared/api/core/ids.ts";
import type { DiscussMessage } from "../../../shared/api/discuss/schemas.ts";
import { formatNullableTimestamp, formatTimestamp } from "../../../shared/utilities/time.ts";
import { type Actor, createPlaceholders, definePreparedStatements, memoizePerInstance } from "../../actor/actor.ts";
import { appendEvent } from "../../actor/event-log.ts";
import { broadcastFrame } from "../../actor/viewers.ts";
import type { ConversationActor } from "../context.ts";
import { type ConversationMessageRow, conversationMessages } from "./schema.ts";

const getStatements = definePreparedStatements((db) => {
  const { sequence, id, parentId, role, incomingCount, createdAt, ...mutableColumns } =
    createPlaceholders(conversationMessages);
  return {
    insert: db.insert(conversationMessages).values(createPlaceholders(conversationMessages)).prepare(),
    update: db
      .update(conversationMessages)
      .set(mutableColumns)
      .where(eq(conversationMessages.sequence, sequence))
      .prepare(),
    byId: db.select().from(conversationMessages).where(eq(conversationMessages.id, id)).prepare(),
    bySequence: db.select().from(conversationMessages).where(eq(conversationMessages.sequence, sequence)).prepare(),
    last: db
      .select({
        sequence: conversationMessages.sequence,
        incomingCount: conversationMessages.incomingCount,
        createdAt: conversationMessages.createdAt,
      })
      .from(conversationMessages)
      .orderBy(desc(conversationMessages.sequence))
      .limit(sql.placeholder("limit"))
      .prepare(),
  };
});

export const findMessageById = (conversation: Actor, id: string) => getStatements(conversation).byId.get({ id });

export const findMessageBySequence = (conversation: Actor, sequence: number) =>
  getStatements(conversation).bySequence.get({ sequence });

export const getLastMessagePosition = (conversation: Actor) =>
  getStatements(conversation).last.get({ limit: 1 }) ?? { sequence: 0, incomingCount: 0, createdAt: 0 };

export const toConversationMessage = (row: ConversationMessageRow): DiscussMessage => ({
  id: row.id,
  sequence: row.sequence,
  revision: row.revision,
  parent_message_id: row.parentId,
  role: row.role,
  kind: row.kind,
  state: row.state,
  run_state: row.runState ?? undefined,
  author: row.author ?? undefined,
  content: row.content,
  parts: row.parts,
  correlation_id: row.parentId ?? row.id,
  created_at: formatTimestamp(row.createdAt),
  finalized_at: formatNullableTimestamp(row.finalizedAt),
});

type MessageChanges = Partial<
  Pick<ConversationMessageRow, "kind" | "state" | "runState" | "author" | "content" | "parts">
>;

export type NewConversationMessage = Pick<ConversationMessageRow, "role" | "content"> &
  MessageChanges &
  Partial<Pick<ConversationMessageRow, "id" | "parentId" | "createdAt">>;

/** Stores a message without appending an event or notifying viewers. Used by imports. */
export function insertConversationMessage(conversation: Actor, fields: NewConversationMessage): ConversationMessageRow {
  const lastRow = getLastMessagePosition(conversation);
  const createdAt = Math.max(fields.createdAt ?? conversation.now(), lastRow.createdAt);
  const state = fields.state ?? "final";
  const row: ConversationMessageRow = {
    sequence: lastRow.sequence + 1,
    id: fields.id ?? createId("msg", createdAt),
    revision: 1,
    parentId: fields.parentId ?? null,
    role: fields.role,
    kind: fields.kind ?? "message",
    state,
    runState: fields.runState ?? null,
    author: fields.author ?? null,
    incomingCount: lastRow.incomingCount + (fields.role === "user" && !fields.author ? 0 : 1),
    createdAt,
    finalizedAt: state === "pending" ? null : createdAt,
    parts: fields.parts ?? [],
    content: fields.content,
  };
  getStatements(conversation).insert.run(row);
  return row;
}

/** Stores a message and publishes it to the viewers. */
export function appendMessage(conversation: Actor, fields: NewConversationMessage): ConversationMessageRow {
  return publishMessage(conversation, insertConversationMessage(conversation, fields));
}

export function reviseMessage(
  conversation: Actor,
  current: ConversationMessageRow,
  changes: MessageChanges,
): ConversationMessageRow {
  const row = { ...current, ...changes, revision: current.revision + 1 };
  row.finalizedAt = row.state === "pending" ? null : (current.finalizedAt ?? conversation.now());
  getStatements(conversation).update.run(row);
  return publishMessage(conversation, row);
}

/** Buffers events so that those of one transaction are broadcast in one frame. */
const getEventBuffer = memoizePerInstance((conversation) => {
  const events: { sequence: number; message: DiscussMessage }[] = [];
  function flushEvents() {
    const cursor = events.at(-1)?.sequence;
    if (cursor) broadcastFrame(conversation, { type: "events", events: events.splice(0), cursor, has_more: false });
  }
  return { events, flushEvents };
});

function publishMessage(conversation: Actor, row: ConversationMessageRow): ConversationMessageRow {
  const sequence = appendEvent(conversation, row.id);
  const { events, flushEvents } = getEventBuffer(conversation);
  conversation.afterCommit(() => events.push({ sequence, message: toConversationMessage(row) }));
  conversation.afterCommit(flushEvents);
  return row;
}

export const getStreamId = (conversation: ConversationActor) =>
  conversation.membershipId.replace(/^[a-z]+_/, "stream_");
