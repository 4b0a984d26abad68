import { eq, lte } from "drizzle-orm";
import type { Caller } from "../../shared/api/core/caller.ts";
import { RequestError } from "../../shared/api/core/errors.ts";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { socketTickets } from "../../shared/server/directory/team/schema.ts";
import { generateRandomToken, hashSha256 } from "../../shared/server/platform/crypto.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import { formatTimestamp } from "../../shared/utilities/time.ts";

export async function issueSocketTicket(env: Env, caller: Caller) {
  const db = getDirectoryDatabase(env);
  const ticket = generateRandomToken();
  const expiresAt = Date.now() + teamLimits.ticketMs;
  await db.batch([
    db.delete(socketTickets).where(lte(socketTickets.expiresAt, Date.now())),
    db.insert(socketTickets).values({ hash: hashSha256(ticket), caller, expiresAt }),
  ]);
  return { ticket, expires_at: formatTimestamp(expiresAt) };
}

/** Does not check that the ticket's credential is still valid; `openObjectSocket` does that. */
export async function redeemSocketTicket(env: Env, ticket: string): Promise<Caller> {
  const row = await getDirectoryDatabase(env)
    .delete(socketTickets)
    .where(eq(socketTickets.hash, hashSha256(ticket)))
    .returning()
    .get();
  if (row && row.expiresAt > Date.now()) return row.caller;
  throw new RequestError("authentication_required", "That ticket was used or has expired. Get a new one.");
}
