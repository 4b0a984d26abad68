import type { Caller } from "../../shared/api/core/caller.ts";
import { RequestError } from "../../shared/api/core/errors.ts";
import { itemWebPaths } from "../../shared/api/items/links.ts";
import type { ItemMessage, ResourceRef } from "../../shared/api/items/schemas.ts";
import { type ItemAccess, resolveItemAccess } from "../../shared/server/items/access.ts";
import { isPrivateContainer } from "../../shared/server/items/built-in.ts";
import { ItemRequestContext } from "../../shared/server/items/request-context.ts";
import { getWorkspaceStub } from "../../shared/server/platform/object-stubs.ts";
import { defineOutboxJob } from "../actor/jobs.ts";
import { type ItemChatContext, storedContainerIdentity } from "./container.ts";
import { findReplyTarget, getItemMessageBySequence, toItemMessage } from "./messages.ts";

/** With the outbox's backoff, this covers about half a day of app downtime. */
const MAX_DELIVERY_ATTEMPTS = 24;

/**
 * Queries the item's app as the recipient, because a mention must not reveal an item that the recipient cannot open.
 */
async function findRecipientAccess(
  chat: ItemChatContext,
  membershipId: string,
  item: ResourceRef,
): Promise<ItemAccess | undefined> {
  const caller: Caller = {
    workspaceId: chat.workspaceId,
    membershipId,
    credential: { id: "inbox", kind: "internal" },
    grant: { scopes: ["assign:read"] },
    surface: "rest",
  };
  try {
    return await resolveItemAccess(new ItemRequestContext({ env: chat.env, caller }), item);
  } catch (error) {
    if (error instanceof RequestError && error.code === "not_found") return undefined;
    throw error;
  }
}

async function updateInboxes(chat: ItemChatContext, message: ItemMessage, repliedToId: string | null): Promise<void> {
  const workspace = getWorkspaceStub(chat.env, chat.workspaceId);
  const { item, body, author } = message;
  const messageId = message.ref.id;
  const candidates = body
    ? await workspace.listItemMessageRecipients({ item, body, authorId: author.id, repliedToId })
    : [];
  if (candidates.length === 0 && message.revision === 0) return;
  const accesses = await Promise.all(
    candidates.map(({ membershipId }) => findRecipientAccess(chat, membershipId, item)),
  );
  const firstAccess = accesses.find((access) => access !== undefined);
  const location = firstAccess && {
    item,
    title: firstAccess.item.title,
    href: itemWebPaths.message(firstAccess.discussionPath, messageId),
  };
  await workspace.syncItemMessage({
    messageId,
    summary: location && body ? { ...location, authorName: author.name, body } : null,
    recipients: candidates.filter((_, index) => accesses[index]),
  });
}

/**
 * Sends the Workspace the message's state at delivery time, so that duplicate and reordered deliveries are harmless.
 */
export const itemMessageNotificationJob = defineOutboxJob(
  "message.notice",
  async (chat: ItemChatContext, sequence: number, attempt) => {
    const container = storedContainerIdentity.get(chat)?.ref;
    if (attempt > MAX_DELIVERY_ATTEMPTS || !container || isPrivateContainer(container)) return;
    const row = getItemMessageBySequence(chat, sequence);
    const message = toItemMessage(chat, row);
    const { ref, item, author, via, replyTo } = message;
    const data = {
      message_id: ref.id,
      item_type: item.type,
      item_id: item.id,
      author_id: author.id,
      reply_to: replyTo,
      via,
    };
    await Promise.all([
      getWorkspaceStub(chat.env, chat.workspaceId).notify({ id: `item ${ref.id}`, type: "item_message.posted", data }),
      updateInboxes(chat, message, findReplyTarget(chat, row)?.author.id ?? null),
    ]);
  },
);
