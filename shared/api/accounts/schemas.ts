import { z } from "zod";
import { accessScopes } from "../core/caller.ts";
import { idSchema, timestampSchema } from "../core/schemas.ts";
import { teamLimits } from "../team/limits.ts";

export const newPasswordSchema = z.string().min(teamLimits.passwordMinChars).max(teamLimits.passwordMaxChars);
export const submittedPasswordSchema = z.string().min(1).max(teamLimits.passwordMaxChars);

export const accountSessionSchema = z.object({
  account: z.object({
    id: idSchema,
    name: z.string(),
    email: z.string(),
    timezone: z.string(),
    operator: z.boolean(),
    has_password: z.boolean(),
    oidc_linked: z.boolean(),
  }),
  workspaces: z.array(z.object({ id: idSchema, name: z.string(), membership_id: idSchema })),
  csrf_token: z.string().describe("Send it as X-CSRF-Token on every write that the cookie authenticates"),
});
export type AccountSession = z.infer<typeof accountSessionSchema>;

export const membershipCreatedSchema = z.object({
  workspace_id: idSchema,
  membership_id: idSchema,
  token: z.string().optional().describe("With issue_token: a token with every scope"),
});

/** The restrictions that a token may have in addition to its scopes. */
export const tokenRestrictionsShape = {
  // The lists are bounded because the whole grant is stored in a socket's attachment, which is limited to 16 KiB.
  project_ids: z
    .array(z.string().regex(/^\w{1,64}$/, "Expected a Project's id"))
    .min(1)
    .max(50)
    .optional(),
  actions: z
    .array(z.string().regex(/^(\*|[a-z-]{1,40}:(\*|[A-Za-z]{1,60}))$/, "Expected an action like discussions:*"))
    .min(1)
    .max(50)
    .optional(),
};

export const accessTokenSchema = z.object({
  id: idSchema,
  name: z.string(),
  membership_id: idSchema,
  hint: z.string().describe("The token's last characters"),
  scopes: z.array(z.enum(accessScopes)),
  project_ids: z.array(idSchema).nullable(),
  actions: z.array(z.string()).nullable(),
  created_at: timestampSchema,
  expires_at: timestampSchema.nullable(),
  last_used_at: timestampSchema.nullable(),
});
export type TokenView = z.infer<typeof accessTokenSchema>;

export const issuedTokenSchema = accessTokenSchema.extend({ token: z.string().describe("Shown this once") });
