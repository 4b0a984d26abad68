import { SECOND, yieldToEventLoop } from "../../../shared/utilities/time.ts";

const LEASE_MS = 30 * SECOND;
let leaseExpiresAt = 0;

/**
 * An isolate's 128 MB of memory is shared by all its requests, so only one file is parsed at a time. The lock is a
 * lease rather than a promise queue, because a cancelled request never settles its promise.
 */
export async function withParserLock<Result>(callback: () => Promise<Result>): Promise<Result> {
  while (Date.now() < leaseExpiresAt) await yieldToEventLoop(20);
  const expiresAt = Date.now() + LEASE_MS;
  leaseExpiresAt = expiresAt;
  try {
    return await callback();
  } finally {
    if (leaseExpiresAt === expiresAt) leaseExpiresAt = 0;
  }
}
