import { OAuthAuthorizationServer, OAuthError } from "@cloudflare/workers-oauth-provider";
import { eq } from "drizzle-orm";
import type { Caller } from "../../shared/api/core/caller.ts";
import { RequestError } from "../../shared/api/core/errors.ts";
import { mcpLimits } from "../../shared/api/mcp/limits.ts";
import { CONSENT_PATH } from "../../shared/api/mcp/schemas.ts";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { connectedApps } from "../../shared/server/directory/mcp/schema.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import { logInfo } from "../../shared/server/platform/log.ts";
import { SECOND } from "../../shared/utilities/time.ts";
import type { RequestContext } from "../context.ts";
import { readRequestBytes } from "../http/arguments.ts";
import { buildMcpUrl, findActiveConnection, oauthScopes, supportsOAuth } from "./connections.ts";

/** Stored with a grant and its tokens. */
export interface OAuthGrantProps {
  connectionId: string;
}

function requireOAuth(publicUrl: string): void {
  if (supportsOAuth(publicUrl)) return;
  throw new RequestError("not_found", "OAuth needs PUBLIC_URL to be HTTPS or loopback. Connect with a token instead.");
}

export function createAuthorizationServer({ publicUrl }: RequestContext): OAuthAuthorizationServer<Env> {
  requireOAuth(publicUrl);
  return new OAuthAuthorizationServer<Env>({
    issuer: publicUrl,
    resources: [buildMcpUrl(publicUrl)],
    authorizeEndpoint: CONSENT_PATH,
    clientRegistrationEndpoint: "/oauth/register",
    scopesSupported: oauthScopes,
    allowPrivateUseRedirectUris: true,
    accessTokenTTL: mcpLimits.accessTokenMs / SECOND,
    refreshTokenTTL: mcpLimits.refreshTokenMs / SECOND,
    refreshTokenIdleTTL: mcpLimits.refreshTokenMs / SECOND,
    onError: ({ code, status }) => logInfo("oauth.refused", { code, status }),
    async tokenExchangeCallback({ env, props }) {
      if (await findActiveConnection(env, (props as OAuthGrantProps).connectionId)) return;
      throw new OAuthError("invalid_grant", { description: "This app was disconnected." });
    },
  });
}

/** Serves discovery, registration and token requests. The library routes by public URL, which a reverse proxy hides. */
export async function serveOAuth(context: RequestContext): Promise<Response> {
  const { env, request, publicUrl } = context;
  const server = createAuthorizationServer(context);
  const { method, headers } = request;
  const body = method === "POST" ? await readRequestBytes(request, mcpLimits.oauthBodyBytes) : undefined;
  const url = publicUrl + new URL(request.url).pathname;
  const executionContext = { waitUntil: context.waitUntil } as ExecutionContext;
  return server.fetch(new Request(url, { method, headers, body }), env, executionContext);
}

export function serveResourceMetadata({ publicUrl }: RequestContext): Response {
  requireOAuth(publicUrl);
  return Response.json({
    resource: buildMcpUrl(publicUrl),
    resource_name: "Colloquy",
    authorization_servers: [publicUrl],
    scopes_supported: oauthScopes,
    bearer_methods_supported: ["header"],
  });
}

export async function authenticateAccessToken(context: RequestContext, token: string): Promise<Caller | undefined> {
  const { env, publicUrl } = context;
  // A token is two ids and a secret. A much longer one would exceed the KV key length limit.
  if (!supportsOAuth(publicUrl) || token.length > 256) return undefined;
  const validatedToken = await createAuthorizationServer(context).validateToken<OAuthGrantProps>(
    buildMcpUrl(publicUrl),
    token,
    env,
  );
  const connection = validatedToken && (await findActiveConnection(env, validatedToken.props.connectionId));
  if (!validatedToken || !connection) return undefined;
  const connectionId = validatedToken.props.connectionId;
  const { name, workspaceId, membershipId, lastUsedAt } = connection;
  if (Date.now() - (lastUsedAt ?? 0) > teamLimits.lastUsedMs) {
    const lastUsedUpdate = getDirectoryDatabase(env).update(connectedApps).set({ lastUsedAt: Date.now() });
    context.waitUntil(lastUsedUpdate.where(eq(connectedApps.id, connectionId)).run());
  }
  return {
    workspaceId,
    membershipId,
    credential: { id: connectionId, kind: "oauth", name, expiresAt: validatedToken.expiresAt * SECOND },
    grant: { scopes: oauthScopes.filter((scope) => validatedToken.scope.includes(scope)) },
    surface: "mcp",
  };
}
