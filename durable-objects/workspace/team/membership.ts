import { and, eq, gt } from "drizzle-orm";
import { hasRole, type WorkspaceRole } from "../../../shared/api/core/caller.ts";
import { createForbiddenError, createNotFoundError, RequestError } from "../../../shared/api/core/errors.ts";
import { toPage } from "../../sql/pagination.ts";
import {
  activeMemberCondition,
  findActiveMember,
  listMembersWithRole,
  requireActiveMember,
  toMemberView,
} from "../access/members.ts";
import { type MemberRow, members } from "../access/schema.ts";
import { createWorkspaceContext, type WorkspaceActor, type WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";

export function addMember(
  workspace: WorkspaceActor,
  values: Omit<typeof members.$inferInsert, "createdAt">,
): MemberRow {
  const member = workspace.db
    .insert(members)
    .values({ ...values, createdAt: workspace.now() })
    .returning()
    .get();
  workspace.emitEvent("member.joined", { membershipId: member.id });
  return member;
}

export function updateMember(
  workspace: WorkspaceActor,
  member: MemberRow,
  changes: Partial<Pick<MemberRow, "name" | "email" | "role" | "timezone">>,
): MemberRow {
  const changedFields = Object.entries(changes).filter(
    ([key, value]) => value !== undefined && value !== member[key as "name"],
  );
  if (changedFields.length === 0) return member;
  const updatedMember = workspace.db.update(members).set(changes).where(eq(members.id, member.id)).returning().get();
  workspace.emitEvent("member.changed", { membershipId: member.id });
  return updatedMember;
}

/** A member cannot grant, change or remove a role above their own. */
export function requireAuthorityOverRole({ member }: WorkspaceContext, role: WorkspaceRole): void {
  if (!hasRole(member.role, role)) throw createForbiddenError(`The ${role} role is above your own.`);
}

export function requireAnotherOwner(workspace: WorkspaceActor, departingMember: MemberRow): void {
  if (departingMember.role === "owner" && listMembersWithRole(workspace, "owner").length === 1) {
    throw new RequestError("conflict", "A Workspace needs an owner. Make someone else an owner first.");
  }
}

export const membershipFeature = defineWorkspaceFeature({
  handlers: {
    "member.list"({ db }, { kind, cursor = "", limit }) {
      const rows = db
        .select()
        .from(members)
        .where(and(activeMemberCondition, gt(members.id, cursor), kind && eq(members.kind, kind)))
        .orderBy(members.id)
        .limit(limit + 1)
        .all();
      return toPage(rows, limit, (member) => member.id, toMemberView);
    },

    "member.update"(context, { membership_id, role }) {
      const member = requireActiveMember(context, membership_id, "That member");
      requireAuthorityOverRole(context, member.role);
      requireAuthorityOverRole(context, role);
      if (member.externalId !== null && hasRole(role, "admin")) {
        throw createForbiddenError("A member that a service account manages can be a viewer or a member, but no more.");
      }
      if (role !== "owner") requireAnotherOwner(context, member);
      return toMemberView(updateMember(context, member, { role }));
    },
  },
  calls: {
    authorizeTokens(workspace, { caller, holderId, isIssuing }) {
      const context = createWorkspaceContext(workspace, caller);
      if (holderId === context.member.id) return null;
      const holder = requireActiveMember(context, holderId, "That token's holder");
      if (holder.kind !== "service" || !hasRole(context.member.role, "admin"))
        throw createNotFoundError("That token's holder");
      requireAuthorityOverRole(context, holder.role);
      // A service account's token can act as every member that the account manages, which exposes their private
      // history.
      if (isIssuing && holder.managedBy !== context.member.id && !caller.operator) {
        throw createForbiddenError(
          "Only the member who made a service account, or the operator, may issue its tokens.",
        );
      }
      return null;
    },

    isMember: (workspace, { membershipId }) => findActiveMember(workspace, membershipId) !== undefined,

    updateProfile(workspace, { membershipId, ...profile }) {
      const member = findActiveMember(workspace, membershipId);
      if (member) updateMember(workspace, member, profile);
      return null;
    },
  },
});
