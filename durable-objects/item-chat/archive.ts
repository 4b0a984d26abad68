import { and, eq, gt } from "drizzle-orm";
import { extractConversationId, extractMessageIdSuffix } from "../../shared/api/items/ids.ts";
import { itemLimits } from "../../shared/api/items/limits.ts";
import type { ArchivedItemMessage, ItemChatCalls } from "../../shared/api/items/rpc.ts";
import type { ResourceRef } from "../../shared/api/items/schemas.ts";
import { disableAutoTransaction, type RpcHandlers } from "../actor/runtime.ts";
import { jobs, keyValues } from "../actor/schema.ts";
import { closeViewers } from "../actor/viewers.ts";
import { type ItemChatContext, incrementChangeCounter, openContainer } from "./container.ts";
import { findMessageByIdSuffix, findThread, insertItemMessage, toItemMessage } from "./messages.ts";
import { listReactionRows } from "./reactions.ts";
import { type ItemMessageRow, itemMessages, itemReactions, itemThreads, itemWriteReceipts } from "./schema.ts";

function toArchivedMessage(chat: ItemChatContext, row: ItemMessageRow): ArchivedItemMessage {
  const { ref, item, author, body, revision, via, replyTo } = toItemMessage(chat, row);
  const { createdAt, editedAt, deletedAt } = row;
  const archivedReactions = listReactionRows(chat, row).map(({ emoji, memberId, name }) => ({ emoji, memberId, name }));
  return {
    id: ref.id,
    item,
    author,
    body,
    revision,
    via,
    replyTo,
    createdAt,
    editedAt,
    deletedAt,
    reactions: archivedReactions,
  };
}

/** Returns false, without writing, if a message with the same id already exists. */
function importMessage(
  chat: ItemChatContext,
  { id, item, replyTo, reactions: archivedReactions, ...fields }: ArchivedItemMessage,
): boolean {
  const idSuffix = extractMessageIdSuffix(id);
  if (findMessageByIdSuffix(chat, idSuffix)) return false;
  const target = replyTo ? findMessageByIdSuffix(chat, extractMessageIdSuffix(replyTo)) : undefined;
  const row = { ...fields, idSuffix, replyTo: target?.sequence ?? null, clientId: null };
  const { sequence } = insertItemMessage(chat, item, row);
  for (const reaction of archivedReactions) {
    chat.db
      .insert(itemReactions)
      .values({ ...reaction, sequence, position: incrementChangeCounter(chat) })
      .onConflictDoNothing()
      .run();
  }
  return true;
}

const buildItemCondition = (chat: ItemChatContext, item: ResourceRef) =>
  eq(itemMessages.threadId, findThread(chat, item)?.id ?? 0);

type ArchiveHandlers = RpcHandlers<
  ItemChatContext,
  Pick<ItemChatCalls, "exportMessages" | "importMessages" | "clearMessageBodies" | "erase">
>;

export const itemArchiveHandlers: ArchiveHandlers = {
  exportMessages(chat, { after, item }) {
    const limit = itemLimits.shownMessages;
    const condition = and(gt(itemMessages.sequence, after), item && buildItemCondition(chat, item));
    const rows = chat.db.select().from(itemMessages).where(condition).orderBy(itemMessages.sequence).limit(limit).all();
    return { messages: rows.map((row) => toArchivedMessage(chat, row)), next: rows[limit - 1]?.sequence ?? null };
  },

  importMessages: disableAutoTransaction<ArchiveHandlers["importMessages"]>(
    async (chat, { container, messages: archivedMessages }) => {
      if (archivedMessages[0]) await openContainer(chat, container, extractConversationId(archivedMessages[0].id));
      return chat.transaction(() => ({
        loaded: archivedMessages.filter((message) => importMessage(chat, message)).length,
      }));
    },
  ),

  clearMessageBodies(chat, { item }) {
    chat.db.update(itemMessages).set({ body: null, deletedAt: chat.now() }).where(buildItemCondition(chat, item)).run();
    return null;
  },

  erase(chat) {
    for (const table of [itemMessages, itemThreads, itemReactions, itemWriteReceipts, keyValues, jobs])
      chat.db.delete(table).run();
    chat.afterCommit(() => closeViewers(chat));
    return null;
  },
};
