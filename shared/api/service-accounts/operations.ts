import { z } from "zod";
import { membershipCreatedSchema, tokenRestrictionsShape } from "../accounts/schemas.ts";
import { defineOperations } from "../core/define-operation.ts";
import { idSchema, noContentSchema, timestampSchema, timezoneSchema } from "../core/schemas.ts";
import { teamLimits } from "../team/limits.ts";
import { displayNameSchema, emailSchema, memberSchema, workspaceRoleSchema } from "../team/schemas.ts";

const serviceOperationDefaults = { effect: "write", scope: "assign:admin" } as const;
const managedMemberParamsSchema = z.strictObject({
  external_id: z.string().min(1).max(200).describe("The user's id in your own app"),
});

export const serviceOperations = defineOperations({
  "service_account.create": {
    owner: "workspace",
    effect: "write",
    role: "admin",
    summary: "Make a service account: a member that is a program. Issue its token with POST tokens",
    route: "POST W/service-accounts",
    status: 201,
    input: z.strictObject({ name: displayNameSchema, role: workspaceRoleSchema.exclude(["owner"]).default("member") }),
    output: memberSchema,
  },
  "service.member.upsert": {
    ...serviceOperationDefaults,
    owner: "workspace",
    summary: "Add or update one of your app's users as a member. A field left out keeps its value",
    route: "PUT /api/v1/service/members/{external_id}",
    input: managedMemberParamsSchema.extend({
      name: displayNameSchema,
      email: emailSchema.nullable().optional().describe("For display only: it links to no account"),
      role: workspaceRoleSchema.extract(["viewer", "member"]).optional().describe("At first: member"),
      timezone: timezoneSchema.optional().describe("At first: UTC"),
    }),
    output: memberSchema,
  },
  "service.member.get": {
    ...serviceOperationDefaults,
    owner: "workspace",
    effect: "read",
    summary: "Read a member that this service account manages",
    route: "GET /api/v1/service/members/{external_id}",
    input: managedMemberParamsSchema,
    output: memberSchema,
  },
  "service.member.remove": {
    ...serviceOperationDefaults,
    owner: "edge",
    summary: "Remove a member that this service account manages, erasing all that is private to them",
    route: "DELETE /api/v1/service/members/{external_id}",
    status: 204,
    destructive: true,
    input: managedMemberParamsSchema,
    output: noContentSchema,
  },
  "service.member.token.create": {
    ...serviceOperationDefaults,
    owner: "edge",
    summary: "Mint a short-lived token that acts as a member that this service account manages",
    route: "POST /api/v1/service/members/{external_id}/tokens",
    status: 201,
    input: managedMemberParamsSchema.extend({
      expires_in: z
        .int()
        .min(1)
        .max(teamLimits.memberTokenMaxSeconds)
        .default(teamLimits.memberTokenSeconds)
        .describe("Seconds"),
      scopes: z
        .array(z.enum(["assign:read", "assign:write", "assign:discuss"]))
        .min(1)
        .max(3)
        .default(["assign:write", "assign:discuss"]),
      ...tokenRestrictionsShape,
    }),
    output: z.object({
      token: z.string(),
      expires_at: timestampSchema,
      workspace_id: idSchema,
      membership_id: idSchema,
    }),
  },
  "service.workspace.create": {
    ...serviceOperationDefaults,
    owner: "edge",
    summary: "Create a Workspace owned by a service account, and get its token. Needs a token that the operator issued",
    route: "POST /api/v1/service/workspaces",
    status: 201,
    input: z.strictObject({ name: displayNameSchema, sample_data: z.boolean().default(false) }),
    output: membershipCreatedSchema,
  },
});
