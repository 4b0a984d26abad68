import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";

/** The result of a browser's `PushSubscription.toJSON()`. */
export const pushSubscriptionSchema = z.strictObject({
  endpoint: z.url().max(2048),
  expirationTime: z.number().nullish(),
  keys: z.strictObject({
    p256dh: z.string().regex(/^B[\w-]{86}=?$/, "Expected an uncompressed P-256 key in base64url"),
    auth: z.string().regex(/^[\w-]{22}(==)?$/, "Expected 16 bytes in base64url"),
  }),
});
export type PushSubscriptionData = z.infer<typeof pushSubscriptionSchema>;

export const pushDeviceSchema = z.object({ id: idSchema, service: z.string(), created_at: timestampSchema });
export type PushDevice = z.infer<typeof pushDeviceSchema>;

/**
 * The notification that the service worker displays. A duplicate replaces the earlier notification with the same `tag`.
 */
export interface PushNotification {
  tag: string;
  title: string;
  body: string;
  href: string;
}
