import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { createPageSchema, emptyInputSchema, idSchema, noContentSchema, pageInputShape } from "../core/schemas.ts";
import { webhookDeliverySchema, webhookEvents, webhookSchema } from "./schemas.ts";

const webhookWriteDefaults = { owner: "workspace", effect: "write", role: "admin" } as const;
const webhookReadDefaults = { ...webhookWriteDefaults, effect: "read" } as const;
const webhookParamsSchema = z.strictObject({ webhook_id: idSchema });
const webhookUrlSchema = z.string().trim().min(1).max(2000);
const webhookEventsSchema = z.array(z.enum(webhookEvents)).min(1).max(webhookEvents.length);

export const webhookOperations = defineOperations({
  "webhook.create": {
    ...webhookWriteDefaults,
    summary: "Send events to an address",
    route: "POST W/webhooks",
    status: 201,
    input: z.strictObject({ url: webhookUrlSchema, events: webhookEventsSchema.default([...webhookEvents]) }),
    output: webhookSchema,
  },
  "webhook.list": {
    ...webhookReadDefaults,
    summary: "List webhooks",
    route: "GET W/webhooks",
    input: emptyInputSchema,
    output: z.object({ items: z.array(webhookSchema) }),
  },
  "webhook.secret.get": {
    ...webhookReadDefaults,
    summary: "Read the secret that signs a webhook's deliveries",
    route: "GET W/webhooks/{webhook_id}/secret",
    input: webhookParamsSchema,
    output: z.object({ secret: z.string() }),
  },
  "webhook.update": {
    ...webhookWriteDefaults,
    summary: "Change, pause or resume a webhook, or replace its secret",
    route: "PATCH W/webhooks/{webhook_id}",
    input: webhookParamsSchema.extend({
      url: webhookUrlSchema.optional(),
      events: webhookEventsSchema.optional(),
      enabled: z.boolean().optional(),
      rotate_secret: z.boolean().default(false),
    }),
    output: webhookSchema,
  },
  "webhook.delete": {
    ...webhookWriteDefaults,
    summary: "Delete a webhook and its deliveries",
    route: "DELETE W/webhooks/{webhook_id}",
    status: 204,
    destructive: true,
    input: webhookParamsSchema,
    output: noContentSchema,
  },
  "webhook.ping": {
    ...webhookWriteDefaults,
    summary: "Send a test event",
    route: "POST W/webhooks/{webhook_id}/ping",
    status: 202,
    input: webhookParamsSchema,
    output: webhookDeliverySchema,
  },
  "webhook.delivery.list": {
    ...webhookReadDefaults,
    summary: "List a webhook's deliveries, newest first",
    route: "GET W/webhooks/{webhook_id}/deliveries",
    input: webhookParamsSchema.extend(pageInputShape),
    output: createPageSchema(webhookDeliverySchema),
  },
  "webhook.delivery.resend": {
    ...webhookWriteDefaults,
    summary: "Send a delivery again now, under the same webhook-id",
    route: "POST W/webhooks/{webhook_id}/deliveries/{delivery_id}/resend",
    status: 202,
    input: webhookParamsSchema.extend({ delivery_id: idSchema }),
    output: webhookDeliverySchema,
  },
});
