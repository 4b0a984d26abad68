import { and, between, eq, inArray, lte, or, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { RequestError } from "../../../api/core/errors.ts";
import type { Env } from "../../platform/env.ts";
import { logError } from "../../platform/log.ts";
import { createRpcStub } from "../../platform/object-stubs.ts";
import { getDirectoryDatabase } from "../database.ts";
import { connectedApps } from "../mcp/schema.ts";
import { sessions, throttles } from "./account-schema.ts";
import { memberships, socketRecords, socketTickets, tokens } from "./schema.ts";

const PENDING_CLOSE = 0;
const CLOSE_BATCH_SIZE = 50;

const buildSocketRecordCondition = ({
  credentialId,
  membershipId,
  binding,
  objectName,
}: typeof socketRecords.$inferSelect) =>
  and(
    eq(socketRecords.credentialId, credentialId),
    eq(socketRecords.membershipId, membershipId),
    eq(socketRecords.binding, binding),
    eq(socketRecords.objectName, objectName),
  );

async function closePendingSockets(env: Env, condition?: SQL): Promise<void> {
  const db = getDirectoryDatabase(env);
  const isPendingClose = and(eq(socketRecords.expiresAt, PENDING_CLOSE), condition);
  const records = await db.select().from(socketRecords).where(isPendingClose).limit(CLOSE_BATCH_SIZE);
  const closeResults = await Promise.allSettled(
    records.map(({ binding, objectName, credentialId }) =>
      createRpcStub(env, binding, objectName)
        .closeViewers({ credentialId })
        .catch((error) => {
          // An erased object rejects every call, and has already closed its sockets.
          if (!(error instanceof RequestError)) throw error;
        }),
    ),
  );
  const [firstDeletion, ...otherDeletions] = records
    .filter((_, index) => closeResults[index]?.status === "fulfilled")
    .map((record) => db.delete(socketRecords).where(buildSocketRecordCondition(record)));
  // Use one batch, because a Worker invocation may make at most 1,000 D1 queries.
  if (firstDeletion) await db.batch([firstDeletion, ...otherDeletions]);
  for (const closeResult of closeResults) if (closeResult.status === "rejected") throw closeResult.reason;
  if (records.length === CLOSE_BATCH_SIZE) await closePendingSockets(env, condition);
}

/**
 * Runs `deletions` and marks the matching sockets as pending close in one batch, so that a crash cannot leave them
 * open. Then closes the sockets.
 */
async function revokeCredentials(
  env: Env,
  socketCondition: SQL | undefined,
  ...deletions: BatchItem<"sqlite">[]
): Promise<void> {
  const db = getDirectoryDatabase(env);
  const markPendingClose = db.update(socketRecords).set({ expiresAt: PENDING_CLOSE }).where(socketCondition);
  const [pendingRecords] = await db.batch([
    markPendingClose.returning({ id: socketRecords.credentialId }),
    ...deletions,
  ]);
  const credentialIdsJson = JSON.stringify(pendingRecords.map(({ id }) => id));
  await closePendingSockets(
    env,
    inArray(socketRecords.credentialId, sql`(SELECT value FROM json_each(${credentialIdsJson}))`),
  );
}

/** Selects the ids of the tokens that match `rootCondition` and, recursively, of all tokens that they issued. */
const selectTokensWithDescendants = (rootCondition: SQL) => sql`(
  WITH RECURSIVE lineage(id) AS (
    SELECT id FROM tokens WHERE ${rootCondition}
    UNION SELECT child.id FROM tokens child JOIN lineage ON child.parent_id = lineage.id
  ) SELECT id FROM lineage)`;

function revokeTokens(
  env: Env,
  rootCondition: SQL,
  extraSocketCondition?: SQL,
  ...deletions: BatchItem<"sqlite">[]
): Promise<void> {
  const revokedIds = selectTokensWithDescendants(rootCondition);
  const socketCondition = or(inArray(socketRecords.credentialId, revokedIds), extraSocketCondition);
  return revokeCredentials(
    env,
    socketCondition,
    getDirectoryDatabase(env).delete(tokens).where(inArray(tokens.id, revokedIds)),
    ...deletions,
  );
}

export const revokeToken = (env: Env, id: string) => revokeTokens(env, eq(tokens.id, id));

/** Revokes the tokens and connected apps of `userId` in every Workspace. */
export function revokeDelegatedAccess(env: Env, userId: string): Promise<void> {
  const db = getDirectoryDatabase(env);
  const membershipIds = db.select({ id: memberships.id }).from(memberships).where(eq(memberships.userId, userId));
  const appDeletion = db.delete(connectedApps).where(inArray(connectedApps.membershipId, membershipIds));
  return revokeTokens(env, inArray(tokens.membershipId, membershipIds), undefined, appDeletion);
}

export function revokeSessions(env: Env, condition: SQL | undefined): Promise<void> {
  const db = getDirectoryDatabase(env);
  const revokedIds = db.select({ id: sessions.id }).from(sessions).where(condition);
  return revokeCredentials(env, inArray(socketRecords.credentialId, revokedIds), db.delete(sessions).where(condition));
}

export function revokeMembership(env: Env, id: string): Promise<void> {
  const db = getDirectoryDatabase(env);
  return revokeTokens(
    env,
    eq(tokens.membershipId, id),
    eq(socketRecords.membershipId, id),
    db.delete(memberships).where(eq(memberships.id, id)),
  );
}

async function deleteExpiredRows(env: Env): Promise<void> {
  const db = getDirectoryDatabase(env);
  const now = Date.now();
  await db.batch([
    db.delete(sessions).where(lte(sessions.expiresAt, new Date(now))),
    db.delete(tokens).where(lte(tokens.expiresAt, now)),
    db.delete(socketTickets).where(lte(socketTickets.expiresAt, now)),
    db.delete(throttles).where(lte(throttles.expiresAt, now)),
    db.delete(socketRecords).where(between(socketRecords.expiresAt, PENDING_CLOSE + 1, now)),
  ]);
  await closePendingSockets(env);
}

/** Deletes expired rows and closes any sockets that a crash left pending. Runs whenever a credential is issued. */
export const cleanUpCredentials = (env: Env) =>
  deleteExpiredRows(env).catch((error) => logError("sweep.failed", error));
