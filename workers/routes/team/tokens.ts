import { and, count, eq } from "drizzle-orm";
import type { AccessGrant, AccessScope, Caller } from "../../../shared/api/core/caller.ts";
import {
  createInvalidRequestError,
  createNotFoundError,
  RequestError,
  requireFound,
} from "../../../shared/api/core/errors.ts";
import { hasScope } from "../../../shared/api/core/permission.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import { teamLimits } from "../../../shared/api/team/limits.ts";
import { getDirectoryDatabase } from "../../../shared/server/directory/database.ts";
import { buildUnexpiredTokenCondition } from "../../../shared/server/directory/team/credential-validity.ts";
import { revokeMembership, revokeToken } from "../../../shared/server/directory/team/revocation.ts";
import { memberships, tokens } from "../../../shared/server/directory/team/schema.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { issueSocketTicket } from "../../auth/tickets.ts";
import { issueTokenAs, toTokenView } from "../../auth/tokens.ts";
import { defineEdgeHandlers } from "../../context.ts";

const buildActiveTokensCondition = (membershipId: string) =>
  and(eq(tokens.membershipId, membershipId), buildUnexpiredTokenCondition());

/**
 * Adds a member without an account to the directory, before their first token is issued. A removal just before the
 * insert would miss the new row, so membership is checked again afterwards.
 */
export async function ensureDirectoryMembership(env: Env, workspaceId: string, membershipId: string): Promise<void> {
  const insertStatement = getDirectoryDatabase(env).insert(memberships).values({ id: membershipId, workspaceId });
  if (!(await insertStatement.onConflictDoNothing().returning().get())) return;
  if (await getWorkspaceStub(env, workspaceId).isMember({ membershipId })) return;
  await revokeMembership(env, membershipId);
  throw createNotFoundError("That member");
}

function requireGrantableScopes({ credential, grant }: Caller, scopes: AccessScope[]): void {
  if (credential.kind === "oauth") throw new RequestError("insufficient_scope", "A connected app issues no tokens.");
  const missingScope = scopes.find((scope) => !hasScope(grant, scope));
  if (missingScope)
    throw new RequestError("insufficient_scope", `This credential lacks ${missingScope}, so it cannot grant it.`);
}

export function buildTokenGrant(
  input: Pick<OperationInput<"token.create">, "scopes" | "project_ids" | "actions">,
): AccessGrant {
  const { scopes, project_ids, actions } = input;
  if (project_ids && scopes.includes("assign:discuss")) {
    throw createInvalidRequestError("assign:discuss acts with all your rights, so it cannot be narrowed to Projects.");
  }
  return { scopes: [...new Set(scopes)], projectIds: project_ids, actions };
}

function parseExpiry(requestedExpiry: string | undefined): number | undefined {
  const expiresAt = requestedExpiry === undefined ? undefined : Date.parse(requestedExpiry);
  if (expiresAt !== undefined && expiresAt <= Date.now())
    throw createInvalidRequestError("expires_at must be in the future.");
  return expiresAt;
}

export const tokenHandlers = defineEdgeHandlers({
  async "token.create"(context, input) {
    const { env, caller } = context;
    requireGrantableScopes(caller, input.scopes);
    const membershipId = input.membership_id ?? caller.membershipId;
    const tokenOptions = { grant: buildTokenGrant(input), expiresAt: parseExpiry(input.expires_at) };
    await getWorkspaceStub(env, caller.workspaceId).authorizeTokens({
      caller,
      holderId: membershipId,
      isIssuing: true,
    });
    const countRow = await getDirectoryDatabase(env)
      .select({ count: count() })
      .from(tokens)
      .where(buildActiveTokensCondition(membershipId))
      .get();
    if ((countRow?.count ?? 0) >= teamLimits.tokensPerMember) {
      throw new RequestError(
        "limit_reached",
        `A member may hold ${teamLimits.tokensPerMember} tokens. Revoke one first.`,
      );
    }
    if (membershipId !== caller.membershipId) await ensureDirectoryMembership(env, caller.workspaceId, membershipId);
    return issueTokenAs(context, caller.credential, {
      ...tokenOptions,
      membershipId,
      name: input.name,
      operator: caller.operator === true,
    });
  },

  async "token.list"({ env, caller }, { membership_id: holderId = caller.membershipId }) {
    await getWorkspaceStub(env, caller.workspaceId).authorizeTokens({ caller, holderId, isIssuing: false });
    const rows = await getDirectoryDatabase(env)
      .select()
      .from(tokens)
      .where(buildActiveTokensCondition(holderId))
      .orderBy(tokens.id);
    return { items: rows.map(toTokenView) };
  },

  async "token.delete"({ env, caller }, { token_id }) {
    const token = requireFound(
      await getDirectoryDatabase(env).select().from(tokens).where(eq(tokens.id, token_id)).get(),
      "That token",
    );
    await getWorkspaceStub(env, caller.workspaceId).authorizeTokens({
      caller,
      holderId: token.membershipId,
      isIssuing: false,
    });
    await revokeToken(env, token.id);
    return null;
  },

  "socket_ticket.create": ({ env, caller }) => issueSocketTicket(env, caller),
});
