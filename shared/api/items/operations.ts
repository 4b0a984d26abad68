import { z } from "zod";
import {
  appIdSchema,
  capabilityPageSchema,
  containersDataSchema,
  containersInputSchema,
  createCapabilityResultSchema,
  discussionItemSchema,
  resourceViewSchema,
} from "../capabilities/schemas.ts";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, idSchema, noContentSchema, timestampSchema } from "../core/schemas.ts";
import { itemLimits } from "./limits.ts";
import {
  emojiSchema,
  itemMessageBodySchema,
  itemMessageIdSchema,
  itemMessagePreviewSchema,
  itemMessageSchema,
  reactionSchema,
  resourceRefSchema,
  sequenceCursorSchema,
  threadMessageSchema,
} from "./schemas.ts";

const chatOperationDefaults = { owner: "edge", family: "capability", assistant: true, withinProjects: true } as const;
const chatQueryDefaults = { ...chatOperationDefaults, effect: "read" } as const;
const chatActionDefaults = {
  ...chatOperationDefaults,
  effect: "write",
  needsKey: true,
  output: createCapabilityResultSchema(itemMessageSchema),
} as const;

const chatItemRefSchema = resourceRefSchema.describe(
  "The item: {type: 'tasks.task', id: a Task's id or code}, 'docs.document', or an app's",
);
const chatMessageRevisionSchema = z.int().min(0).describe("The message's revision when it was last read");

/** The five capabilities of the `chat` app. They are exposed through the capability routes, MCP and the assistant. */
export const chatOperations = defineOperations({
  "chat.discussion.list": {
    ...chatQueryDefaults,
    summary: "List previews of the messages in an item's discussion, newest first",
    mcp: "chat__query__discussion.list",
    input: z.strictObject({
      ref: chatItemRefSchema,
      limit: z.int().min(1).max(itemLimits.listedMessages).default(itemLimits.listedMessages),
      cursor: sequenceCursorSchema.optional(),
    }),
    output: createCapabilityResultSchema(z.array(itemMessagePreviewSchema)).extend({ page: capabilityPageSchema }),
  },
  "chat.message.read": {
    ...chatQueryDefaults,
    summary: "Read one message of an item's discussion in full",
    mcp: "chat__query__message.read",
    input: z.strictObject({ id: itemMessageIdSchema }),
    output: createCapabilityResultSchema(itemMessageSchema),
  },
  "chat.discussion.post": {
    ...chatActionDefaults,
    summary: "Post Markdown to an item's discussion, where everyone who can see the item reads it",
    mcp: "chat__action__discussion.post",
    input: z.strictObject({
      ref: chatItemRefSchema,
      body: itemMessageBodySchema,
      replyTo: itemMessageIdSchema.optional(),
    }),
  },
  "chat.message.edit": {
    ...chatActionDefaults,
    summary: "Replace the text of your own message, within ten minutes of posting it",
    mcp: "chat__action__message.edit",
    input: z.strictObject({
      id: itemMessageIdSchema,
      revision: chatMessageRevisionSchema,
      body: itemMessageBodySchema,
    }),
  },
  "chat.message.delete": {
    ...chatActionDefaults,
    summary: "Delete your own message, within ten minutes of posting it",
    mcp: "chat__action__message.delete",
    destructive: true,
    input: z.strictObject({ id: itemMessageIdSchema, revision: chatMessageRevisionSchema }),
  },
});

export type ChatOperation = keyof typeof chatOperations;
export type ChatAction = Exclude<ChatOperation, "chat.discussion.list" | "chat.message.read">;
export type ChatInput<Name extends ChatOperation> = z.output<(typeof chatOperations)[Name]["input"]>;
export type ChatOutput<Name extends ChatOperation> = z.output<(typeof chatOperations)[Name]["output"]>;

const threadReadDefaults = { owner: "edge", effect: "read", withinProjects: true } as const;

const threadPageSchema = z.object({
  item: discussionItemSchema,
  /** The caller's membership. */
  reader_id: idSchema,
  can_post: z.boolean(),
  messages: z.array(threadMessageSchema),
  counter: z.int(),
  has_more: z.boolean(),
  /** The server's current time, from which clients compute how long a message remains editable. */
  now: timestampSchema,
});
export type ThreadPage = z.infer<typeof threadPageSchema>;

const REACTIONS_PATH = "/api/chat/conversations/{conversation_id}/messages/{message_id}/reactions";
const reactionParamsShape = { conversation_id: idSchema, message_id: itemMessageIdSchema };
const reactionWriteDefaults = {
  ...threadReadDefaults,
  family: "capability",
  effect: "write",
  status: 204,
  input: z.strictObject({ ...reactionParamsShape, emoji: emojiSchema }),
  output: noContentSchema,
} as const;

/** The operations that a user interface needs in addition to the five capabilities. */
export const threadOperations = defineOperations({
  "item.thread.get": {
    ...threadReadDefaults,
    summary: "Read an item and a page of its discussion, whole and oldest first",
    route: "GET W/items/thread",
    input: resourceRefSchema.extend({
      before: z.int().min(1).optional().describe("The page ends before this sequence number"),
    }),
    output: threadPageSchema,
  },
  "item.thread.changes": {
    ...threadReadDefaults,
    summary: "Read the messages of an item that were posted or changed after a counter",
    route: "GET W/items/changes",
    input: resourceRefSchema.extend({ after: z.int().min(0) }),
    output: threadPageSchema,
  },
  "item.socket": {
    ...threadReadDefaults,
    summary: "Hear the change counter of an item's container",
    route: "GET W/items/socket",
    responseMediaType: "websocket",
    input: resourceRefSchema,
    output: z.unknown(),
  },
  "item.container.list": {
    ...threadReadDefaults,
    summary: "List the containers of an app that you can read",
    route: "GET W/items/containers",
    input: containersInputSchema.extend({ app_id: appIdSchema }),
    output: createPageSchema(containersDataSchema.shape.items.element),
  },
  "item.container.get": {
    ...threadReadDefaults,
    summary: "Read a container's title and your rights in it",
    route: "GET W/items/container",
    input: resourceRefSchema,
    output: resourceViewSchema.pick({ title: true, permission: true }),
  },
  "item.thread.list": {
    ...threadReadDefaults,
    summary: "List the items of a container that have a discussion, latest first",
    route: "GET W/items/threads",
    input: resourceRefSchema.extend({ cursor: sequenceCursorSchema.optional() }),
    output: createPageSchema(z.object({ item: discussionItemSchema, latest: itemMessagePreviewSchema })),
  },
  "item.reaction.list": {
    ...threadReadDefaults,
    family: "capability",
    summary: "List a message's reactions, in order of first use",
    route: `GET ${REACTIONS_PATH}`,
    input: z.strictObject(reactionParamsShape),
    output: z.object({ items: z.array(reactionSchema) }),
  },
  "item.reaction.add": {
    ...reactionWriteDefaults,
    summary: "React to a message",
    route: `PUT ${REACTIONS_PATH}/{emoji}`,
  },
  "item.reaction.remove": {
    ...reactionWriteDefaults,
    summary: "Take a reaction back",
    route: `DELETE ${REACTIONS_PATH}/{emoji}`,
  },
});
