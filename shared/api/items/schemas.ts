import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import { itemLimits } from "./limits.ts";

const resourceTypeSchema = z
  .string()
  .min(3)
  .max(180)
  .regex(/^[a-z][a-z0-9-]*\.[a-z][a-z0-9._-]*$/, "Expected <app>.<type> in lower case");

const resourceIdSchema = z.string().min(1).max(itemLimits.itemIdChars);

/** Identifies one resource in one app. `id` is opaque. */
export const resourceRefSchema = z.strictObject({ type: resourceTypeSchema, id: resourceIdSchema });
export type ResourceRef = z.infer<typeof resourceRefSchema>;

export const itemMessageIdSchema = z
  .string()
  .regex(/^[0-9A-Za-z]{10}$/, "Expected a message id of 10 letters and digits");

export const sequenceCursorSchema = z.string().regex(/^[1-9]\d{0,15}$/, "Expected the cursor of an earlier page");

export const itemMessageBodySchema = z.string().max(itemLimits.bodyChars).regex(/\S/, "Expected some text");

export const itemAuthorSchema = z.object({ type: z.enum(["user", "service_account"]), id: idSchema, name: z.string() });
export type ItemAuthor = z.infer<typeof itemAuthorSchema>;

export const messageChannelSchema = z.enum(["assistant", "mcp"]).nullable();
export type MessageChannel = z.infer<typeof messageChannelSchema>;

const itemMessageBaseSchema = z.object({
  ref: z.object({ type: z.literal("chat.message"), id: itemMessageIdSchema }),
  item: resourceRefSchema,
  author: itemAuthorSchema,
  createdAt: timestampSchema,
  editedAt: timestampSchema.nullable(),
  deletedAt: timestampSchema.nullable(),
  revision: z.int().min(0),
  via: messageChannelSchema,
  replyTo: itemMessageIdSchema.nullable(),
});

export const itemMessagePreviewSchema = itemMessageBaseSchema.extend({
  preview: z.string(),
  previewTruncated: z.boolean(),
});
export type ItemMessagePreview = z.infer<typeof itemMessagePreviewSchema>;

export const itemMessageSchema = itemMessageBaseSchema.extend({
  conversationId: z.string(),
  body: z.string().nullable(),
  refs: z.array(resourceRefSchema),
  attachments: z.array(z.unknown()),
});
export type ItemMessage = z.infer<typeof itemMessageSchema>;

export const reactionSchema = z.object({
  emoji: z.string(),
  count: z.int(),
  own: z.boolean(),
  people: z.array(z.string()),
});
export type Reaction = z.infer<typeof reactionSchema>;

const isSingleEmoji = (text: string) =>
  new TextEncoder().encode(text).length <= itemLimits.emojiBytes &&
  [...new Intl.Segmenter().segment(text)].length === 1 &&
  /\p{Extended_Pictographic}|\p{Regional_Indicator}|\u20e3/u.test(text);

export const emojiSchema = z
  .string()
  .refine(isSingleEmoji, `Expected one emoji of ${itemLimits.emojiBytes} bytes at most`);

/** A message with the additional fields that a live discussion displays. */
export const threadMessageSchema = itemMessageSchema.extend({
  sequence: z.int(),
  reactions: z.array(reactionSchema),
  quote: z.object({ author: z.string(), preview: z.string() }).nullable(),
});
export type ThreadMessage = z.infer<typeof threadMessageSchema>;

/** The only frame of a container's socket. It carries no content, because access is checked per item. */
export type ItemFrame = { type: "changed"; counter: number };
