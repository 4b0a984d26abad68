import { and, eq } from "drizzle-orm";
import { createForbiddenError, requireFound } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { DEFAULT_TIMEZONE } from "../../../shared/api/team/schemas.ts";
import { activeMemberCondition, toMemberView } from "../access/members.ts";
import { type MemberRow, members } from "../access/schema.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { addMember, updateMember } from "./membership.ts";

/** A service account can access only the members that it added. */
function findManagedMember(
  { db, member: serviceAccount }: WorkspaceContext,
  externalId: string,
): MemberRow | undefined {
  if (serviceAccount.kind !== "service") throw createForbiddenError("This needs a service account's token.");
  return db
    .select()
    .from(members)
    .where(and(eq(members.managedBy, serviceAccount.id), eq(members.externalId, externalId), activeMemberCondition))
    .get();
}

const createManagedIdentity = (context: WorkspaceContext) => ({
  id: createId("mem", context.now()),
  managedBy: context.member.id,
});

export const serviceAccountsFeature = defineWorkspaceFeature({
  handlers: {
    "service_account.create": (context, details) =>
      toMemberView(
        addMember(context, {
          ...createManagedIdentity(context),
          ...details,
          kind: "service",
          timezone: DEFAULT_TIMEZONE,
        }),
      ),

    "service.member.get": (context, { external_id }) =>
      toMemberView(requireFound(findManagedMember(context, external_id), "That member")),

    "service.member.upsert"(context, { external_id: externalId, ...details }) {
      const existingMember = findManagedMember(context, externalId);
      if (existingMember) return toMemberView(updateMember(context, existingMember, details));
      const defaults = { kind: "person", role: "member", timezone: DEFAULT_TIMEZONE } as const;
      return toMemberView(
        addMember(context, { ...createManagedIdentity(context), ...defaults, ...details, externalId }),
      );
    },
  },
});
