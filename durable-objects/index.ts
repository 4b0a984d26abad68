import { createDurableObjectClass } from "./actor/durable-object.ts";
import { conversationDefinition } from "./conversation/definition.ts";
import { discussionRunDefinition } from "./discussion-run/definition.ts";
import { itemChatDefinition } from "./item-chat/definition.ts";
import { workspaceDefinition } from "./workspace/definition.ts";

export class Workspace extends createDurableObjectClass(workspaceDefinition) {}
export class Conversation extends createDurableObjectClass(conversationDefinition) {}
export class DiscussionRun extends createDurableObjectClass(discussionRunDefinition) {}
export class ItemChat extends createDurableObjectClass(itemChatDefinition) {}
