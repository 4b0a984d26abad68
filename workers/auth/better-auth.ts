import type { BetterAuthOptions } from "better-auth";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { createId } from "../../shared/api/core/ids.ts";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { logins, sessions, users, verifications } from "../../shared/server/directory/team/account-schema.ts";
import { SECOND } from "../../shared/utilities/time.ts";
import type { RequestContext } from "../context.ts";
import { deriveCookieSecret, getCookiePolicy, getSessionCookieName } from "./cookies.ts";

const idPrefixes: Record<string, string> = { user: "usr", session: "ses", account: "login", verification: "ver" };

/**
 * Creates a better-auth instance with no routes mounted. The library is slow to load, so always import this module
 * lazily.
 */
export function createAuth(context: RequestContext, extraOptions: BetterAuthOptions = {}) {
  const { env, publicUrl } = context;
  const { prefix, attributes } = getCookiePolicy(context);
  return betterAuth({
    baseURL: publicUrl,
    basePath: "/api/v1/oidc",
    secret: deriveCookieSecret(env),
    database: drizzleAdapter(getDirectoryDatabase(env), {
      provider: "sqlite",
      schema: { user: users, session: sessions, account: logins, verification: verifications },
    }),
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: teamLimits.passwordMinChars,
      maxPasswordLength: teamLimits.passwordMaxChars,
    },
    session: { expiresIn: teamLimits.sessionMs / SECOND, disableSessionRefresh: true },
    verification: { storeIdentifier: "hashed" },
    advanced: {
      // better-auth's `useSecureCookies` would prepend `__Secure-` to the `__Host-` prefix.
      useSecureCookies: false,
      cookiePrefix: prefix,
      defaultCookieAttributes: attributes,
      cookies: { session_token: { name: getSessionCookieName(context) } },
      database: { generateId: ({ model }) => createId(idPrefixes[model] ?? model) },
      ipAddress: { disableIpTracking: true },
    },
    // Its logs include e-mail addresses, and its rate limiter counts per isolate, in memory.
    logger: { disabled: true },
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    ...extraOptions,
  });
}
