import { eq } from "drizzle-orm";
import { createInvalidRequestError, createNotFoundError, requireFound } from "../../shared/api/core/errors.ts";
import { isSameRef, MESSAGE_ID_SUFFIX_CHARS } from "../../shared/api/items/ids.ts";
import type { ItemChatCalls, ItemWriteResult } from "../../shared/api/items/rpc.ts";
import { generateUnusedCode } from "../../shared/server/items/ids.ts";
import {
  createItemKeyConflictError,
  requireMessageAuthor,
  requireMutableRevision,
} from "../../shared/server/items/rules.ts";
import { hashCanonicalJson } from "../../shared/server/platform/crypto.ts";
import { createPlaceholders, definePreparedStatements } from "../actor/actor.ts";
import { createVoidedKeyError } from "../actor/idempotency.ts";
import { disableAutoTransaction, type RpcHandlers } from "../actor/runtime.ts";
import { enforceWriteRateLimits, type ItemChatContext, openContainer } from "./container.ts";
import {
  findItemMessage,
  findMessageByIdSuffix,
  getItemMessageBySequence,
  getMessageItemRef,
  insertItemMessage,
  isMessageMutable,
  toItemMessage,
  updateItemMessage,
} from "./messages.ts";
import { itemMessageNotificationJob } from "./notifications.ts";
import { deleteReactions } from "./reactions.ts";
import { type ItemMessageRow, itemWriteReceipts } from "./schema.ts";

type PostInput = Parameters<ItemChatCalls["postMessage"]>[0];

const getStatements = definePreparedStatements((db) => ({
  find: db
    .select()
    .from(itemWriteReceipts)
    .where(eq(itemWriteReceipts.clientId, createPlaceholders(itemWriteReceipts).clientId))
    .prepare(),
  save: db.insert(itemWriteReceipts).values(createPlaceholders(itemWriteReceipts)).prepare(),
}));

function findPreviousWrite(chat: ItemChatContext, clientId: string) {
  const receipt = getStatements(chat).find.get({ clientId });
  if (!receipt) return undefined;
  if (receipt.sequence === null) throw createVoidedKeyError();
  return {
    message: toItemMessage(chat, getItemMessageBySequence(chat, receipt.sequence)),
    fingerprint: receipt.fingerprint,
  };
}

function recordWrite(chat: ItemChatContext, row: ItemMessageRow, clientId: string, inputHash: string): ItemWriteResult {
  getStatements(chat).save.run({ clientId, sequence: row.sequence, fingerprint: inputHash });
  itemMessageNotificationJob.enqueue(chat, row.idSuffix, row.sequence);
  if (row.revision > 0) itemMessageNotificationJob.scheduleRedelivery(chat, row.idSuffix, row.sequence);
  return { message: toItemMessage(chat, row), replayed: false };
}

function resolveReplySequence(chat: ItemChatContext, { item, replyTo }: PostInput): number | null {
  if (replyTo === undefined) return null;
  const target = findItemMessage(chat, replyTo);
  if (!target || target.deletedAt !== null) throw createNotFoundError("The message to reply to");
  if (!isSameRef(getMessageItemRef(chat, target), item))
    throw createInvalidRequestError("replyTo: That message is in another item's discussion.");
  return target.sequence;
}

function postMessage(chat: ItemChatContext, input: PostInput): ItemWriteResult {
  const { item, body, clientId, author, via } = input;
  const inputHash = hashCanonicalJson([body, input.replyTo ?? null]);
  const previousWrite = findPreviousWrite(chat, clientId);
  if (previousWrite && !isSameRef(previousWrite.message.item, item))
    throw createNotFoundError("The message with that idempotency key");
  if (previousWrite && previousWrite.fingerprint !== inputHash) throw createItemKeyConflictError();
  if (previousWrite) return { message: previousWrite.message, replayed: true };

  enforceWriteRateLimits(chat, input);
  const row = insertItemMessage(chat, item, {
    idSuffix: generateUnusedCode(
      MESSAGE_ID_SUFFIX_CHARS,
      (idSuffix) => findMessageByIdSuffix(chat, idSuffix) !== undefined,
    ),
    replyTo: resolveReplySequence(chat, input),
    author,
    body,
    via,
    clientId,
    revision: 0,
    createdAt: chat.now(),
    editedAt: null,
    deletedAt: null,
  });
  return recordWrite(chat, row, clientId, inputHash);
}

/**
 * Leaves a tombstone and clears the receipt's fingerprint, which could otherwise confirm a guess at the deleted text.
 */
function softDeleteMessage(chat: ItemChatContext, row: ItemMessageRow): ItemMessageRow {
  deleteReactions(chat, row);
  if (row.clientId)
    chat.db
      .update(itemWriteReceipts)
      .set({ fingerprint: null })
      .where(eq(itemWriteReceipts.clientId, row.clientId))
      .run();
  return updateItemMessage(chat, row, { body: null, deletedAt: chat.now(), revision: row.revision + 1 });
}

export const itemWriteHandlers: RpcHandlers<
  ItemChatContext,
  Pick<ItemChatCalls, "postMessage" | "updateMessage" | "settle">
> = {
  postMessage: disableAutoTransaction(async (chat: ItemChatContext, input: PostInput) => {
    await openContainer(chat, input.container);
    return chat.transaction(() => postMessage(chat, input));
  }),

  updateMessage(chat, input) {
    const { id, revision, body, clientId } = input;
    const currentRow = requireFound(findItemMessage(chat, id), "The message");
    requireMessageAuthor(currentRow, input.author.id);
    const inputHash = hashCanonicalJson([id, revision, body]);
    const previousWrite = findPreviousWrite(chat, clientId);
    if (previousWrite && previousWrite.fingerprint !== inputHash) throw createItemKeyConflictError();
    if (previousWrite) return { message: previousWrite.message, replayed: true };

    enforceWriteRateLimits(chat, input);
    requireMutableRevision(currentRow, isMessageMutable(chat, currentRow), revision);
    const edit = { body, editedAt: chat.now(), revision: revision + 1, via: input.via ?? currentRow.via };
    return recordWrite(
      chat,
      body === null ? softDeleteMessage(chat, currentRow) : updateItemMessage(chat, currentRow, edit),
      clientId,
      inputHash,
    );
  },

  settle(chat, { clientId }) {
    const receipt = getStatements(chat).find.get({ clientId });
    if (!receipt) getStatements(chat).save.run({ clientId, sequence: null, fingerprint: null });
    return receipt?.sequence ? toItemMessage(chat, getItemMessageBySequence(chat, receipt.sequence)) : null;
  },
};
