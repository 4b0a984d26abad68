import { itemLimits } from "../../shared/api/items/limits.ts";
import type { ItemContainer, ItemWriter } from "../../shared/api/items/rpc.ts";
import type { ItemFrame, ResourceRef } from "../../shared/api/items/schemas.ts";
import { createWriteRateLimitError, getRateLimitWaitMs } from "../../shared/server/items/rate-limit.ts";
import { getWorkspaceStub } from "../../shared/server/platform/object-stubs.ts";
import { type Actor, memoizePerInstance } from "../actor/actor.ts";
import { defineStoredValue } from "../actor/key-value-store.ts";
import { broadcastFrame } from "../actor/viewers.ts";

/** Context of the object that stores the discussions of one container's items. */
export interface ItemChatContext extends Actor {
  readonly workspaceId: string;
}

/** The container's ref and conversation id. Undefined until the first message is stored. */
export const storedContainerIdentity = defineStoredValue<ItemContainer>("container");
const storedChangeCounter = defineStoredValue<number>("counter");

/**
 * Registers the container with the Workspace before its first message is stored, so that every message can be located.
 */
export async function openContainer(chat: ItemChatContext, ref: ResourceRef, preferredId?: string): Promise<void> {
  if (storedContainerIdentity.get(chat)) return;
  const conversationId = await getWorkspaceStub(chat.env, chat.workspaceId).openItemContainer({ ref, preferredId });
  storedContainerIdentity.set(chat, { ref, conversationId });
}

export const getChangeCounter = (chat: Actor) => storedChangeCounter.get(chat) ?? 0;

export const buildCounterFrame = (chat: Actor): ItemFrame => ({ type: "changed", counter: getChangeCounter(chat) });

/** One callback per instance, so that all changes in one transaction are broadcast as a single frame. */
const getBroadcastCallback = memoizePerInstance((chat) => () => broadcastFrame(chat, buildCounterFrame(chat)));

export function incrementChangeCounter(chat: Actor): number {
  const nextCounter = getChangeCounter(chat) + 1;
  storedChangeCounter.set(chat, nextCounter);
  chat.afterCommit(getBroadcastCallback(chat));
  return nextCounter;
}

/**
 * Counts one write against the overall and per-container rate limits. The count rolls back if the write is then
 * rejected.
 */
export function enforceWriteRateLimits(chat: Actor, { author, overallWaitMs }: ItemWriter): void {
  const storedWriteTimes = defineStoredValue<number[]>(`writes ${author.id}`);
  const writeTimes = storedWriteTimes.get(chat) ?? [];
  const waitMs = Math.max(overallWaitMs, getRateLimitWaitMs(itemLimits.containerRate, writeTimes, chat.now()));
  if (waitMs > 0) throw createWriteRateLimitError(waitMs);
  storedWriteTimes.set(chat, [...writeTimes, chat.now()].slice(-itemLimits.containerRate.count));
}
