import { and, eq, notExists } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { storedDefaultModel } from "./resolve.ts";
import { agents, providers, secrets } from "./schema.ts";

const createInUseError = (code: RequestError["code"], subject: string, dependentCount: number, dependentNoun: string) =>
  new RequestError(
    code,
    `${subject} is used by ${formatCount(dependentCount, dependentNoun)}. Change that first, or pass force=true.`,
    {
      dependentCount,
    },
  );

export function deleteAgent(workspace: WorkspaceActor, agentId: string, force: boolean): void {
  workspace.emitEvent("agent.deleting", { agentId, force });
  workspace.db.delete(agents).where(eq(agents.id, agentId)).run();
  publishInvalidation(workspace, "agents");
}

export function deleteProvider(workspace: WorkspaceActor, providerId: string, force: boolean): void {
  const dependents = workspace.db.select({ id: agents.id }).from(agents).where(eq(agents.providerId, providerId)).all();
  if (dependents.length > 0 && !force)
    throw createInUseError("ai_provider_has_dependents", "This provider", dependents.length, "Agent");
  workspace.emitEvent("provider.deleting", { providerId, force });
  for (const { id } of dependents) deleteAgent(workspace, id, force);
  if (storedDefaultModel.get(workspace)?.providerId === providerId) storedDefaultModel.delete(workspace);
  workspace.db.delete(providers).where(eq(providers.id, providerId)).run();
  deleteUnusedApiKeys(workspace);
  publishInvalidation(workspace, "models");
}

export function deleteSecret(workspace: WorkspaceActor, id: string, force: boolean): void {
  const dependents = workspace.db.select({ id: providers.id }).from(providers).where(eq(providers.secretId, id)).all();
  if (dependents.length > 0 && !force)
    throw createInUseError("secret_has_dependents", "This secret", dependents.length, "provider");
  for (const provider of dependents) deleteProvider(workspace, provider.id, force);
  workspace.db.delete(secrets).where(eq(secrets.id, id)).run();
}

export function deleteUnusedApiKeys({ db }: WorkspaceActor): void {
  const dependents = db.select().from(providers).where(eq(providers.secretId, secrets.id));
  db.delete(secrets)
    .where(and(eq(secrets.implicit, true), notExists(dependents)))
    .run();
}

/** Runs `deleteRecord` and ignores its `RequestError`, so a record that is still used elsewhere remains. */
function deleteIfUnused(workspace: WorkspaceActor, deleteRecord: () => void): void {
  try {
    workspace.transaction(deleteRecord);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
  }
}

function deleteProjectModelRecords(
  workspace: WorkspaceActor,
  { projectId, force }: { projectId: string; force: boolean },
): void {
  const { db } = workspace;
  const listIds = (table: typeof agents | typeof providers | typeof secrets) =>
    db.select({ id: table.id }).from(table).where(eq(table.projectId, projectId)).all();
  if (!force && [agents, providers, secrets].some((table) => listIds(table).length > 0)) {
    throw new RequestError("project_has_dependents", "This Project has Agents, providers or secrets. Pass force=true.");
  }
  for (const { id } of listIds(agents)) deleteAgent(workspace, id, true);
  const defaultProviderId = storedDefaultModel.get(workspace)?.providerId;
  for (const { id } of listIds(providers)) {
    if (id !== defaultProviderId) deleteIfUnused(workspace, () => deleteProvider(workspace, id, false));
  }
  for (const { id } of listIds(secrets)) deleteIfUnused(workspace, () => deleteSecret(workspace, id, false));
  for (const table of [providers, secrets]) {
    db.update(table).set({ projectId: null }).where(eq(table.projectId, projectId)).run();
  }
}

export const modelDeletionFeature = defineWorkspaceFeature({
  listeners: [{ "project.deleting": deleteProjectModelRecords }],
});
