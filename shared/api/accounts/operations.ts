import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, noContentSchema, timestampSchema, timezoneSchema } from "../core/schemas.ts";
import { displayNameSchema, emailSchema } from "../team/schemas.ts";
import {
  accountSessionSchema,
  membershipCreatedSchema,
  newPasswordSchema,
  submittedPasswordSchema,
} from "./schemas.ts";

const anonymousOperationDefaults = { owner: "edge", effect: "write", auth: "none" } as const;
const accountOperationDefaults = { owner: "edge", effect: "write", auth: "account" } as const;
const secretTokenSchema = z.string().min(1).max(500);
const passwordResetLinkSchema = z.object({ email: z.string(), url: z.string(), expires_at: timestampSchema });
const newWorkspaceOptionsShape = { sample_data: z.boolean().default(false), issue_token: z.boolean().default(false) };
const oidcReturnPathSchema = z.string().max(4000).default("/").describe("The path on this server to return to");
const oidcRedirectSchema = z.object({ url: z.string().describe("Send the browser here") });

export const accountOperations = defineOperations({
  "deployment.get": {
    ...anonymousOperationDefaults,
    effect: "read",
    summary: "Read whether this server is set up, and how people sign in",
    route: "GET /api/v1/deployment",
    input: emptyInputSchema,
    output: z.object({ set_up: z.boolean(), oidc: z.object({ name: z.string() }).nullable() }),
  },
  "deployment.set_up": {
    ...anonymousOperationDefaults,
    summary: "Claim a new server: make its operator and first Workspace",
    route: "POST /api/v1/setup",
    status: 201,
    input: z.strictObject({
      setup_token: secretTokenSchema,
      name: displayNameSchema,
      email: emailSchema,
      password: newPasswordSchema,
      workspace_name: displayNameSchema,
      timezone: timezoneSchema.optional(),
      ...newWorkspaceOptionsShape,
    }),
    output: membershipCreatedSchema,
  },
  "session.create": {
    ...anonymousOperationDefaults,
    summary: "Sign in with a password",
    route: "POST /api/v1/session",
    status: 201,
    input: z.strictObject({
      email: emailSchema,
      password: submittedPasswordSchema,
      timezone: timezoneSchema.optional().describe("Taken if the account has none yet"),
    }),
    output: accountSessionSchema,
  },
  "session.get": {
    ...accountOperationDefaults,
    effect: "read",
    summary: "Read who is signed in, their Workspaces and the CSRF token",
    route: "GET /api/v1/session",
    input: emptyInputSchema,
    output: accountSessionSchema,
  },
  "session.delete": {
    ...accountOperationDefaults,
    summary: "Sign out, closing this session's sockets",
    route: "DELETE /api/v1/session",
    status: 204,
    input: z.strictObject({ everywhere: z.boolean().default(false) }),
    output: noContentSchema,
  },
  "account.update": {
    ...accountOperationDefaults,
    summary: "Change your name or timezone, in all your Workspaces",
    route: "PATCH /api/v1/account",
    input: z.strictObject({ name: displayNameSchema.optional(), timezone: timezoneSchema.optional() }),
    output: accountSessionSchema,
  },
  "account.password.change": {
    ...accountOperationDefaults,
    summary: "Change your password, ending your other sessions",
    route: "POST /api/v1/account/password",
    status: 204,
    input: z.strictObject({ current_password: submittedPasswordSchema, new_password: newPasswordSchema }),
    output: noContentSchema,
  },
  "password_reset.create": {
    ...accountOperationDefaults,
    summary: "Issue a password-reset link for any account (operator only)",
    route: "POST /api/v1/password-resets",
    status: 201,
    input: z.strictObject({ email: emailSchema }),
    output: passwordResetLinkSchema,
  },
  "password_reset.recover": {
    ...anonymousOperationDefaults,
    summary: "Get a password-reset link for the operator, by proof of the server's SETUP_TOKEN",
    route: "POST /api/v1/recovery",
    status: 201,
    input: z.strictObject({ setup_token: secretTokenSchema }),
    output: passwordResetLinkSchema,
  },
  "password_reset.complete": {
    ...anonymousOperationDefaults,
    summary: "Set a new password from a reset link, ending every session of the account",
    route: "POST /api/v1/password-resets/complete",
    input: z.strictObject({ reset_token: secretTokenSchema, password: newPasswordSchema }),
    output: accountSessionSchema,
  },
  "workspace.create": {
    ...accountOperationDefaults,
    summary: "Create a Workspace and become its owner (operator only)",
    route: "POST /api/v1/workspaces",
    status: 201,
    input: z.strictObject({ name: displayNameSchema, ...newWorkspaceOptionsShape }),
    output: membershipCreatedSchema,
  },

  "oidc.start": {
    ...anonymousOperationDefaults,
    summary: "Begin signing in at the OIDC provider. Only an invitation lets that make a new account",
    route: "POST /api/v1/oidc/start",
    input: z.strictObject({ next: oidcReturnPathSchema, invitation_token: z.string().max(500).optional() }),
    output: oidcRedirectSchema,
  },
  "oidc.callback": {
    ...anonymousOperationDefaults,
    effect: "read",
    summary: "Where the OIDC provider sends the browser back",
    route: "GET /api/v1/oidc/callback/sso",
    responseMediaType: "text/html",
    input: emptyInputSchema,
    output: z.unknown(),
  },
  "account.oidc.link": {
    ...accountOperationDefaults,
    summary: "Begin linking your account to your identity at the OIDC provider",
    route: "POST /api/v1/account/oidc",
    input: z.strictObject({ next: oidcReturnPathSchema }),
    output: oidcRedirectSchema,
  },
  "account.oidc.unlink": {
    ...accountOperationDefaults,
    summary: "Stop signing in through the OIDC provider",
    route: "DELETE /api/v1/account/oidc",
    status: 204,
    input: emptyInputSchema,
    output: noContentSchema,
  },
});
