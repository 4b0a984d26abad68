import type { CapabilityResult } from "../../api/capabilities/schemas.ts";
import { RequestError } from "../../api/core/errors.ts";
import { createId } from "../../api/core/ids.ts";
import type { ChatAction, ChatInput, ChatOutput } from "../../api/items/operations.ts";
import type { IdempotencyClaim, ItemWriteOutcome, ItemWriter } from "../../api/items/rpc.ts";
import type { ItemMessage } from "../../api/items/schemas.ts";
import { hashCanonicalJson, hashSha256 } from "../platform/crypto.ts";
import { logError } from "../platform/log.ts";
import { getConversationStub } from "../platform/object-stubs.ts";
import {
  getContainerChatStub,
  type ItemAccess,
  requireItemWriteAccess,
  resolveItemAccess,
  resolveMessageAccess,
} from "./access.ts";
import { buildMessageResult } from "./queries.ts";
import type { ItemRequestContext } from "./request-context.ts";

export type ItemAction = { [Name in ChatAction]: { name: Name; input: ChatInput<Name> } }[ChatAction];

type ActionResult = ChatOutput<ChatAction>;

export interface ItemActionTarget {
  access: ItemAccess;
  /** Set for an edit or a delete. */
  storedMessage?: { message: ItemMessage; isMutable: boolean };
}

/** Performs the access checks that reviewing and running an Action share. */
export async function resolveActionTarget(
  itemContext: ItemRequestContext,
  action: ItemAction,
): Promise<ItemActionTarget> {
  if (action.name === "chat.discussion.post")
    return { access: requireItemWriteAccess(await resolveItemAccess(itemContext, action.input.ref)) };
  const { access, message, isEditable: isMutable } = await resolveMessageAccess(itemContext, action.input.id, "write");
  return { access, storedMessage: { message, isMutable } };
}

export const buildWriteClientId = ({ caller }: ItemRequestContext, name: ChatAction, idempotencyKey: string) =>
  hashSha256(JSON.stringify([caller.membershipId, name, idempotencyKey]));

type PreparedWrite = (overallWaitMs: number) => Promise<{ result: CapabilityResult | null; replayed: boolean }>;

/**
 * Runs a write under the member's overall rate limit and, if provided, an idempotency claim. A write that fails before
 * it is sent, or is rejected, has changed nothing and releases the claim. Only a write whose response is lost freezes
 * the claim.
 */
async function runRateLimitedWrite(
  itemContext: ItemRequestContext,
  ids: { attemptId: string; claim?: IdempotencyClaim },
  prepareWrite: () => Promise<PreparedWrite>,
) {
  const conversation = getConversationStub(itemContext.env, itemContext.caller);
  const beginResult = await conversation.beginItemWrite(ids);
  if ("replay" in beginResult) return { result: beginResult.replay, replayed: true };
  let outcome: ItemWriteOutcome = { state: "refused" };
  try {
    const executeWrite = await prepareWrite();
    itemContext.throwIfCancelled();
    outcome = { state: "unknown" };
    outcome = { state: "done", ...(await executeWrite(beginResult.waitMs)) };
    return outcome;
  } catch (error) {
    if (error instanceof RequestError) outcome = { state: "refused" };
    throw error;
  } finally {
    // The caller still receives the real outcome; an unfinished claim becomes uncertain automatically.
    await conversation.endItemWrite({ ...ids, outcome }).catch((error) => logError("items.claim_left_open", error));
  }
}

function sendWrite(
  itemContext: ItemRequestContext,
  action: ItemAction,
  { item }: ItemAccess,
  writer: ItemWriter,
  idempotencyKey: string,
) {
  const { surface } = itemContext.caller;
  const chat = getContainerChatStub(itemContext, item.container.ref);
  const writeInput = {
    ...writer,
    clientId: buildWriteClientId(itemContext, action.name, idempotencyKey),
    via: surface === "rest" ? null : surface,
  };
  if (action.name !== "chat.discussion.post") return chat.updateMessage({ ...writeInput, body: null, ...action.input });
  const { body, replyTo } = action.input;
  return chat.postMessage({ ...writeInput, container: item.container.ref, item: item.ref, body, replyTo });
}

export interface ItemActionOptions {
  /** A run that resumes after a crash passes the same id to continue its existing claim. */
  attemptId?: string;
  /** A final check, called once the item's current container is known. */
  checkAccess?(access: ItemAccess): void;
}

export async function runItemAction(
  itemContext: ItemRequestContext,
  action: ItemAction,
  idempotencyKey: string,
  options: ItemActionOptions = {},
) {
  const claim = { key: `${action.name} ${idempotencyKey}`, fingerprint: hashCanonicalJson(action.input) };
  const { result, replayed: isReplayed } = await runRateLimitedWrite(
    itemContext,
    { attemptId: options.attemptId ?? createId("try"), claim },
    async () => {
      const { access } = await resolveActionTarget(itemContext, action);
      options.checkAccess?.(access);
      return async (overallWaitMs) => {
        const { message, replayed: isReplayed } = await sendWrite(
          itemContext,
          action,
          access,
          { author: access.author, overallWaitMs },
          idempotencyKey,
        );
        return { result: buildMessageResult(access, message), replayed: isReplayed };
      };
    },
  );
  return { result: result as ActionResult, replayed: isReplayed };
}

export async function setItemReaction(
  itemContext: ItemRequestContext,
  reaction: { id: string; emoji: string; present: boolean },
) {
  await runRateLimitedWrite(itemContext, { attemptId: createId("try") }, async () => {
    const { access, chat } = await resolveMessageAccess(itemContext, reaction.id);
    return async (overallWaitMs) => {
      const { changed: isChanged } = await chat.setReaction({ ...reaction, author: access.author, overallWaitMs });
      return { result: null, replayed: !isChanged };
    };
  });
}
