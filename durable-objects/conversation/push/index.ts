import { ECDH } from "node:crypto";
import { createInvalidRequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { pushLimits } from "../../../shared/api/push/limits.ts";
import type { PushDevice } from "../../../shared/api/push/schemas.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { defineConversationFeature } from "../feature.ts";
import { type PushSubscriptionRow, pushSubscriptions } from "./schema.ts";
import { deletePushSubscription, listPushSubscriptions, pushNotificationJob, pushToDevices } from "./send.ts";
import { deriveVapidKeys, isPushService } from "./services.ts";

/** Exposes only the endpoint's host, because anyone with the full URL can send to the device. */
const toPushDevice = (row: PushSubscriptionRow): PushDevice => ({
  id: row.id,
  service: new URL(row.endpoint).host,
  created_at: formatTimestamp(row.createdAt),
});

function requireCurvePoint(key: string): void {
  try {
    ECDH.convertKey(key, "prime256v1", "base64url");
  } catch {
    throw createInvalidRequestError("keys.p256dh: Not a point on the P-256 curve");
  }
}

export const pushFeature = defineConversationFeature({
  handlers: {
    "discuss.push_subscription.list": (context) => ({
      public_key: deriveVapidKeys(context.env).publicKey,
      items: listPushSubscriptions(context).map(toPushDevice),
    }),

    "discuss.push_subscription.delete"(context, { subscription_id }) {
      requireFound(deletePushSubscription(context, subscription_id), "The subscription");
      return null;
    },
  },

  calls: {
    async subscribeToPush(conversation, { subscription: { endpoint, keys }, credential, contact }) {
      const { env, workspaceId, membershipId } = conversation;
      if (!isPushService(env, endpoint)) {
        throw createInvalidRequestError(
          "endpoint: Not a known push service. The operator can allow one with PUSH_ORIGINS",
        );
      }
      requireCurvePoint(keys.p256dh);
      await getWorkspaceStub(env, workspaceId).enableInboxForwarding({ membershipId });
      return conversation.transaction(() => {
        const otherDevices = listPushSubscriptions(conversation).filter((device) => device.endpoint !== endpoint);
        for (const { id } of otherDevices.slice(0, 1 - pushLimits.devices)) deletePushSubscription(conversation, id);
        const now = conversation.now();
        const row = conversation.db
          .insert(pushSubscriptions)
          .values({ id: createId("push", now), endpoint, keys, credential, contact, createdAt: now })
          .onConflictDoUpdate({ target: pushSubscriptions.endpoint, set: { keys, credential, contact } })
          .returning()
          .get();
        return toPushDevice(row);
      });
    },

    sendPushNotification: (conversation, notice) =>
      runIdempotently(conversation, `push ${notice.tag}`, null, () => {
        pushToDevices(conversation, notice);
        return null;
      }),
  },

  jobs: [pushNotificationJob],
});
