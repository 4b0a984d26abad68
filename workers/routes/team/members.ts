import { z } from "zod";
import { newPasswordSchema } from "../../../shared/api/accounts/schemas.ts";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { parseInput } from "../../../shared/api/core/input.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import { DEFAULT_TIMEZONE, displayNameSchema } from "../../../shared/api/team/schemas.ts";
import { getDirectoryDatabase } from "../../../shared/server/directory/database.ts";
import type { UserRow } from "../../../shared/server/directory/team/account-schema.ts";
import { createInvitationNotFoundError } from "../../../shared/server/directory/team/invitation-token.ts";
import { revokeMembership } from "../../../shared/server/directory/team/revocation.ts";
import { memberships } from "../../../shared/server/directory/team/schema.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { findUserByEmail } from "../../auth/account.ts";
import { readInvitationByToken } from "../../auth/invitations.ts";
import { requireSameOrigin } from "../../auth/origins.ts";
import { readSession } from "../../auth/sessions.ts";
import { buildNewUserStatements, startSession, verifyPassword } from "../../auth/sign-in.ts";
import { defineEdgeHandlers, type RequestContext } from "../../context.ts";
import { setTimezoneIfUnset } from "./accounts.ts";
import { buildJoinResponse } from "./workspaces.ts";

type Acceptance = OperationInput<"invitation.accept">;

const signUpSchema = z.object({
  name: displayNameSchema,
  password: newPasswordSchema,
  timezone: z.string().optional(),
});

async function createAccount(context: RequestContext, email: string, acceptance: Acceptance): Promise<void> {
  const { statements } = await buildNewUserStatements(context, { ...parseInput(signUpSchema, acceptance), email });
  await getDirectoryDatabase(context.env)
    .batch(statements)
    .catch(async (error) => {
      // The e-mail address was registered concurrently by another request that is accepting the same invitation.
      throw (await findUserByEmail(context.env, email)) ? createInvitationNotFoundError() : error;
    });
}

/** An invitation token does not authenticate its holder as an existing account. */
async function requireSignInAs(context: RequestContext, user: UserRow, password: string | undefined): Promise<void> {
  const authenticatedUserId = password
    ? await verifyPassword(context, user.email, password)
    : (await readSession(context))?.account.userId;
  if (authenticatedUserId === user.id) return;
  throw new RequestError(
    "authentication_required",
    "This address already has an account. Use its password, or sign in.",
  );
}

export const memberHandlers = defineEdgeHandlers({
  "member.remove": ({ env, caller }, { membership_id }) =>
    getWorkspaceStub(env, caller.workspaceId).removeMember({ caller, membershipId: membership_id }),

  async "invitation.preview"({ env }, { invitation_token }) {
    const { workspaceName, inviterName, email, role } = await readInvitationByToken(env, invitation_token);
    const account_exists = (await findUserByEmail(env, email)) !== undefined;
    return { workspace_name: workspaceName, invited_by_name: inviterName, email, role, account_exists };
  },

  async "invitation.accept"(context, acceptance) {
    const { env } = context;
    requireSameOrigin(context);
    const { workspaceId, invitationId, membershipId, email } = await readInvitationByToken(
      env,
      acceptance.invitation_token,
    );
    const existingUser = await findUserByEmail(env, email);
    if (existingUser) {
      await requireSignInAs(context, existingUser, acceptance.password);
      await setTimezoneIfUnset(env, existingUser.id, acceptance.timezone);
    } else {
      await createAccount(context, email, acceptance);
    }
    const user = (await findUserByEmail(env, email)) as UserRow;

    // Replaces any row left by a previous membership or attempt. It is written first, so that a member can always be
    // located.
    await getDirectoryDatabase(env)
      .insert(memberships)
      .values({ id: membershipId, workspaceId, userId: user.id })
      .onConflictDoUpdate({ target: [memberships.userId, memberships.workspaceId], set: { id: membershipId } });
    const person = { userId: user.id, name: user.name, timezone: user.timezone ?? DEFAULT_TIMEZONE };
    await getWorkspaceStub(env, workspaceId)
      .acceptInvitation({ invitationId, membershipId, person })
      .catch(async (error) => {
        if (error instanceof RequestError) await revokeMembership(env, membershipId);
        throw error;
      });

    if (acceptance.password) await startSession(context, user.id);
    const tokenOptions = { shouldIssueToken: acceptance.issue_token, operator: user.operator };
    return buildJoinResponse(context, { workspaceId, membershipId }, tokenOptions);
  },
});
