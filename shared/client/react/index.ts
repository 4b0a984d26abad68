export { useConversation, useConversationState, useMessageText } from "./conversation.ts";
export { type ItemDiscussion, useItemDiscussion } from "./items.ts";
export { useLiveWorkspace } from "./live.ts";
export { ColloquyProvider, useClient } from "./provider.tsx";
export { type ReadOptions, usePages, useRead, useRefresh, useWrite, type WriteOptions } from "./requests.ts";
export { type SocketOptions, useSocket } from "./socket.ts";
