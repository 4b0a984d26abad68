import { and, eq, max } from "drizzle-orm";
import { requireFound } from "../../shared/api/core/errors.ts";
import { extractConversationId, extractMessageIdSuffix } from "../../shared/api/items/ids.ts";
import { itemLimits } from "../../shared/api/items/limits.ts";
import type { ItemMessage, ItemMessagePreview, ResourceRef } from "../../shared/api/items/schemas.ts";
import { takeCodePoints } from "../../shared/utilities/text.ts";
import { formatNullableTimestamp, formatTimestamp } from "../../shared/utilities/time.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../actor/actor.ts";
import { incrementChangeCounter, storedContainerIdentity } from "./container.ts";
import { type ItemMessageRow, type ItemThreadRow, itemMessages, itemThreads } from "./schema.ts";

const getStatements = definePreparedStatements((db) => {
  const message = createPlaceholders(itemMessages);
  const thread = createPlaceholders(itemThreads);
  const { changed, revision, via, editedAt, deletedAt, body } = message;
  return {
    bySequence: db.select().from(itemMessages).where(eq(itemMessages.sequence, message.sequence)).prepare(),
    byIdSuffix: db.select().from(itemMessages).where(eq(itemMessages.idSuffix, message.idSuffix)).prepare(),
    lastSequence: db
      .select({ sequence: max(itemMessages.sequence) })
      .from(itemMessages)
      .prepare(),
    insert: db.insert(itemMessages).values(message).prepare(),
    update: db
      .update(itemMessages)
      .set({ changed, revision, via, editedAt, deletedAt, body })
      .where(eq(itemMessages.sequence, message.sequence))
      .prepare(),
    threadById: db.select().from(itemThreads).where(eq(itemThreads.id, thread.id)).prepare(),
    threadByItem: db
      .select()
      .from(itemThreads)
      .where(and(eq(itemThreads.itemType, thread.itemType), eq(itemThreads.itemId, thread.itemId)))
      .prepare(),
    advanceThread: db
      .insert(itemThreads)
      .values({ itemType: thread.itemType, itemId: thread.itemId, lastSequence: thread.lastSequence })
      .onConflictDoUpdate({
        target: [itemThreads.itemType, itemThreads.itemId],
        set: { lastSequence: thread.lastSequence },
      })
      .returning({ id: itemThreads.id })
      .prepare(),
  };
});

export const findThread = (chat: Actor, item: ResourceRef) =>
  getStatements(chat).threadByItem.get({ itemType: item.type, itemId: item.id });

export const getThreadItemRef = (thread: ItemThreadRow): ResourceRef => ({ type: thread.itemType, id: thread.itemId });

export const getMessageItemRef = (chat: Actor, row: ItemMessageRow) =>
  getThreadItemRef(requireFound(getStatements(chat).threadById.get({ id: row.threadId }), "The message"));

export const getItemMessageBySequence = (chat: Actor, sequence: number) =>
  requireFound(getStatements(chat).bySequence.get({ sequence }), "The message");

export const findMessageByIdSuffix = (chat: Actor, idSuffix: string) =>
  getStatements(chat).byIdSuffix.get({ idSuffix });

export const findItemMessage = (chat: Actor, id: string) =>
  extractConversationId(id) === storedContainerIdentity.get(chat)?.conversationId
    ? findMessageByIdSuffix(chat, extractMessageIdSuffix(id))
    : undefined;

const buildMessageId = (chat: Actor, row: ItemMessageRow) =>
  `${storedContainerIdentity.get(chat)?.conversationId}${row.idSuffix}`;

export const isMessageMutable = (chat: Actor, row: ItemMessageRow) =>
  row.deletedAt === null && chat.now() - row.createdAt < itemLimits.mutationMs;

/** Returns the message that `row` replies to, unless that message is deleted. */
export function findReplyTarget(chat: Actor, row: ItemMessageRow): ItemMessageRow | undefined {
  const target = row.replyTo === null ? undefined : getItemMessageBySequence(chat, row.replyTo);
  return target?.deletedAt === null ? target : undefined;
}

export function insertItemMessage(
  chat: Actor,
  item: ResourceRef,
  fields: Omit<ItemMessageRow, "sequence" | "threadId" | "changed">,
) {
  const { lastSequence, advanceThread, insert } = getStatements(chat);
  const sequence = (lastSequence.get()?.sequence ?? 0) + 1;
  const thread = advanceThread.get({ itemType: item.type, itemId: item.id, lastSequence: sequence });
  const row: ItemMessageRow = { ...fields, sequence, threadId: thread.id, changed: incrementChangeCounter(chat) };
  insert.run(row);
  return row;
}

export function updateItemMessage(
  chat: Actor,
  currentRow: ItemMessageRow,
  changes: Partial<ItemMessageRow> = {},
): ItemMessageRow {
  const row = { ...currentRow, ...changes, changed: incrementChangeCounter(chat) };
  getStatements(chat).update.run(row);
  return row;
}

function toBaseMessageFields(chat: Actor, row: ItemMessageRow, item: ResourceRef) {
  const target = findReplyTarget(chat, row);
  return {
    ref: { type: "chat.message" as const, id: buildMessageId(chat, row) },
    item,
    author: row.author,
    createdAt: formatTimestamp(row.createdAt),
    editedAt: formatNullableTimestamp(row.editedAt),
    deletedAt: formatNullableTimestamp(row.deletedAt),
    revision: row.revision,
    via: row.via,
    replyTo: target ? buildMessageId(chat, target) : null,
  };
}

export function toItemMessage(chat: Actor, row: ItemMessageRow, item = getMessageItemRef(chat, row)): ItemMessage {
  const fields = toBaseMessageFields(chat, row, item);
  return { ...fields, conversationId: extractConversationId(fields.ref.id), body: row.body, refs: [], attachments: [] };
}

export const getPreviewText = ({ body }: ItemMessageRow) => takeCodePoints(body ?? "", itemLimits.previewChars);

export function toMessagePreview(chat: Actor, row: ItemMessageRow, item: ResourceRef): ItemMessagePreview {
  const preview = getPreviewText(row);
  return {
    ...toBaseMessageFields(chat, row, item),
    preview,
    previewTruncated: preview.length < (row.body?.length ?? 0),
  };
}
