import { and, eq } from "drizzle-orm";
import { createForbiddenError } from "../../shared/api/core/errors.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { logins, type UserRow, users } from "../../shared/server/directory/team/account-schema.ts";
import type { Env } from "../../shared/server/platform/env.ts";

/** A signed-in user, independent of any Workspace. */
export interface SignedInAccount {
  userId: string;
  sessionId: string;
  operator: boolean;
}

/** The two login provider ids. `credential` is the name that better-auth uses. */
export const PASSWORD_PROVIDER = "credential";
export const OIDC_PROVIDER = "sso";

export function requireOperator(principal: { operator?: boolean }): void {
  if (!principal.operator) throw createForbiddenError("Only this server's operator may do that.");
}

export const unlinkOidc = (env: Env, userId: string) =>
  getDirectoryDatabase(env)
    .delete(logins)
    .where(and(eq(logins.userId, userId), eq(logins.providerId, OIDC_PROVIDER)));

export const findUserByEmail = (env: Env, email: string): Promise<UserRow | undefined> =>
  getDirectoryDatabase(env).select().from(users).where(eq(users.email, email)).get();

export const findUserById = (env: Env, id: string): Promise<UserRow | undefined> =>
  getDirectoryDatabase(env).select().from(users).where(eq(users.id, id)).get();
