import { parseInvitationToken } from "../../shared/server/directory/team/invitation-token.ts";
import type { Env } from "../../shared/server/platform/env.ts";
import { getWorkspaceStub } from "../../shared/server/platform/object-stubs.ts";

/** Throws if the invitation is no longer open. */
export async function readInvitationByToken(env: Env, token: string) {
  const { workspaceId, invitationId } = parseInvitationToken(env, token);
  return { workspaceId, invitationId, ...(await getWorkspaceStub(env, workspaceId).readInvitation({ invitationId })) };
}
