import { ceremonyLimits } from "../../../shared/api/ceremonies/limits.ts";
import { type CeremonyKind, ceremonyKinds, type Preferences } from "../../../shared/api/preferences/schemas.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import { getLatestOccurrence, getNextOccurrence } from "../calendar.ts";
import type { ConversationActor } from "../context.ts";
import { getPreferences } from "../preferences/store.ts";
import { ceremonyBriefJob } from "./brief.ts";
import { getCeremonyRecurrence } from "./times.ts";

function scheduleNextOccurrence(
  conversation: ConversationActor,
  ceremony: CeremonyKind,
  preferences: Preferences,
): void {
  const dueAt = getNextOccurrence(
    conversation.now(),
    getCeremonyRecurrence(ceremony, preferences),
    preferences.timezone,
  );
  ceremonyDueTimer.schedule(conversation, ceremony, dueAt, ceremony);
}

/** After an outage, only the latest missed brief is written. */
export const ceremonyDueTimer = defineTimerJob(
  "ceremony.due",
  (conversation: ConversationActor, ceremony: CeremonyKind) => {
    const preferences = getPreferences(conversation);
    const dueAt = getLatestOccurrence(
      conversation.now(),
      getCeremonyRecurrence(ceremony, preferences),
      preferences.timezone,
    );
    if (conversation.now() - dueAt < ceremonyLimits.catchUpMs) {
      ceremonyBriefJob.enqueue(conversation, ceremony, { ceremony, dueAt });
    }
    scheduleNextOccurrence(conversation, ceremony, preferences);
  },
);

export function scheduleCeremonies(conversation: ConversationActor, preferences: Preferences): void {
  for (const ceremony of ceremonyKinds) {
    const isOverdue =
      (ceremonyDueTimer.getDueAt(conversation, ceremony) ?? Number.POSITIVE_INFINITY) <= conversation.now();
    if (!preferences[`${ceremony}_enabled`]) ceremonyDueTimer.cancel(conversation, ceremony);
    else if (!isOverdue) scheduleNextOccurrence(conversation, ceremony, preferences);
  }
}
