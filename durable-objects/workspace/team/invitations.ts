import { and, count, eq, gt, isNotNull, lte, or } from "drizzle-orm";
import { hasRole } from "../../../shared/api/core/caller.ts";
import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { teamLimits } from "../../../shared/api/team/limits.ts";
import {
  createInvitationNotFoundError,
  createInvitationToken,
} from "../../../shared/server/directory/team/invitation-token.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { activeMemberCondition, findActiveMember, findMember } from "../access/members.ts";
import { members } from "../access/schema.ts";
import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { addMember, requireAuthorityOverRole } from "./membership.ts";
import { getWorkspaceName } from "./profile.ts";
import { invitations } from "./schema.ts";

type InvitationRow = typeof invitations.$inferSelect;

const toInvitationResponse = ({ id, email, role, invitedBy, expiresAt }: InvitationRow) => ({
  id,
  email,
  role,
  invited_by: invitedBy,
  expires_at: formatTimestamp(expiresAt),
});

function requireOpenInvitation(workspace: WorkspaceActor, id: string): InvitationRow {
  const invitation = workspace.db.select().from(invitations).where(eq(invitations.id, id)).get();
  if (!invitation || invitation.expiresAt <= workspace.now()) throw createInvitationNotFoundError();
  return invitation;
}

/** Deletes the invitations that the member no longer has the role to issue. */
function revokeUnauthorizedInvitations(workspace: WorkspaceActor, { membershipId }: { membershipId: string }): void {
  const inviter = findActiveMember(workspace, membershipId);
  const canInvite = inviter && hasRole(inviter.role, "admin");
  if (canInvite && inviter.role === "owner") return;
  workspace.db
    .delete(invitations)
    .where(and(eq(invitations.invitedBy, membershipId), canInvite ? eq(invitations.role, "owner") : undefined))
    .run();
}

export const invitationsFeature = defineWorkspaceFeature({
  listeners: [{ "member.changed": revokeUnauthorizedInvitations, "member.removed": revokeUnauthorizedInvitations }],
  handlers: {
    "invitation.create"(context, { email, role }) {
      const { db } = context;
      const now = context.now();
      requireAuthorityOverRole(context, role);
      const isMember = and(eq(members.email, email), isNotNull(members.userId), activeMemberCondition);
      if (db.select().from(members).where(isMember).get()) {
        throw new RequestError("conflict", "Someone with that e-mail address is already a member.");
      }
      db.delete(invitations)
        .where(or(eq(invitations.email, email), lte(invitations.expiresAt, now)))
        .run();
      if ((db.select({ open: count() }).from(invitations).get()?.open ?? 0) >= teamLimits.openInvitations) {
        throw new RequestError("limit_reached", `A Workspace may have ${teamLimits.openInvitations} open invitations.`);
      }
      const invitation = {
        id: createId("inv", now),
        email,
        role,
        invitedBy: context.member.id,
        membershipId: createId("mem", now),
        expiresAt: now + teamLimits.invitationMs,
      };
      db.insert(invitations).values(invitation).run();
      return {
        ...toInvitationResponse(invitation),
        invitation_token: createInvitationToken(context.env, context.name, invitation.id),
      };
    },

    "invitation.list": ({ db, now }) => ({
      items: db
        .select()
        .from(invitations)
        .where(gt(invitations.expiresAt, now()))
        .orderBy(invitations.id)
        .all()
        .map(toInvitationResponse),
    }),

    "invitation.delete"({ db }, { invitation_id }) {
      requireFound(
        db.delete(invitations).where(eq(invitations.id, invitation_id)).returning().get(),
        "That invitation",
      );
      return null;
    },
  },
  calls: {
    readInvitation(workspace, { invitationId }) {
      const { email, role, membershipId, invitedBy } = requireOpenInvitation(workspace, invitationId);
      const inviterName = requireFound(findMember(workspace, invitedBy), "The inviter").name;
      return { workspaceName: getWorkspaceName(workspace), inviterName, email, role, membershipId };
    },

    acceptInvitation(workspace, { invitationId, membershipId, person }) {
      if (findActiveMember(workspace, membershipId)?.userId === person.userId) return null;
      const { email, role } = requireOpenInvitation(workspace, invitationId);
      workspace.db.delete(invitations).where(eq(invitations.id, invitationId)).run();
      addMember(workspace, { ...person, id: membershipId, kind: "person", email, role });
      return null;
    },
  },
});
