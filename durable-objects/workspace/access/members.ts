import { and, inArray, isNull } from "drizzle-orm";
import type { WorkspaceRole } from "../../../shared/api/core/caller.ts";
import { requireFound } from "../../../shared/api/core/errors.ts";
import type { MemberView } from "../../../shared/api/team/schemas.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { Actor } from "../../actor/actor.ts";
import { createRowFinder } from "../../sql/tables.ts";
import { type MemberRow, members } from "./schema.ts";

export const activeMemberCondition = isNull(members.removedAt);

/** Also finds removed members. */
export const findMember = createRowFinder(members, members.id);

export function findActiveMember(workspace: Actor, id: string): MemberRow | undefined {
  const member = findMember(workspace, id);
  return member?.removedAt === null ? member : undefined;
}

export const requireActiveMember = (workspace: Actor, id: string, subject = "The Workspace") =>
  requireFound(findActiveMember(workspace, id), subject);

export const listMembersWithRole = (workspace: Actor, ...roles: WorkspaceRole[]) =>
  workspace.db
    .select()
    .from(members)
    .where(and(inArray(members.role, roles), activeMemberCondition))
    .all();

export const toMemberView = (member: MemberRow): MemberView => ({
  id: member.id,
  kind: member.kind,
  name: member.name,
  email: member.email,
  role: member.role,
  timezone: member.timezone,
  external_id: member.externalId,
  managed_by: member.managedBy,
  created_at: formatTimestamp(member.createdAt),
});

export const listActiveMembers = (workspace: Actor) =>
  workspace.db.select().from(members).where(activeMemberCondition).orderBy(members.name).all();

export const getMemberName = (workspace: Actor, id: string) => findMember(workspace, id)?.name ?? "A former member";
