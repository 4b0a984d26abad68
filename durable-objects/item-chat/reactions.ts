import { and, eq } from "drizzle-orm";
import { createNotFoundError, RequestError } from "../../shared/api/core/errors.ts";
import { itemLimits } from "../../shared/api/items/limits.ts";
import type { ItemChatCalls } from "../../shared/api/items/rpc.ts";
import type { Reaction } from "../../shared/api/items/schemas.ts";
import { createPlaceholders, definePreparedStatements } from "../actor/actor.ts";
import type { RpcHandlers } from "../actor/runtime.ts";
import { enforceWriteRateLimits, type ItemChatContext } from "./container.ts";
import { findItemMessage, updateItemMessage } from "./messages.ts";
import { type ItemMessageRow, itemReactions } from "./schema.ts";

const getReactionsStatement = definePreparedStatements((db) =>
  db
    .select()
    .from(itemReactions)
    .where(eq(itemReactions.sequence, createPlaceholders(itemReactions).sequence))
    .orderBy(itemReactions.position)
    .prepare(),
);

/** Returns the reactions to a message, oldest first. */
export const listReactionRows = (chat: ItemChatContext, { sequence }: ItemMessageRow) =>
  getReactionsStatement(chat).all({ sequence });

export const summarizeReactions = (chat: ItemChatContext, row: ItemMessageRow, readerId: string): Reaction[] =>
  [...Map.groupBy(listReactionRows(chat, row), (reaction) => reaction.emoji)].map(([emoji, emojiRows]) => ({
    emoji,
    count: emojiRows.length,
    own: emojiRows.some((reaction) => reaction.memberId === readerId),
    people: emojiRows
      .slice(-itemLimits.namesPerReaction)
      .map((reaction) => reaction.name)
      .reverse(),
  }));

export const deleteReactions = (chat: ItemChatContext, row: ItemMessageRow) =>
  chat.db.delete(itemReactions).where(eq(itemReactions.sequence, row.sequence)).run();

function requireUndeletedMessage(chat: ItemChatContext, id: string): ItemMessageRow {
  const row = findItemMessage(chat, id);
  if (!row || row.deletedAt !== null) throw createNotFoundError("The message");
  return row;
}

function enforceReactionLimits(currentReactions: Reaction[], emoji: string): void {
  const { reactionsPerPerson, emojiPerMessage } = itemLimits;
  if (currentReactions.filter((reaction) => reaction.own).length >= reactionsPerPerson) {
    throw new RequestError("reaction_person_limit", `You can give a message ${reactionsPerPerson} reactions at most.`);
  }
  if (currentReactions.length >= emojiPerMessage && !currentReactions.some((reaction) => reaction.emoji === emoji)) {
    throw new RequestError("reaction_message_limit", `A message can have ${emojiPerMessage} different emoji at most.`);
  }
}

export const itemReactionHandlers: RpcHandlers<
  ItemChatContext,
  Pick<ItemChatCalls, "setReaction" | "listReactions">
> = {
  listReactions: (chat, { id, memberId }) => summarizeReactions(chat, requireUndeletedMessage(chat, id), memberId),

  setReaction(chat, input) {
    const { emoji, present: isPresent, author } = input;
    const row = requireUndeletedMessage(chat, input.id);
    const currentReactions = summarizeReactions(chat, row, author.id);
    if (currentReactions.some((reaction) => reaction.emoji === emoji && reaction.own) === isPresent)
      return { changed: false };
    enforceWriteRateLimits(chat, input);
    const { sequence, changed: changeCounter } = updateItemMessage(chat, row);
    if (isPresent) {
      enforceReactionLimits(currentReactions, emoji);
      const reaction = { sequence, emoji, memberId: author.id, name: author.name, position: changeCounter };
      chat.db.insert(itemReactions).values(reaction).run();
    } else {
      const condition = and(
        eq(itemReactions.sequence, sequence),
        eq(itemReactions.emoji, emoji),
        eq(itemReactions.memberId, author.id),
      );
      chat.db.delete(itemReactions).where(condition).run();
    }
    return { changed: true };
  },
};
