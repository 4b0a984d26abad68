import { useSyncExternalStore } from "react";
import type { Client } from "../client.ts";
import { Conversation, type ConversationOptions, type ConversationState } from "../conversation/conversation.ts";
import { useClient } from "./provider.tsx";

const conversationsByClient = new WeakMap<Client, Conversation>();

/**
 * Returns the client's shared `Conversation`. It loads nothing and causes no render until a component subscribes to its
 * state.
 */
export function useConversation(options?: ConversationOptions): Conversation {
  const client = useClient();
  const conversation = conversationsByClient.get(client) ?? new Conversation(client, options);
  conversationsByClient.set(client, conversation);
  return conversation;
}

/** Returns the conversation's state. Re-renders when a message is saved, but not while a response's text streams. */
export const useConversationState = (conversation: Conversation): ConversationState =>
  useSyncExternalStore(conversation.subscribe, () => conversation.state);

/**
 * Returns the text of the message with `messageId`. A streamed chunk re-renders only the components that use this
 * message.
 */
export const useMessageText = (conversation: Conversation, messageId: string): string =>
  useSyncExternalStore(conversation.subscribe, () => conversation.textOf(messageId));
