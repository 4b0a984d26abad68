import { z } from "zod";
import { membershipCreatedSchema, submittedPasswordSchema } from "../accounts/schemas.ts";
import { defineOperations } from "../core/define-operation.ts";
import {
  createPageSchema,
  emptyInputSchema,
  idSchema,
  noContentSchema,
  pageInputShape,
  timezoneSchema,
} from "../core/schemas.ts";
import {
  displayNameSchema,
  emailSchema,
  invitationSchema,
  memberSchema,
  workspaceRoleSchema,
  workspaceSchema,
} from "./schemas.ts";

const memberAdminDefaults = { owner: "workspace", effect: "write", role: "admin" } as const;
const invitationTokenSchema = z.string().min(1).max(500);

export const memberOperations = defineOperations({
  "workspace.get": {
    owner: "workspace",
    summary: "Read the Workspace and your own membership",
    effect: "read",
    route: "GET W",
    scope: "any",
    withinProjects: true,
    input: emptyInputSchema,
    output: workspaceSchema,
  },
  "workspace.update": {
    ...memberAdminDefaults,
    summary: "Rename the Workspace",
    route: "PATCH W",
    input: z.strictObject({ name: displayNameSchema }),
    output: workspaceSchema,
  },
  "member.list": {
    owner: "workspace",
    effect: "read",
    summary: "List the Workspace's members, oldest first",
    route: "GET W/members",
    mcp: true,
    withinProjects: true,
    input: z.strictObject({ kind: memberSchema.shape.kind.optional(), ...pageInputShape }),
    output: createPageSchema(memberSchema),
  },
  "member.update": {
    ...memberAdminDefaults,
    summary: "Change a member's role",
    route: "PATCH W/members/{membership_id}",
    input: z.strictObject({ membership_id: idSchema, role: workspaceRoleSchema }),
    output: memberSchema,
  },
  "member.remove": {
    owner: "edge",
    effect: "write",
    summary: "Remove a member, or leave. It ends their credentials and erases all that is private to them",
    route: "DELETE W/members/{membership_id}",
    status: 204,
    scope: "assign:admin",
    role: "viewer",
    destructive: true,
    input: z.strictObject({ membership_id: idSchema }),
    output: noContentSchema,
  },
  "invitation.create": {
    ...memberAdminDefaults,
    summary: "Invite someone by link. It replaces an open invitation to the same address",
    route: "POST W/invitations",
    hasSecretResponse: true,
    status: 201,
    input: z.strictObject({ email: emailSchema, role: workspaceRoleSchema.default("member") }),
    output: invitationSchema.extend({ invitation_token: z.string().describe("The link is /invite#token= and this") }),
  },
  "invitation.list": {
    ...memberAdminDefaults,
    effect: "read",
    summary: "List open invitations",
    route: "GET W/invitations",
    input: emptyInputSchema,
    output: z.object({ items: z.array(invitationSchema) }),
  },
  "invitation.delete": {
    ...memberAdminDefaults,
    summary: "Withdraw an invitation",
    route: "DELETE W/invitations/{invitation_id}",
    status: 204,
    input: z.strictObject({ invitation_id: idSchema }),
    output: noContentSchema,
  },
  "invitation.preview": {
    owner: "edge",
    effect: "read",
    auth: "none",
    summary: "Read what an invitation offers",
    route: "POST /api/v1/invitations/preview",
    input: z.strictObject({ invitation_token: invitationTokenSchema }),
    output: z.object({
      workspace_name: z.string(),
      invited_by_name: z.string(),
      email: z.string(),
      role: workspaceRoleSchema,
      account_exists: z.boolean(),
    }),
  },
  "invitation.accept": {
    owner: "edge",
    effect: "write",
    auth: "none",
    summary: "Join a Workspace. An existing account needs its own password or session, and is not changed",
    route: "POST /api/v1/invitations/accept",
    status: 201,
    input: z.strictObject({
      invitation_token: invitationTokenSchema,
      name: displayNameSchema.optional(),
      password: submittedPasswordSchema.optional(),
      timezone: timezoneSchema.optional(),
      issue_token: z.boolean().default(false),
    }),
    output: membershipCreatedSchema,
  },
});
