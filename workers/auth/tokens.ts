import { eq, sql } from "drizzle-orm";
import type { TokenView } from "../../shared/api/accounts/schemas.ts";
import type { AccessGrant, Caller, Credential } from "../../shared/api/core/caller.ts";
import { RequestError } from "../../shared/api/core/errors.ts";
import { createId } from "../../shared/api/core/ids.ts";
import { teamLimits } from "../../shared/api/team/limits.ts";
import { defineDirectoryStatements, getDirectoryDatabase } from "../../shared/server/directory/database.ts";
import { isCredentialValid } from "../../shared/server/directory/team/credential-validity.ts";
import { cleanUpCredentials, revokeToken } from "../../shared/server/directory/team/revocation.ts";
import { memberships, type TokenRow, tokens } from "../../shared/server/directory/team/schema.ts";
import { generateRandomToken, hashSha256 } from "../../shared/server/platform/crypto.ts";
import { formatNullableTimestamp, formatTimestamp } from "../../shared/utilities/time.ts";
import type { RequestContext } from "../context.ts";

export const toTokenView = (row: TokenRow): TokenView => ({
  id: row.id,
  name: row.name,
  membership_id: row.membershipId,
  hint: row.hint,
  scopes: row.grant.scopes,
  project_ids: row.grant.projectIds ?? null,
  actions: row.grant.actions ?? null,
  created_at: formatTimestamp(row.createdAt),
  expires_at: formatNullableTimestamp(row.expiresAt),
  last_used_at: formatNullableTimestamp(row.lastUsedAt),
});

interface TokenOptions {
  membershipId: string;
  name: string;
  grant: AccessGrant;
  operator: boolean;
  expiresAt?: number;
  parentId?: string;
}

const createInvalidTokenError = () =>
  new RequestError("authentication_required", "That token is unknown, revoked or expired.");

export async function issueToken({ env, waitUntil }: RequestContext, options: TokenOptions) {
  const token = `sk_${generateRandomToken()}`;
  const row = await getDirectoryDatabase(env)
    .insert(tokens)
    .values({ ...options, id: createId("tok"), hash: hashSha256(token), hint: token.slice(-4), createdAt: Date.now() })
    .returning()
    .get();
  waitUntil(cleanUpCredentials(env));
  return { ...toTokenView(row), token };
}

/** A token issued by another token becomes invalid no later than its issuer, whether by expiry or by revocation. */
export async function issueTokenAs(context: RequestContext, issuer: Credential, options: TokenOptions) {
  if (issuer.kind === "session") return issueToken(context, options);
  const expiryTimes = [options.expiresAt, issuer.expiresAt].filter((time) => time !== undefined);
  const expiresAt = expiryTimes.length > 0 ? Math.min(...expiryTimes) : undefined;
  const issuedToken = await issueToken(context, { ...options, expiresAt, parentId: issuer.id });
  // A revocation of `issuer` just before the insert would have missed the new row.
  if (await isCredentialValid(context.env, issuer)) return issuedToken;
  await revokeToken(context.env, issuedToken.id);
  throw createInvalidTokenError();
}

const getTokenByHashStatement = defineDirectoryStatements((db) =>
  db
    .select({
      id: tokens.id,
      name: tokens.name,
      grant: tokens.grant,
      operator: tokens.operator,
      expiresAt: tokens.expiresAt,
      lastUsedAt: tokens.lastUsedAt,
      membershipId: tokens.membershipId,
      workspaceId: memberships.workspaceId,
    })
    .from(tokens)
    .innerJoin(memberships, eq(memberships.id, tokens.membershipId))
    .where(eq(tokens.hash, sql.placeholder("hash")))
    .prepare(),
);

export async function authenticateToken({ env, waitUntil }: RequestContext, token: string): Promise<Caller> {
  const row = token.startsWith("sk_") ? await getTokenByHashStatement(env).get({ hash: hashSha256(token) }) : undefined;
  const now = Date.now();
  if (!row || (row.expiresAt ?? Number.POSITIVE_INFINITY) <= now) throw createInvalidTokenError();
  const { id, name, workspaceId, membershipId, grant, operator: isOperator } = row;
  if (now - (row.lastUsedAt ?? 0) > teamLimits.lastUsedMs) {
    waitUntil(getDirectoryDatabase(env).update(tokens).set({ lastUsedAt: now }).where(eq(tokens.id, id)).run());
  }
  const credential = { id, kind: "token", name, expiresAt: row.expiresAt ?? undefined } as const;
  return { workspaceId, membershipId, credential, grant, operator: isOperator, surface: "rest" };
}
