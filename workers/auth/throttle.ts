import { inArray, sql } from "drizzle-orm";
import { createRateLimitError } from "../../shared/api/core/errors.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { throttles } from "../../shared/server/directory/team/account-schema.ts";
import type { RateLimit } from "../../shared/server/items/rate-limit.ts";
import type { Env } from "../../shared/server/platform/env.ts";

/** Counts an attempt before it is made, so that concurrent attempts cannot exceed `rate`. */
export async function enforceThrottle(env: Env, key: string, rate: RateLimit, errorMessage: string): Promise<void> {
  const now = Date.now();
  const isExpired = sql`expires_at <= ${now}`;
  const { count: attemptCount, expiresAt } = await getDirectoryDatabase(env)
    .insert(throttles)
    .values({ key, count: 1, expiresAt: now + rate.ms })
    .onConflictDoUpdate({
      target: throttles.key,
      set: {
        count: sql`iif(${isExpired}, 1, count + 1)`,
        expiresAt: sql`iif(${isExpired}, excluded.expires_at, expires_at)`,
      },
    })
    .returning()
    .get();
  if (attemptCount > rate.count) throw createRateLimitError(errorMessage, expiresAt - now);
}

export const resetThrottles = (env: Env, ...keys: string[]) =>
  getDirectoryDatabase(env).delete(throttles).where(inArray(throttles.key, keys));
