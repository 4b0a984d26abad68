import { AuthorizationError, authorizationErrorRedirect } from "@cloudflare/workers-oauth-provider";
import { and, desc, eq } from "drizzle-orm";
import { createInvalidRequestError, requireFound } from "../../shared/api/core/errors.ts";
import { createId } from "../../shared/api/core/ids.ts";
import { CONSENT_PATH } from "../../shared/api/mcp/schemas.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { connectedApps } from "../../shared/server/directory/mcp/schema.ts";
import { truncateWithEllipsis } from "../../shared/utilities/text.ts";
import { formatNullableTimestamp, formatTimestamp, MINUTE } from "../../shared/utilities/time.ts";
import { defineEdgeHandlers, type MemberContext, type RequestContext } from "../context.ts";
import { buildMcpUrl, oauthScopes, supportsOAuth } from "./connections.ts";
import { createAuthorizationServer, type OAuthGrantProps } from "./oauth.ts";

const MAX_NAME_CHARS = 80;
/** How long a new grant may be missing from KV's listing. */
const KV_LAG_MS = 2 * MINUTE;

const getOAuthApi = (context: RequestContext) => createAuthorizationServer(context).getOAuthApi(context.env);

/** No state is stored between displaying the request and deciding it; both steps validate it. */
async function parseConsentRequest(context: RequestContext, query: string) {
  const oauth = getOAuthApi(context);
  const url = `${context.publicUrl}${CONSENT_PATH}?${new URLSearchParams(query)}`;
  const request = await oauth.parseAuthRequest(new Request(url)).catch((error) => {
    throw error instanceof AuthorizationError
      ? createInvalidRequestError(`The app's request is not valid: ${error.description}`)
      : error;
  });
  if (!request.codeChallenge) throw createInvalidRequestError("The app's request is not valid: it must use PKCE.");
  const { clientName, redirectHost, redirectIsLoopback } = await oauth.describeConsent(request);
  const { protocol } = new URL(request.redirectUri);
  const isWeb = protocol === "https:" || protocol === "http:";
  const isReadOnly = request.scope.includes("assign:read") && !request.scope.includes("assign:write");
  return {
    request,
    // The name is attached to everything the app writes, so control characters are stripped.
    name: truncateWithEllipsis(clientName.replace(/\p{C}/gu, "").trim(), MAX_NAME_CHARS) || "Unnamed app",
    redirectHost: isWeb ? redirectHost : `${protocol}//${redirectHost}`,
    isLocal: redirectIsLoopback || !isWeb,
    access: isReadOnly ? ("read" as const) : ("write" as const),
  };
}

async function listGrants(context: MemberContext) {
  if (!supportsOAuth(context.publicUrl)) return [];
  const { items } = await getOAuthApi(context).listUserGrants(context.caller.membershipId);
  return items.map(({ id, metadata }) => ({ id, ...(metadata as OAuthGrantProps) }));
}

export const consentHandlers = defineEdgeHandlers({
  async "oauth.consent.get"(context, { query }) {
    const { request, name, redirectHost, isLocal, access } = await parseConsentRequest(context, query);
    const deny_url = authorizationErrorRedirect(request, "access_denied");
    return { name, redirect_host: redirectHost, is_local: isLocal, access, deny_url };
  },

  async "connected_app.create"(context, input) {
    const { request, name, redirectHost, access: requestedAccess } = await parseConsentRequest(context, input.query);
    const { membershipId } = context.caller;
    const access = requestedAccess === "read" ? requestedAccess : input.access;
    const row = { id: createId("conn"), name, redirectHost, access, createdAt: Date.now(), lastUsedAt: null };
    // Replacing the id invalidates the same app's previous grants.
    await getDirectoryDatabase(context.env)
      .insert(connectedApps)
      .values({ ...row, membershipId, clientId: request.clientId })
      .onConflictDoUpdate({ target: [connectedApps.membershipId, connectedApps.clientId], set: row });
    const props: OAuthGrantProps = { connectionId: row.id };
    const scope = access === "read" ? ["assign:read"] : oauthScopes;
    const grant = { request, userId: membershipId, scope, props, metadata: props };
    return { redirect_url: (await getOAuthApi(context).completeAuthorization(grant)).redirectTo };
  },

  async "connected_app.list"(context) {
    const { env, caller, publicUrl } = context;
    const [grants, rows] = await Promise.all([
      listGrants(context),
      getDirectoryDatabase(env)
        .select()
        .from(connectedApps)
        .where(eq(connectedApps.membershipId, caller.membershipId))
        .orderBy(desc(connectedApps.id)),
    ]);
    // A grant also ends by expiring, or when its app revokes it.
    const grantedConnectionIds = new Set(grants.map((grant) => grant.connectionId));
    const items = rows
      .filter((row) => grantedConnectionIds.has(row.id) || Date.now() - row.createdAt < KV_LAG_MS)
      .map(({ id, name, access, redirectHost, createdAt, lastUsedAt }) => ({
        id,
        name,
        access,
        redirect_host: redirectHost,
        created_at: formatTimestamp(createdAt),
        last_used_at: formatNullableTimestamp(lastUsedAt),
      }));
    return { items, mcp_url: buildMcpUrl(publicUrl), oauth_available: supportsOAuth(publicUrl) };
  },

  async "connected_app.delete"(context, { connected_app_id: id }) {
    const { membershipId } = context.caller;
    const condition = and(eq(connectedApps.id, id), eq(connectedApps.membershipId, membershipId));
    requireFound(
      await getDirectoryDatabase(context.env).delete(connectedApps).where(condition).returning().get(),
      "That app",
    );
    const grant = (await listGrants(context)).find(({ connectionId }) => connectionId === id);
    if (grant) await getOAuthApi(context).revokeGrant(grant.id, membershipId);
    return null;
  },
});
