import type { ResourceRef } from "./schemas.ts";

export const extractAppId = (qualifiedId: string) => qualifiedId.slice(0, qualifiedId.indexOf("."));

export const isSameRef = (a: ResourceRef, b: ResourceRef) => a.type === b.type && a.id === b.id;

/**
 * A message id is its container's conversation id followed by a random suffix, so locating a message needs no index.
 */
export const CONVERSATION_ID_CHARS = 4;
export const MESSAGE_ID_SUFFIX_CHARS = 6;

export const extractConversationId = (messageId: string) => messageId.slice(0, CONVERSATION_ID_CHARS);

export const extractMessageIdSuffix = (messageId: string) => messageId.slice(CONVERSATION_ID_CHARS);
