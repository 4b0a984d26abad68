import { eq } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { accessScopes } from "../../../shared/api/core/caller.ts";
import { createForbiddenError, RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import type { NewMember } from "../../../shared/api/team/rpc.ts";
import { DEFAULT_TIMEZONE } from "../../../shared/api/team/schemas.ts";
import { getDirectoryDatabase } from "../../../shared/server/directory/database.ts";
import { deploymentSettings } from "../../../shared/server/directory/schema.ts";
import { memberships, workspaces } from "../../../shared/server/directory/team/schema.ts";
import { createSignature, isSameSecret } from "../../../shared/server/platform/crypto.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { findUserById, requireOperator } from "../../auth/account.ts";
import { requireSameOrigin } from "../../auth/origins.ts";
import { buildNewUserStatements, startSession } from "../../auth/sign-in.ts";
import { issueToken } from "../../auth/tokens.ts";
import { defineEdgeHandlers, type EdgeContext, type RequestContext } from "../../context.ts";

const OPERATOR_KEY = "operator";

export async function findOperatorId(env: Env): Promise<string | undefined> {
  return (
    await getDirectoryDatabase(env)
      .select()
      .from(deploymentSettings)
      .where(eq(deploymentSettings.key, OPERATOR_KEY))
      .get()
  )?.value;
}

export function requireSetupToken(env: Env, setupToken: string): void {
  if (!env.SETUP_TOKEN) throw createForbiddenError("This server has no SETUP_TOKEN. Set that secret, then try again.");
  if (!isSameSecret(setupToken, env.SETUP_TOKEN)) throw createForbiddenError("That is not this server's SETUP_TOKEN.");
}

/** Builds the response to setup or joining. It includes a token with all scopes if `shouldIssueToken` is true. */
export async function buildJoinResponse(
  context: RequestContext,
  { workspaceId, membershipId }: { workspaceId: string; membershipId: string },
  { shouldIssueToken, operator: isOperator }: { shouldIssueToken: boolean; operator: boolean },
) {
  const tokenOptions = {
    membershipId,
    operator: isOperator,
    name: "Full access",
    grant: { scopes: [...accessScopes] },
  };
  const token = shouldIssueToken ? (await issueToken(context, tokenOptions)).token : undefined;
  return { workspace_id: workspaceId, membership_id: membershipId, token };
}

interface NewWorkspaceOptions {
  name: string;
  sampleData: boolean;
  owner: Omit<NewMember, "id" | "role">;
  /** Id of the user or member that the request's `Idempotency-Key`, if any, is scoped to. */
  idempotencyScope?: string;
}

/**
 * Creates the Durable Object before its directory rows. It is unreachable until they exist, so a failure leaves no
 * visible partial Workspace.
 */
export async function provisionWorkspace(
  { env, idempotencyKey }: EdgeContext,
  { name, sampleData, owner, idempotencyScope }: NewWorkspaceOptions,
  ...extraStatements: BatchItem<"sqlite">[]
) {
  // A repeated idempotency key yields the same ids. The leading zeros sort the owner before members with time-ordered
  // ids.
  const idSeed =
    idempotencyKey &&
    idempotencyScope &&
    Buffer.from(createSignature(env, "founding", `${idempotencyScope} ${idempotencyKey}`), "base64url");
  const generateId = (prefix: string) => (idSeed ? `${prefix}_00${idSeed.toString("hex", 0, 12)}` : createId(prefix));
  const [workspaceId, membershipId] = [generateId("ws"), generateId("mem")];
  await getWorkspaceStub(env, workspaceId).createWorkspace({
    name,
    sampleData,
    owner: { ...owner, id: membershipId, role: "owner" },
  });
  const db = getDirectoryDatabase(env);
  await db.batch([
    db.insert(workspaces).values({ id: workspaceId, name }).onConflictDoNothing(),
    db.insert(memberships).values({ id: membershipId, workspaceId, userId: owner.userId }).onConflictDoNothing(),
    ...extraStatements,
  ]);
  return { workspaceId, membershipId };
}

const toWorkspaceOwner = (user: {
  id: string;
  name: string;
  email: string;
  timezone?: string | null;
}): NewWorkspaceOptions["owner"] => ({
  kind: "person",
  userId: user.id,
  name: user.name,
  email: user.email,
  timezone: user.timezone ?? DEFAULT_TIMEZONE,
});

async function requireNoOperator(env: Env): Promise<void> {
  if (await findOperatorId(env)) throw new RequestError("conflict", "This server is already set up. Sign in instead.");
}

export const workspaceHandlers = defineEdgeHandlers({
  "deployment.get": async ({ env }) => ({
    set_up: (await findOperatorId(env)) !== undefined,
    oidc: env.OIDC_ISSUER ? { name: env.OIDC_NAME || "single sign-on" } : null,
  }),

  async "deployment.set_up"(context, { setup_token, workspace_name, sample_data, issue_token, ...person }) {
    const { env } = context;
    requireSameOrigin(context);
    requireSetupToken(env, setup_token);
    await requireNoOperator(env);
    const { user, statements } = await buildNewUserStatements(context, { ...person, operator: true });
    // The primary key of this row lets only one of two concurrent setups commit.
    const operatorInsert = getDirectoryDatabase(env)
      .insert(deploymentSettings)
      .values({ key: OPERATOR_KEY, value: user.id });
    const workspaceOptions = { name: workspace_name, sampleData: sample_data, owner: toWorkspaceOwner(user) };
    const createdWorkspace = await provisionWorkspace(context, workspaceOptions, operatorInsert, ...statements).catch(
      async (error) => {
        await requireNoOperator(env);
        throw error;
      },
    );
    await startSession(context, user.id);
    return buildJoinResponse(context, createdWorkspace, { shouldIssueToken: issue_token, operator: true });
  },

  async "workspace.create"(context, { name, sample_data, issue_token }) {
    const { env, account } = context;
    requireOperator(account);
    const owner = toWorkspaceOwner(requireFound(await findUserById(env, account.userId), "The account"));
    const createdWorkspace = await provisionWorkspace(context, {
      name,
      sampleData: sample_data,
      owner,
      idempotencyScope: account.userId,
    });
    return buildJoinResponse(context, createdWorkspace, { shouldIssueToken: issue_token, operator: true });
  },
});
