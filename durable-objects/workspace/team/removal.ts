import { and, eq, isNotNull } from "drizzle-orm";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { requireRole } from "../../../shared/api/core/permission.ts";
import { revokeMembership } from "../../../shared/server/directory/team/revocation.ts";
import { getConversationStub } from "../../../shared/server/platform/object-stubs.ts";
import { HOUR } from "../../../shared/utilities/time.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { closeViewers } from "../../actor/viewers.ts";
import { activeMemberCondition, findMember } from "../access/members.ts";
import { type MemberRow, members } from "../access/schema.ts";
import type { WorkspaceActor, WorkspaceContext } from "../context.ts";
import { authorizeOperation } from "../execute.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { requireAnotherOwner, requireAuthorityOverRole } from "./membership.ts";

const revokeMemberJob = defineOutboxJob<WorkspaceActor, string>("member.revoke", ({ env }, id) =>
  revokeMembership(env, id),
);

const eraseMemberJob = defineOutboxJob<WorkspaceActor, string>("member.erase", async ({ env, name }, membershipId) => {
  await getConversationStub(env, { workspaceId: name, membershipId }).erase(null);
});

function requireRemovable(context: WorkspaceContext, member: MemberRow): void {
  requireAuthorityOverRole(context, member.role);
  requireAnotherOwner(context, member);
  const isManaged = and(eq(members.managedBy, member.id), isNotNull(members.externalId), activeMemberCondition);
  if (context.db.select().from(members).where(isManaged).limit(1).get()) {
    throw new RequestError(
      "conflict",
      "This service account still manages members. Remove them first, or revoke its tokens.",
    );
  }
}

/**
 * The Workspace rejects the member as soon as this commits. Revocation and erasure are outbox jobs, so a crash only
 * delays them.
 */
function markMemberRemoved(context: WorkspaceContext, member: MemberRow): void {
  requireRemovable(context, member);
  context.db.update(members).set({ removedAt: context.now(), email: null }).where(eq(members.id, member.id)).run();
  context.emitEvent("member.removed", { membershipId: member.id });
  context.afterCommit(() => closeViewers(context, member.id));
  revokeMemberJob.enqueue(context, member.id, member.id);
  eraseMemberJob.enqueue(context, member.id, member.id);
  // An upload in progress can be written to R2 after the first erasure.
  eraseMemberJob.scheduleRedelivery(context, member.id, member.id, HOUR);
}

export const memberRemovalFeature = defineWorkspaceFeature({
  jobs: [revokeMemberJob, eraseMemberJob],
  calls: {
    removeMember: disableAutoTransaction<WorkspaceCallHandlers["removeMember"]>(
      async (workspace, { caller, membershipId }) => {
        const context = authorizeOperation(workspace, "member.remove", caller);
        const member = requireFound(findMember(workspace, membershipId), "That member");
        if (![member.id, member.managedBy].includes(context.member.id)) requireRole(context.member.role, "admin");
        if (member.removedAt === null) workspace.transaction(() => markMemberRemoved(context, member));
        const [isRevoked] = await Promise.all([
          revokeMemberJob.flush(workspace, member.id),
          eraseMemberJob.flush(workspace, member.id),
        ]);
        if (isRevoked) return null;
        throw new RequestError("unavailable", "The member is removed, but their sessions are still being closed.", {
          retryAfter: 2,
        });
      },
    ),
  },
});
