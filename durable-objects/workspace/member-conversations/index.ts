import { RequestError, type RequestErrorData } from "../../../shared/api/core/errors.ts";
import type { PushNotification } from "../../../shared/api/push/schemas.ts";
import { getConversationStub } from "../../../shared/server/platform/object-stubs.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { findActiveMember, requireActiveMember } from "../access/members.ts";
import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { resolveModel } from "../models/resolve.ts";
import { requireCredits } from "../team/billing.ts";

export function getBillingError(workspace: WorkspaceActor): RequestErrorData | null {
  try {
    requireCredits(workspace);
    return null;
  } catch (error) {
    if (error instanceof RequestError) return error.toJSON();
    throw error;
  }
}

/** Returns undefined if the member has been removed. */
export const findMemberConversationStub = (workspace: WorkspaceActor, membershipId: string) =>
  findActiveMember(workspace, membershipId) &&
  getConversationStub(workspace.env, { workspaceId: workspace.name, membershipId });

const accountChangedJob = defineOutboxJob(
  "time.account_changed",
  async (workspace: WorkspaceActor, membershipId: string) => {
    await findMemberConversationStub(workspace, membershipId)?.notifyAccountChanged(null);
  },
);

const inboxPushJob = defineOutboxJob(
  "time.inbox_push",
  async (workspace: WorkspaceActor, { membershipId, notice }: { membershipId: string; notice: PushNotification }) => {
    await findMemberConversationStub(workspace, membershipId)?.sendPushNotification(notice);
  },
);

/** Set once the member subscribes a device to push. Without it, Inbox entries do not wake the member's Conversation. */
const getPushSubscriptionFlag = (membershipId: string) => defineStoredValue<true>(`push ${membershipId}`);

export const memberConversationsFeature = defineWorkspaceFeature({
  calls: {
    getEntitlement: disableAutoTransaction<WorkspaceCallHandlers["getEntitlement"]>((workspace, { membershipId }) => {
      const { timezone } = requireActiveMember(workspace, membershipId);
      return { timezone, billingError: getBillingError(workspace), model: resolveModel(workspace) };
    }),

    enableInboxForwarding(workspace, { membershipId }) {
      getPushSubscriptionFlag(requireActiveMember(workspace, membershipId).id).set(workspace, true);
      return null;
    },
  },
  jobs: [accountChangedJob, inboxPushJob],
  listeners: [
    {
      "member.changed": (workspace, { membershipId }) =>
        accountChangedJob.enqueue(workspace, membershipId, membershipId),
      "member.removed": (workspace, { membershipId }) => getPushSubscriptionFlag(membershipId).delete(workspace),
      "inbox.added"(workspace, { membershipId, entryId, title, href }) {
        if (!getPushSubscriptionFlag(membershipId).get(workspace)) return;
        inboxPushJob.enqueue(workspace, entryId, {
          membershipId,
          notice: { tag: entryId, title, body: "Inbox", href },
        });
      },
    },
  ],
});
