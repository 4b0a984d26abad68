import type { Credential } from "../core/caller.ts";
import type { PushDevice, PushNotification, PushSubscriptionData } from "./schemas.ts";

export interface WorkspacePushCalls {
  /** Starts forwarding the member's Inbox entries to their conversation for Web Push. */
  enableInboxForwarding(input: { membershipId: string }): null;
}

export interface ConversationPushCalls {
  subscribeToPush(input: { subscription: PushSubscriptionData; credential: Credential; contact: string }): PushDevice;
  sendPushNotification(notification: PushNotification): null;
}
