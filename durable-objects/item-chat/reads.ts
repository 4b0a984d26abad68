import { and, desc, eq, gt, lt, sql } from "drizzle-orm";
import { RequestError } from "../../shared/api/core/errors.ts";
import { itemLimits } from "../../shared/api/items/limits.ts";
import type { ItemChatCalls } from "../../shared/api/items/rpc.ts";
import type { ResourceRef, ThreadMessage } from "../../shared/api/items/schemas.ts";
import { definePreparedStatements } from "../actor/actor.ts";
import { disableAutoTransaction, type RpcHandlers } from "../actor/runtime.ts";
import { splitPage } from "../sql/pagination.ts";
import { getChangeCounter, type ItemChatContext } from "./container.ts";
import {
  findItemMessage,
  findReplyTarget,
  findThread,
  getItemMessageBySequence,
  getPreviewText,
  getThreadItemRef,
  isMessageMutable,
  toItemMessage,
  toMessagePreview,
} from "./messages.ts";
import { summarizeReactions } from "./reactions.ts";
import { type ItemMessageRow, itemMessages, itemThreads } from "./schema.ts";

const MAX_POSITION = Number.MAX_SAFE_INTEGER;

const getStatements = definePreparedStatements((db) => {
  const [position, limit] = [sql.placeholder("position"), sql.placeholder("limit")];
  const threadCondition = eq(itemMessages.threadId, sql.placeholder("threadId"));
  return {
    before: db
      .select()
      .from(itemMessages)
      .where(and(threadCondition, lt(itemMessages.sequence, position)))
      .orderBy(desc(itemMessages.sequence))
      .limit(limit)
      .prepare(),
    changedAfter: db
      .select()
      .from(itemMessages)
      .where(and(threadCondition, gt(itemMessages.changed, position)))
      .orderBy(itemMessages.changed)
      .limit(limit)
      .prepare(),
    threads: db
      .select()
      .from(itemThreads)
      .where(lt(itemThreads.lastSequence, position))
      .orderBy(desc(itemThreads.lastSequence))
      .limit(limit)
      .prepare(),
  };
});

function readMessagePage(
  chat: ItemChatContext,
  item: ResourceRef,
  order: "before" | "changedAfter",
  position: number,
  limit: number,
) {
  const thread = findThread(chat, item);
  return splitPage(
    thread ? getStatements(chat)[order].all({ threadId: thread.id, position, limit: limit + 1 }) : [],
    limit,
  );
}

function toThreadMessage(
  chat: ItemChatContext,
  row: ItemMessageRow,
  item: ResourceRef,
  readerId: string,
): ThreadMessage {
  const target = findReplyTarget(chat, row);
  return {
    ...toItemMessage(chat, row, item),
    sequence: row.sequence,
    reactions: summarizeReactions(chat, row, readerId),
    quote: target ? { author: target.author.name, preview: getPreviewText(target) } : null,
  };
}

export const itemReadHandlers: RpcHandlers<
  ItemChatContext,
  Pick<ItemChatCalls, "listPreviews" | "findMessage" | "getThreadPage" | "listChanges" | "listThreads">
> = {
  listPreviews(chat, { item, before = MAX_POSITION, limit }) {
    const { rows, lastRow } = readMessagePage(chat, item, "before", before, limit);
    return { previews: rows.map((row) => toMessagePreview(chat, row, item)), next: lastRow?.sequence ?? null };
  },

  findMessage(chat, { id }) {
    const row = findItemMessage(chat, id);
    return row ? { message: toItemMessage(chat, row), isEditable: isMessageMutable(chat, row) } : null;
  },

  getThreadPage(chat, { item, memberId, before = MAX_POSITION }) {
    const { rows, lastRow } = readMessagePage(chat, item, "before", before, itemLimits.shownMessages);
    const messages = rows.reverse().map((row) => toThreadMessage(chat, row, item, memberId));
    return { messages, counter: getChangeCounter(chat), has_more: lastRow !== undefined };
  },

  listChanges(chat, { item, memberId, after }) {
    const counter = getChangeCounter(chat);
    if (after > counter)
      throw new RequestError("resync_required", "That counter is not this discussion's. Read it again.");
    const { rows, lastRow } = readMessagePage(chat, item, "changedAfter", after, itemLimits.shownMessages);
    const messages = rows.map((row) => toThreadMessage(chat, row, item, memberId));
    return { messages, counter: lastRow?.changed ?? counter, has_more: lastRow !== undefined };
  },

  listThreads(chat, { before = MAX_POSITION }) {
    const limit = itemLimits.listedThreads;
    const { rows, lastRow } = splitPage(getStatements(chat).threads.all({ position: before, limit: limit + 1 }), limit);
    const threads = rows.map((thread) => {
      const item = getThreadItemRef(thread);
      return { item, latest: toMessagePreview(chat, getItemMessageBySequence(chat, thread.lastSequence), item) };
    });
    return { threads, next: lastRow?.lastSequence ?? null };
  },
};

// These handlers are read-only, so they need no transaction.
for (const handler of Object.values(itemReadHandlers)) disableAutoTransaction(handler);
