import { z } from "zod";
import { defineOperations } from "../core/define-operation.ts";
import { emptyInputSchema, idSchema, noContentSchema } from "../core/schemas.ts";
import { connectedAppAccessLevels, connectedAppSchema, consentRequestSchema } from "./schemas.ts";

/**
 * Defaults for routes that implement a standard protocol, including its error format, and do their own authentication.
 */
const protocolEndpointDefaults = {
  owner: "edge",
  auth: "none",
  responseMediaType: "application/json",
  input: emptyInputSchema,
  output: z.unknown(),
} as const;

const authorizationQuerySchema = z.string().max(8192).describe("The query string of the app's authorization request");
const connectedAppOperationDefaults = { owner: "edge", scope: "assign:admin", role: "viewer" } as const;

export const mcpOperations = defineOperations({
  "mcp.exchange": {
    ...protocolEndpointDefaults,
    effect: "write",
    summary: "MCP over Streamable HTTP, with a token or an OAuth access token as the bearer",
    route: "POST /mcp",
    requestMediaType: "application/json",
  },
  "oauth.resource.get": {
    ...protocolEndpointDefaults,
    effect: "read",
    summary: "Protected resource metadata (RFC 9728)",
    route: ["GET /.well-known/oauth-protected-resource/mcp", "GET /.well-known/oauth-protected-resource"],
  },
  "oauth.server.get": {
    ...protocolEndpointDefaults,
    effect: "read",
    summary: "Authorization server metadata (RFC 8414)",
    route: "GET /.well-known/oauth-authorization-server",
  },
  "oauth.client.register": {
    ...protocolEndpointDefaults,
    effect: "write",
    summary: "Register an OAuth client (RFC 7591)",
    route: "POST /oauth/register",
    requestMediaType: "application/json",
  },
  "oauth.token.exchange": {
    ...protocolEndpointDefaults,
    effect: "write",
    summary: "Exchange a code, or refresh or revoke an OAuth token",
    route: "POST /oauth/token",
    requestMediaType: "application/x-www-form-urlencoded",
  },

  "oauth.consent.get": {
    owner: "edge",
    effect: "read",
    auth: "account",
    summary: "Describe what an app is asking for",
    route: "GET /api/v1/consent",
    input: z.strictObject({ query: authorizationQuerySchema }),
    output: consentRequestSchema,
  },
  "connected_app.create": {
    ...connectedAppOperationDefaults,
    effect: "write",
    scope: "session",
    summary: "Allow an app to act as you in this Workspace",
    route: "POST W/connected-apps",
    status: 201,
    input: z.strictObject({ query: authorizationQuerySchema, access: z.enum(connectedAppAccessLevels) }),
    output: z.object({ redirect_url: z.string() }),
  },
  "connected_app.list": {
    ...connectedAppOperationDefaults,
    effect: "read",
    summary: "List the apps that you have allowed",
    route: "GET W/connected-apps",
    input: emptyInputSchema,
    output: z.object({ items: z.array(connectedAppSchema), mcp_url: z.string(), oauth_available: z.boolean() }),
  },
  "connected_app.delete": {
    ...connectedAppOperationDefaults,
    effect: "write",
    summary: "Disconnect an app at once",
    route: "DELETE W/connected-apps/{connected_app_id}",
    status: 204,
    input: z.strictObject({ connected_app_id: idSchema }),
    output: noContentSchema,
  },
});
