import { eq } from "drizzle-orm";
import { pushLimits } from "../../../shared/api/push/limits.ts";
import type { PushNotification } from "../../../shared/api/push/schemas.ts";
import { isCredentialValid } from "../../../shared/server/directory/team/credential-validity.ts";
import { logInfo } from "../../../shared/server/platform/log.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import type { ConversationActor } from "../context.ts";
import { getPreferences } from "../preferences/store.ts";
import { pushSubscriptions } from "./schema.ts";
import { postPushNotification } from "./services.ts";

export const deletePushSubscription = ({ db }: ConversationActor, id: string) =>
  db.delete(pushSubscriptions).where(eq(pushSubscriptions.id, id)).returning().get();

export const listPushSubscriptions = ({ db }: ConversationActor) =>
  db.select().from(pushSubscriptions).orderBy(pushSubscriptions.createdAt).all();

export const pushNotificationJob = defineOutboxJob(
  "push.send",
  async (
    conversation: ConversationActor,
    { deviceId, notice }: { deviceId: string; notice: PushNotification },
    attempt,
  ) => {
    const { env } = conversation;
    const device = listPushSubscriptions(conversation).find(({ id }) => id === deviceId);
    if (!device || !getPreferences(conversation).push_enabled || attempt > pushLimits.attempts) return;
    if (!(await isCredentialValid(env, device.credential))) return void deletePushSubscription(conversation, deviceId);

    const status = await postPushNotification(env, device, notice, conversation.now());
    if (status === 429 || status >= 500) throw new Error(`The push service responded with retryable status ${status}`);
    if (status === 404 || status === 410) deletePushSubscription(conversation, deviceId);
    else if (status >= 300) logInfo("push.refused", { status });
  },
);

/** Sends nothing unless the member has opted in. */
export function pushToDevices(conversation: ConversationActor, originalNotice: PushNotification): void {
  if (!getPreferences(conversation).push_enabled) return;
  const toSingleLine = (text: string, maxLength: number) =>
    truncateWithEllipsis(text.replace(/\p{Cc}+/gu, " "), maxLength);
  const notice = {
    ...originalNotice,
    title: toSingleLine(originalNotice.title, pushLimits.titleChars),
    body: toSingleLine(originalNotice.body, pushLimits.bodyChars),
  };
  for (const { id } of listPushSubscriptions(conversation)) {
    pushNotificationJob.enqueue(conversation, `${id} ${notice.tag}`, { deviceId: id, notice });
  }
}
