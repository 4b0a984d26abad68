import { RequestError } from "../../shared/api/core/errors.ts";
import { createId } from "../../shared/api/core/ids.ts";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { logins, users } from "../../shared/server/directory/team/account-schema.ts";
import { cleanUpCredentials } from "../../shared/server/directory/team/revocation.ts";
import { hashSha256 } from "../../shared/server/platform/crypto.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import type { RequestContext } from "../context.ts";
import { PASSWORD_PROVIDER } from "./account.ts";
import { isKnownBrowser, setKnownBrowserCookie, setSessionCookies } from "./cookies.ts";
import { enforceThrottle, resetThrottles } from "./throttle.ts";

export const loadBetterAuth = async (context: RequestContext) => (await import("./better-auth.ts")).createAuth(context);

const loadAuthContext = async (context: RequestContext) => (await loadBetterAuth(context)).$context;

/** An account's known browsers have a separate counter, so that an attacker's guesses cannot lock them out. */
const buildThrottleKey = (email: string, isFromKnownBrowser: boolean) => hashSha256(`${isFromKnownBrowser} ${email}`);

const passwordAttemptLimit = { count: teamLimits.passwordAttempts, ms: teamLimits.passwordWindowMs };

export const resetPasswordAttempts = (env: Env, email: string) =>
  resetThrottles(env, buildThrottleKey(email, true), buildThrottleKey(email, false));

/**
 * Returns the user's id if `password` is correct. An unknown `email` takes equally long and is throttled the same way.
 */
export async function verifyPassword(
  context: RequestContext,
  email: string,
  password: string,
): Promise<string | undefined> {
  const authContext = await loadAuthContext(context);
  const userRecord = await authContext.internalAdapter.findUserByEmail(email, { includeAccounts: true });
  const throttleKey = buildThrottleKey(email, isKnownBrowser(context, userRecord?.user.id ?? ""));
  await enforceThrottle(
    context.env,
    throttleKey,
    passwordAttemptLimit,
    "Too many wrong passwords for this account. Try again in a few minutes.",
  );
  const hash = userRecord?.accounts.find((login) => login.providerId === PASSWORD_PROVIDER)?.password;
  if (!hash) await authContext.password.hash(password);
  if (!hash || !(await authContext.password.verify({ hash, password }))) return undefined;
  await resetThrottles(context.env, throttleKey);
  return userRecord.user.id;
}

export const createWrongPasswordError = () =>
  new RequestError("authentication_required", "That e-mail address or password is wrong.");

/**
 * Builds the statement that sets a user's password, for the caller's batch. It is wrapped in an object because awaiting
 * it would execute it.
 */
export async function buildPasswordUpsert(context: RequestContext, userId: string, plaintextPassword: string) {
  const passwordHash = await (await loadAuthContext(context)).password.hash(plaintextPassword);
  const now = new Date();
  const login = { id: createId("login"), userId, providerId: PASSWORD_PROVIDER, accountId: userId };
  const statement = getDirectoryDatabase(context.env)
    .insert(logins)
    .values({ ...login, password: passwordHash, createdAt: now, updatedAt: now })
    .onConflictDoUpdate({
      target: [logins.providerId, logins.accountId],
      set: { password: passwordHash, updatedAt: now },
    });
  return { statement };
}

interface NewUser {
  name: string;
  email: string;
  password: string;
  timezone?: string;
  operator?: boolean;
}

/**
 * Builds a new account's inserts. They belong in the batch that creates its first membership, because a batch is D1's
 * only transaction.
 */
export async function buildNewUserStatements(context: RequestContext, { password, ...details }: NewUser) {
  const user = { ...details, id: createId("usr"), createdAt: new Date(), updatedAt: new Date() };
  const { statement } = await buildPasswordUpsert(context, user.id, password);
  return { user, statements: [getDirectoryDatabase(context.env).insert(users).values(user), statement] as const };
}

/** Returns the session's id. */
export async function startSession(context: RequestContext, userId: string): Promise<string> {
  const session = await (await loadAuthContext(context)).internalAdapter.createSession(userId);
  setSessionCookies(context, session);
  setKnownBrowserCookie(context, userId);
  context.waitUntil(cleanUpCredentials(context.env));
  return session.id;
}
