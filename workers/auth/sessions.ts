import { and, eq, sql } from "drizzle-orm";
import { accessScopes, type Caller } from "../../shared/api/core/caller.ts";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { defineDirectoryStatements, getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { sessions, users } from "../../shared/server/directory/team/account-schema.ts";
import { memberships } from "../../shared/server/directory/team/schema.ts";
import type { RequestContext } from "../context.ts";
import type { SignedInAccount } from "./account.ts";
import { readSessionToken, requireCsrfToken } from "./cookies.ts";
import { requireSameOrigin } from "./origins.ts";

const getSessionByTokenStatement = defineDirectoryStatements((db) =>
  db
    .select({
      sessionId: sessions.id,
      userId: sessions.userId,
      expiresAt: sessions.expiresAt,
      usedAt: sessions.updatedAt,
      operator: users.operator,
      membershipId: memberships.id,
    })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .leftJoin(
      memberships,
      and(eq(memberships.userId, sessions.userId), eq(memberships.workspaceId, sql.placeholder("workspaceId"))),
    )
    .where(eq(sessions.token, sql.placeholder("token")))
    .prepare(),
);

/**
 * Returns the session cookie's account, and its caller in `workspaceId` if it is a member. Checks the origin and the
 * CSRF token.
 */
export async function readSession(
  context: RequestContext,
  workspaceId = "",
): Promise<{ account: SignedInAccount; caller?: Caller } | undefined> {
  const { env } = context;
  const token = readSessionToken(context);
  if (!token) return undefined;
  requireSameOrigin(context);
  const row = await getSessionByTokenStatement(env).get({ token, workspaceId });
  if (!row) return undefined;
  const { sessionId, userId, operator: isOperator, membershipId } = row;
  const now = Date.now();
  const expiresAt = row.expiresAt.getTime();
  const idleMs = now - row.usedAt.getTime();
  if (expiresAt <= now || idleMs > teamLimits.sessionIdleMs) return undefined;
  requireCsrfToken(context, sessionId);
  if (idleMs > teamLimits.lastUsedMs) {
    const lastUsedUpdate = getDirectoryDatabase(env)
      .update(sessions)
      .set({ updatedAt: new Date(now) });
    context.waitUntil(lastUsedUpdate.where(eq(sessions.id, sessionId)).run());
  }
  const account = { userId, sessionId, operator: isOperator };
  if (!membershipId) return { account };
  const credential = { id: sessionId, kind: "session", expiresAt } as const;
  return {
    account,
    caller: {
      workspaceId,
      membershipId,
      credential,
      grant: { scopes: [...accessScopes] },
      operator: isOperator,
      surface: "rest",
    },
  };
}
