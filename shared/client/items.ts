import type { z } from "zod";
import type { ActionReview } from "../api/capabilities/schemas.ts";
import { extractConversationId } from "../api/items/ids.ts";
import type { ChatAction, ChatOperation, ChatOutput, chatOperations } from "../api/items/operations.ts";
import { type Client, newKey, type RequestOptions } from "./client.ts";

export type ChatArgs<Name extends ChatOperation> = z.input<(typeof chatOperations)[Name]["input"]>;

const QUERY_ROUTE = "POST /api/capabilities/v1/queries/{app_id}/{local_id}";
const ACTION_ROUTE = "POST /api/capabilities/v1/actions/{app_id}/{local_id}";
const REACTION_PATH = "/api/chat/conversations/{conversation_id}/messages/{message_id}/reactions/{emoji}";

const buildCapabilityArgs = (name: ChatOperation, input: object) => ({
  app_id: "chat",
  local_id: name.slice("chat.".length),
  input: { ...input },
});

/** A Query is safe to retry and must not carry an idempotency key. */
const toQueryOptions = (options?: RequestOptions): RequestOptions => ({ retries: 3, ...options, key: null });

/**
 * Returns methods for the five item discussion operations, reviews and reactions. An Action is retried with one
 * idempotency key: `options.key`, or a generated one.
 */
export function itemsOf(client: Client) {
  const createQueryMethod =
    <Name extends Exclude<ChatOperation, ChatAction>>(name: Name) =>
    (input: ChatArgs<Name>, options?: RequestOptions) =>
      client.request(QUERY_ROUTE, buildCapabilityArgs(name, input), toQueryOptions(options)) as Promise<
        ChatOutput<Name>
      >;

  const createActionMethod =
    <Name extends ChatAction>(name: Name) =>
    (input: ChatArgs<Name>, options?: RequestOptions) =>
      client.request(ACTION_ROUTE, buildCapabilityArgs(name, input), {
        ...options,
        key: options?.key ?? newKey(),
      }) as Promise<ChatOutput<Name>>;

  return {
    list: createQueryMethod("chat.discussion.list"),
    read: createQueryMethod("chat.message.read"),
    post: createActionMethod("chat.discussion.post"),
    edit: createActionMethod("chat.message.edit"),
    delete: createActionMethod("chat.message.delete"),

    async review<Name extends ChatAction>(
      name: Name,
      input: ChatArgs<Name>,
      options?: RequestOptions,
    ): Promise<ActionReview> {
      return (await client.request(`${ACTION_ROUTE}/review`, buildCapabilityArgs(name, input), toQueryOptions(options)))
        .data;
    },

    async react(messageId: string, emoji: string, isPresent = true): Promise<void> {
      const args = { conversation_id: extractConversationId(messageId), message_id: messageId, emoji };
      await client.request(isPresent ? `PUT ${REACTION_PATH}` : `DELETE ${REACTION_PATH}`, args, { retries: 2 });
    },
  };
}
