import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema, revisionSchema } from "../core/schemas.ts";
import { pushDeviceSchema, pushSubscriptionSchema } from "../push/schemas.ts";
import { preferenceFieldsSchema, preferencesSchema } from "./schemas.ts";

const preferenceOperationDefaults = { owner: "conversation", scope: "assign:discuss" } as const;

export const preferenceOperations = defineOperations({
  "discuss.preferences.get": {
    ...preferenceOperationDefaults,
    effect: "read",
    summary: "Read your Discuss preferences",
    route: "GET W/discuss/preferences",
    input: emptyInputSchema,
    output: preferencesSchema,
  },
  "discuss.preferences.update": {
    ...preferenceOperationDefaults,
    effect: "write",
    summary: "Change your Discuss preferences. A field that is left out keeps its value",
    route: "PATCH W/discuss/preferences",
    input: preferenceFieldsSchema.partial().extend({ revision: revisionSchema }),
    output: preferencesSchema,
  },
  "discuss.push_subscription.list": {
    ...preferenceOperationDefaults,
    effect: "read",
    summary: "List your devices that receive push notifications, and the key to subscribe with",
    route: "GET W/discuss/push-subscriptions",
    input: emptyInputSchema,
    output: z.object({ public_key: z.string(), items: z.array(pushDeviceSchema) }),
  },
  "discuss.push_subscription.create": {
    ...preferenceOperationDefaults,
    owner: "edge",
    effect: "write",
    summary: "Send push notifications to this device for as long as it stays signed in",
    route: "POST W/discuss/push-subscriptions",
    status: 201,
    input: pushSubscriptionSchema,
    output: pushDeviceSchema,
  },
  "discuss.push_subscription.delete": {
    ...preferenceOperationDefaults,
    effect: "write",
    summary: "Stop sending push notifications to a device",
    route: "DELETE W/discuss/push-subscriptions/{subscription_id}",
    status: 204,
    input: z.strictObject({ subscription_id: idSchema }),
    output: noContentSchema,
  },
});
