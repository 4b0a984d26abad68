import { eq, sql } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import type { ModelConfig } from "../../../shared/api/models/config.ts";
import { DEPLOYMENT_PROVIDER_ID } from "../../../shared/api/models/presets.ts";
import { buildModelConfig, getDeploymentModelConfig } from "../../../shared/server/models/config.ts";
import { type Actor, definePreparedStatements } from "../../actor/actor.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { type ProviderRow, providers, secrets } from "./schema.ts";

export interface ModelChoice {
  providerId?: string | null;
  model?: string | null;
}

export const storedDefaultModel = defineStoredValue<{ providerId: string; model: string | null }>("default-model");

const getProviderStatement = definePreparedStatements((db) =>
  db
    .select({ provider: providers, encryptedKey: secrets.encryptedValue })
    .from(providers)
    .leftJoin(secrets, eq(secrets.id, providers.secretId))
    .where(eq(providers.id, sql.placeholder("id")))
    .prepare(),
);

export const findProvider = (workspace: Actor, id: string): ProviderRow | undefined =>
  getProviderStatement(workspace).get({ id })?.provider;

/**
 * Resolves `choice.providerId`, falling back to the Workspace's default and then the deployment's. Returns null if the
 * selected provider no longer exists.
 */
export function resolveModel(workspace: Actor, choice: ModelChoice = {}): ModelConfig | null {
  const effectiveChoice = choice.providerId ? choice : storedDefaultModel.get(workspace);
  const model = choice.model ?? effectiveChoice?.model;
  if (!effectiveChoice || effectiveChoice.providerId === DEPLOYMENT_PROVIDER_ID)
    return getDeploymentModelConfig(workspace.env, model);
  const row = getProviderStatement(workspace).get({ id: effectiveChoice.providerId });
  return row ? buildModelConfig(row.provider, row.encryptedKey, model) : null;
}

/** Resolves a `providerId` from a request body. A Workspace's providers are usable in every Project. */
export function requireProviderConfig(workspace: Actor, providerId: string): ModelConfig {
  const config = resolveModel(workspace, { providerId });
  if (!config) throw new RequestError("ai_provider_not_found", "That AI provider was not found in this Workspace.");
  return config;
}
