import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";

export const webhookEvents = [
  "task.created",
  "task.updated",
  "task.archived",
  "task.trashed",
  "task.restored",
  "discussion_run.finished",
  "item_message.posted",
  "reminder.due",
] as const;
export type WebhookEvent = (typeof webhookEvents)[number];

export const webhookSchema = z.object({
  id: idSchema,
  url: z.string(),
  events: z.array(z.enum(webhookEvents)),
  enabled: z.boolean(),
  created_at: timestampSchema,
});
export type WebhookView = z.infer<typeof webhookSchema>;

/** The body of a delivery. It contains ids and states, never text. */
export const webhookPayloadSchema = z.object({
  type: z.enum([...webhookEvents, "ping"]),
  timestamp: timestampSchema,
  data: z.record(z.string(), z.union([z.string(), z.number(), z.null()])),
});
export type WebhookPayload = z.infer<typeof webhookPayloadSchema>;

export const webhookDeliveryStates = ["pending", "delivered", "failed"] as const;

export const webhookDeliverySchema = z.object({
  id: idSchema.describe("Sent as webhook-id, the same on every attempt"),
  payload: webhookPayloadSchema,
  state: z.enum(webhookDeliveryStates),
  attempts: z.int(),
  last_result: z.string().nullable().describe("Such as `HTTP 500` or `Timed out`"),
  last_attempt_at: timestampSchema.nullable(),
  next_attempt_at: timestampSchema.nullable(),
});
export type WebhookDelivery = z.infer<typeof webhookDeliverySchema>;
