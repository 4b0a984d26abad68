import { z } from "zod";
import { accessTokenSchema, issuedTokenSchema, tokenRestrictionsShape } from "../accounts/schemas.ts";
import { accessScopes } from "../core/caller.ts";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema, timestampSchema } from "../core/schemas.ts";
import { displayNameSchema } from "../team/schemas.ts";

const tokenOperationDefaults = { owner: "edge", effect: "write", scope: "assign:admin" } as const;
const tokenHolderIdSchema = idSchema.optional().describe("A service account's id. Default: your own membership");

export const tokenOperations = defineOperations({
  "token.create": {
    ...tokenOperationDefaults,
    summary: "Issue a token for yourself, or for a service account that you made",
    route: "POST W/tokens",
    status: 201,
    input: z.strictObject({
      name: displayNameSchema,
      scopes: z.array(z.enum(accessScopes)).min(1).max(accessScopes.length),
      ...tokenRestrictionsShape,
      expires_at: timestampSchema.optional(),
      membership_id: tokenHolderIdSchema,
    }),
    output: issuedTokenSchema,
  },
  "token.list": {
    ...tokenOperationDefaults,
    effect: "read",
    summary: "List your tokens, or a service account's",
    route: "GET W/tokens",
    input: z.strictObject({ membership_id: tokenHolderIdSchema }),
    output: z.object({ items: z.array(accessTokenSchema) }),
  },
  "token.delete": {
    ...tokenOperationDefaults,
    summary: "Revoke a token and close its sockets",
    route: "DELETE W/tokens/{token_id}",
    status: 204,
    destructive: true,
    input: z.strictObject({ token_id: idSchema }),
    output: noContentSchema,
  },
  "socket_ticket.create": {
    owner: "edge",
    effect: "write",
    summary: "Get a single-use ticket that opens one socket as you, for clients that cannot set a header",
    route: "POST /api/v1/socket-tickets",
    status: 201,
    scope: "any",
    withinProjects: true,
    input: emptyInputSchema,
    output: z.object({ ticket: z.string(), expires_at: timestampSchema }),
  },
});
