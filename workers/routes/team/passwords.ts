import { and, eq, ne } from "drizzle-orm";
import { createForbiddenError, RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { teamLimits } from "../../../shared/api/team/limits.ts";
import { getDirectoryDatabase } from "../../../shared/server/directory/database.ts";
import { sessions, type UserRow, verifications } from "../../../shared/server/directory/team/account-schema.ts";
import { revokeDelegatedAccess, revokeSessions } from "../../../shared/server/directory/team/revocation.ts";
import { generateRandomToken } from "../../../shared/server/platform/crypto.ts";
import { logInfo } from "../../../shared/server/platform/log.ts";
import { findUserByEmail, findUserById, requireOperator, unlinkOidc } from "../../auth/account.ts";
import { requireSameOrigin } from "../../auth/origins.ts";
import {
  buildPasswordUpsert,
  loadBetterAuth,
  resetPasswordAttempts,
  startSession,
  verifyPassword,
} from "../../auth/sign-in.ts";
import { defineEdgeHandlers, type RequestContext } from "../../context.ts";
import { buildSessionView } from "./accounts.ts";
import { findOperatorId, requireSetupToken } from "./workspaces.ts";

const buildResetIdentifier = (token: string) => `reset-password:${token}`;

const revokeResetLinks = ({ env }: RequestContext, user: UserRow) =>
  getDirectoryDatabase(env).delete(verifications).where(eq(verifications.value, user.id));

async function issueResetLink(context: RequestContext, user: UserRow) {
  const { internalAdapter } = await (await loadBetterAuth(context)).$context;
  const token = generateRandomToken();
  const expiresAt = new Date(Date.now() + teamLimits.resetLinkMs);
  await revokeResetLinks(context, user);
  await internalAdapter.createVerificationValue({ identifier: buildResetIdentifier(token), value: user.id, expiresAt });
  logInfo("password_reset.issued", { request_id: context.requestId, user_id: user.id });
  return { email: user.email, url: `${context.publicUrl}/reset#token=${token}`, expires_at: expiresAt.toISOString() };
}

/** Also ends every session except `currentSessionId`, and revokes all existing reset links. */
async function setPassword(
  context: RequestContext,
  user: UserRow,
  password: string,
  currentSessionId = "",
): Promise<void> {
  const { env } = context;
  const { statement } = await buildPasswordUpsert(context, user.id, password);
  await getDirectoryDatabase(env).batch([
    statement,
    revokeResetLinks(context, user),
    resetPasswordAttempts(env, user.email),
  ]);
  await revokeSessions(env, and(eq(sessions.userId, user.id), ne(sessions.id, currentSessionId)));
}

export const passwordHandlers = defineEdgeHandlers({
  async "account.password.change"(context, { current_password, new_password }) {
    const user = requireFound(await findUserById(context.env, context.account.userId), "The account");
    if (!(await verifyPassword(context, user.email, current_password)))
      throw createForbiddenError("The current password is wrong.");
    await setPassword(context, user, new_password, context.account.sessionId);
    return null;
  },

  async "password_reset.create"(context, { email }) {
    requireOperator(context.account);
    return issueResetLink(
      context,
      requireFound(await findUserByEmail(context.env, email), "An account with that address"),
    );
  },

  async "password_reset.recover"(context, { setup_token }) {
    const { env } = context;
    requireSameOrigin(context);
    requireSetupToken(env, setup_token);
    return issueResetLink(
      context,
      requireFound(await findUserById(env, (await findOperatorId(env)) ?? ""), "An operator"),
    );
  },

  async "password_reset.complete"(context, { reset_token, password }) {
    requireSameOrigin(context);
    const { internalAdapter } = await (await loadBetterAuth(context)).$context;
    const verification = await internalAdapter.consumeVerificationValue(buildResetIdentifier(reset_token));
    const user = verification && (await findUserById(context.env, verification.value));
    if (!user)
      throw new RequestError("not_found", "This reset link was used, replaced or has expired. Ask for a new one.");
    // Someone who previously controlled the account may have linked an OIDC identity or created a token.
    await unlinkOidc(context.env, user.id);
    await setPassword(context, user, password);
    await revokeDelegatedAccess(context.env, user.id);
    return buildSessionView(context.env, { userId: user.id, sessionId: await startSession(context, user.id) });
  },
});
