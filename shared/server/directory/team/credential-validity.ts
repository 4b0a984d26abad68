import { and, eq, gt, isNull, or } from "drizzle-orm";
import type { Credential } from "../../../api/core/caller.ts";
import { teamLimits } from "../../../api/team/limits.ts";
import type { Env } from "../../platform/env.ts";
import { type DirectoryDatabase, getDirectoryDatabase } from "../database.ts";
import { sessions } from "./account-schema.ts";
import { tokens } from "./schema.ts";

export const buildUnexpiredTokenCondition = () => or(isNull(tokens.expiresAt), gt(tokens.expiresAt, Date.now()));

/** Builds a query that returns one row if the credential is valid, and none otherwise. */
export function selectValidCredential(db: DirectoryDatabase, { kind, id }: Pick<Credential, "kind" | "id">) {
  if (kind !== "session") {
    return db
      .select({ id: tokens.id })
      .from(tokens)
      .where(and(eq(tokens.id, id), buildUnexpiredTokenCondition()));
  }
  const idleCutoff = new Date(Date.now() - teamLimits.sessionIdleMs);
  return db
    .select({ id: sessions.id })
    .from(sessions)
    .where(and(eq(sessions.id, id), gt(sessions.expiresAt, new Date()), gt(sessions.updatedAt, idleCutoff)));
}

/** Returns false after sign-out, expiry or revocation. Does not update the credential's last-used time. */
export const isCredentialValid = async (env: Env, credential: Pick<Credential, "kind" | "id">) =>
  (await selectValidCredential(getDirectoryDatabase(env), credential)).length > 0;
