import { createId } from "../../../shared/api/core/ids.ts";
import { webPaths } from "../../../shared/api/core/links.ts";
import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import { specialistProfiles } from "../../../shared/api/specialists/profiles.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import type { ConversationActor } from "../context.ts";
import { pushToDevices } from "../push/send.ts";
import type { SpecialistQuestion } from "./analyzers/analysis.ts";
import type { SpecialistRunRow } from "./schema.ts";
import { initialSpecialistProgress, updateSpecialistRun } from "./store.ts";

type SpecialistRunResult = Pick<SpecialistRunRow, "state" | "summary"> &
  Partial<Pick<SpecialistRunRow, "errorCode" | "completionMessageId">>;

export const specialistExpiryTimer = defineTimerJob("specialist.expire", (conversation: ConversationActor, _, id) => {
  const summary = "It waited a day for you and has stopped. Nothing was changed.";
  endSpecialistRun(conversation, id, { state: "expired", summary, errorCode: "wait_expired" });
});

export function endSpecialistRun(
  conversation: ConversationActor,
  id: string,
  result: SpecialistRunResult,
): SpecialistRunRow {
  specialistExpiryTimer.cancel(conversation, id);
  return updateSpecialistRun(conversation, id, {
    errorCode: null,
    ...result,
    interaction: null,
    progress: initialSpecialistProgress,
  });
}

function suspendRun(
  conversation: ConversationActor,
  id: string,
  expiresAt: number,
  changes: Partial<SpecialistRunRow>,
): void {
  const { workspaceId } = conversation;
  const run = updateSpecialistRun(conversation, id, changes);
  specialistExpiryTimer.schedule(conversation, id, expiresAt, null);
  pushToDevices(conversation, {
    tag: `${id} ${expiresAt}`,
    title: `The ${specialistProfiles[run.definitionId].name} needs you`,
    body: run.summary,
    href: run.parentRunId
      ? webPaths.message(workspaceId, run.parentRunId)
      : webPaths.settings(workspaceId, "specialists"),
  });
}

export function requestMemberInput(conversation: ConversationActor, id: string, prompt: SpecialistQuestion): void {
  const expiresAt = conversation.now() + specialistLimits.waitMs;
  const interaction = {
    id: createId("intr"),
    kind: "clarification",
    prompt,
    expires_at: formatTimestamp(expiresAt),
  } as const;
  suspendRun(conversation, id, expiresAt, { state: "input_required", summary: prompt.text, interaction });
}

/**
 * Suspends a run that was interrupted during a model request. The provider may have completed and billed the request,
 * so it is repeated only if the member retries.
 */
export function suspendForReconciliation(conversation: ConversationActor, id: string): void {
  suspendRun(conversation, id, conversation.now() + specialistLimits.waitMs, {
    state: "reconciliation_required",
    errorCode: "provider_outcome_unknown",
    summary: "It was interrupted while waiting for the model. Nothing was changed. Retrying repeats that call.",
  });
}
