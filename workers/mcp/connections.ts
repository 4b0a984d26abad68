import { eq, sql } from "drizzle-orm";
import { connectedAppAccessLevels } from "../../shared/api/mcp/schemas.ts";
import { defineDirectoryStatements } from "../../shared/server/directory/database.ts";
import { connectedApps } from "../../shared/server/directory/mcp/schema.ts";
import { memberships } from "../../shared/server/directory/team/schema.ts";
import type { Env } from "../../shared/server/platform/env.ts";

export const oauthScopes = connectedAppAccessLevels.map((access) => `assign:${access}` as const);

export const buildMcpUrl = (publicUrl: string) => `${publicUrl}/mcp`;

/** OAuth 2.1 allows plain HTTP only on loopback. */
export function supportsOAuth(publicUrl: string): boolean {
  const { protocol, hostname } = new URL(publicUrl);
  return protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

const getConnectionByIdStatement = defineDirectoryStatements((db) =>
  db
    .select({
      name: connectedApps.name,
      lastUsedAt: connectedApps.lastUsedAt,
      membershipId: connectedApps.membershipId,
      workspaceId: memberships.workspaceId,
    })
    .from(connectedApps)
    .innerJoin(memberships, eq(memberships.id, connectedApps.membershipId))
    .where(eq(connectedApps.id, sql.placeholder("id")))
    .prepare(),
);

/** Returns undefined once the app is disconnected or the membership has ended. */
export const findActiveConnection = (env: Env, id: string) => getConnectionByIdStatement(env).get({ id });
