import { eq, sql } from "drizzle-orm";
import type { AccountSession } from "../../../shared/api/accounts/schemas.ts";
import { requireFound } from "../../../shared/api/core/errors.ts";
import { DEFAULT_TIMEZONE } from "../../../shared/api/team/schemas.ts";
import { getDirectoryDatabase } from "../../../shared/server/directory/database.ts";
import { logins, sessions, users } from "../../../shared/server/directory/team/account-schema.ts";
import { revokeSessions } from "../../../shared/server/directory/team/revocation.ts";
import { memberships, workspaces } from "../../../shared/server/directory/team/schema.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { findUserById, PASSWORD_PROVIDER, type SignedInAccount } from "../../auth/account.ts";
import { clearSessionCookies, deriveCsrfToken, setCsrfCookie } from "../../auth/cookies.ts";
import { requireSameOrigin } from "../../auth/origins.ts";
import { createWrongPasswordError, startSession, verifyPassword } from "../../auth/sign-in.ts";
import { defineEdgeHandlers } from "../../context.ts";

export async function buildSessionView(
  env: Env,
  { userId, sessionId }: Omit<SignedInAccount, "operator">,
): Promise<AccountSession> {
  const db = getDirectoryDatabase(env);
  const [user, userLogins, userWorkspaces] = await Promise.all([
    findUserById(env, userId),
    db.select({ provider: logins.providerId }).from(logins).where(eq(logins.userId, userId)),
    db
      .select({ id: workspaces.id, name: workspaces.name, membership_id: memberships.id })
      .from(memberships)
      .innerJoin(workspaces, eq(workspaces.id, memberships.workspaceId))
      .where(eq(memberships.userId, userId))
      .orderBy(sql`${workspaces.name} COLLATE NOCASE`, workspaces.id),
  ]);
  const { id, name, email, timezone, operator: isOperator } = requireFound(user, "The account");
  return {
    account: {
      id,
      name,
      email,
      operator: isOperator,
      timezone: timezone ?? DEFAULT_TIMEZONE,
      has_password: userLogins.some((login) => login.provider === PASSWORD_PROVIDER),
      oidc_linked: userLogins.some((login) => login.provider !== PASSWORD_PROVIDER),
    },
    workspaces: userWorkspaces,
    csrf_token: deriveCsrfToken(env, sessionId),
  };
}

/**
 * The account is written last, so that after a failure it still shows the old values and the user retries the change.
 */
async function updateAccount(env: Env, userId: string, changes: { name?: string; timezone?: string }): Promise<void> {
  const db = getDirectoryDatabase(env);
  const user = { ...requireFound(await findUserById(env, userId), "The account"), ...changes };
  const profile = { name: user.name, timezone: user.timezone ?? DEFAULT_TIMEZONE };
  const userMemberships = await db.select().from(memberships).where(eq(memberships.userId, userId));
  await Promise.all(
    userMemberships.map(({ id, workspaceId }) =>
      getWorkspaceStub(env, workspaceId).updateProfile({ membershipId: id, ...profile }),
    ),
  );
  await db
    .update(users)
    .set({ ...changes, updatedAt: new Date() })
    .where(eq(users.id, userId));
}

/** An account created without a browser has no timezone until a browser first reports one. */
export async function setTimezoneIfUnset(env: Env, userId: string, timezone: string | undefined): Promise<void> {
  if (timezone && (await findUserById(env, userId))?.timezone === null) await updateAccount(env, userId, { timezone });
}

export const accountHandlers = defineEdgeHandlers({
  async "session.create"(context, { email, password, timezone }) {
    requireSameOrigin(context);
    const userId = await verifyPassword(context, email, password);
    if (!userId) throw createWrongPasswordError();
    await setTimezoneIfUnset(context.env, userId, timezone);
    return buildSessionView(context.env, { userId, sessionId: await startSession(context, userId) });
  },

  "session.get"(context) {
    setCsrfCookie(context, context.account.sessionId);
    return buildSessionView(context.env, context.account);
  },

  async "session.delete"(context, { everywhere }) {
    const { userId, sessionId } = context.account;
    await revokeSessions(context.env, everywhere ? eq(sessions.userId, userId) : eq(sessions.id, sessionId));
    clearSessionCookies(context);
    return null;
  },

  async "account.update"({ env, account }, changes) {
    await updateAccount(env, account.userId, changes);
    return buildSessionView(env, account);
  },
});
