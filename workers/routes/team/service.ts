import { createForbiddenError } from "../../../shared/api/core/errors.ts";
import { DEFAULT_TIMEZONE } from "../../../shared/api/team/schemas.ts";
import { executeOperation } from "../../../shared/server/platform/execute-operation.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { formatTimestamp, SECOND } from "../../../shared/utilities/time.ts";
import { requireOperator } from "../../auth/account.ts";
import { issueTokenAs } from "../../auth/tokens.ts";
import { defineEdgeHandlers } from "../../context.ts";
import { buildTokenGrant, ensureDirectoryMembership } from "./tokens.ts";
import { buildJoinResponse, provisionWorkspace } from "./workspaces.ts";

export const serviceAccountHandlers = defineEdgeHandlers({
  async "service.member.remove"({ env, caller }, { external_id }) {
    const { id } = await executeOperation(env, caller, "service.member.get", { external_id });
    return getWorkspaceStub(env, caller.workspaceId).removeMember({ caller, membershipId: id });
  },

  async "service.member.token.create"(context, { external_id, expires_in, ...grantInput }) {
    const { env, caller } = context;
    const grant = buildTokenGrant(grantInput);
    const { id: membershipId } = await executeOperation(env, caller, "service.member.get", { external_id });
    await ensureDirectoryMembership(env, caller.workspaceId, membershipId);
    const expiresAt = Date.now() + expires_in * SECOND;
    const name = caller.credential.name ?? "Member token";
    const { token, expires_at } = await issueTokenAs(context, caller.credential, {
      membershipId,
      name,
      grant,
      expiresAt,
      operator: false,
    });
    return {
      token,
      expires_at: expires_at ?? formatTimestamp(expiresAt),
      workspace_id: caller.workspaceId,
      membership_id: membershipId,
    };
  },

  async "service.workspace.create"(context, { name, sample_data }) {
    const { env, caller } = context;
    const { me: currentMember } = await executeOperation(env, caller, "workspace.get", {});
    if (currentMember.kind !== "service") throw createForbiddenError("This needs a service account's token.");
    requireOperator(caller);
    const owner = {
      kind: "service",
      name: currentMember.name,
      userId: null,
      email: null,
      timezone: DEFAULT_TIMEZONE,
    } as const;
    const createdWorkspace = await provisionWorkspace(context, {
      name,
      sampleData: sample_data,
      owner,
      idempotencyScope: currentMember.id,
    });
    return buildJoinResponse(context, createdWorkspace, { shouldIssueToken: true, operator: true });
  },
});
