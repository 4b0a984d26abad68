import { mcpLimits } from "../../../shared/api/mcp/limits.ts";
import { enforceThrottle } from "../../auth/throttle.ts";
import { defineEdgeHandlers } from "../../context.ts";

// The MCP and OAuth libraries are large, so they are loaded lazily.
const loadOAuthModule = () => import("../../mcp/oauth.ts");
const loadConsentHandlers = async () => (await import("../../mcp/consent.ts")).consentHandlers;

export const mcpHandlers = defineEdgeHandlers({
  "mcp.exchange": async (context) => (await import("../../mcp/server.ts")).serveMcp(context),
  "oauth.resource.get": async (context) => (await loadOAuthModule()).serveResourceMetadata(context),
  "oauth.server.get": async (context) => (await loadOAuthModule()).serveOAuth(context),
  async "oauth.client.register"(context) {
    const errorMessage = "Too many apps have registered. Try again in a few minutes.";
    await enforceThrottle(context.env, "oauth.register", mcpLimits.registrationRate, errorMessage);
    return (await loadOAuthModule()).serveOAuth(context);
  },
  "oauth.token.exchange": async (context) => (await loadOAuthModule()).serveOAuth(context),
  "oauth.consent.get": async (...args) => (await loadConsentHandlers())["oauth.consent.get"](...args),
  "connected_app.create": async (...args) => (await loadConsentHandlers())["connected_app.create"](...args),
  "connected_app.list": async (...args) => (await loadConsentHandlers())["connected_app.list"](...args),
  "connected_app.delete": async (...args) => (await loadConsentHandlers())["connected_app.delete"](...args),
});
