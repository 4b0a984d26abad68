import { calculateCredits, type UsageEntry, zeroTokenUsage } from "../../shared/api/billing/schemas.ts";
import { createId } from "../../shared/api/core/ids.ts";
import type { ModelConfig, TokenUsage } from "../../shared/api/models/config.ts";
import type { ModelError } from "../../shared/server/models/types.ts";
import { getWorkspaceStub } from "../../shared/server/platform/object-stubs.ts";
import { defineOutboxJob } from "../actor/jobs.ts";
import type { ConversationActor } from "./context.ts";

export const usageChargeJob = defineOutboxJob(
  "usage.charge",
  async ({ env, workspaceId }: ConversationActor, charge: { id: string; entries: UsageEntry[] }) => {
    await getWorkspaceStub(env, workspaceId).charge(charge);
  },
);

/** Charges the Workspace once for `id`. Must be called in the transaction that stores the model's output. */
export function enqueueUsageCharge(conversation: ConversationActor, id: string, entry: UsageEntry): void {
  usageChargeJob.enqueue(conversation, id, { id, entries: [entry] });
}

export const toFailedCallUsage = ({ code }: ModelError) => ({ ...zeroTokenUsage, failure: code });

/** Charges for one model call, and returns its cost in credits. */
export function chargeModelCall(
  conversation: ConversationActor,
  source: UsageEntry["source"],
  { providerId, model }: Pick<ModelConfig, "providerId" | "model">,
  usage: TokenUsage & Pick<UsageEntry, "failure">,
): number {
  enqueueUsageCharge(conversation, createId("use", conversation.now()), {
    source,
    providerId,
    model,
    calls: 1,
    ...usage,
  });
  return calculateCredits(usage);
}
