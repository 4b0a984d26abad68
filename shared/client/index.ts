export { type Client, type ClientOptions, createClient, newKey, type RequestOptions } from "./client.ts";
export { Conversation, type ConversationOptions, type ConversationState } from "./conversation/conversation.ts";
export type { PendingSend, Send } from "./conversation/outbox.ts";
export type { TokenSource } from "./credentials.ts";
export { ApiError } from "./errors.ts";
export type { Args, Result, Route } from "./routes.ts";
export type { SocketHandlers, SocketStatus } from "./socket.ts";
