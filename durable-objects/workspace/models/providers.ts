import { createForbiddenError, createInvalidRequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { DEPLOYMENT_PROVIDER_ID } from "../../../shared/api/models/presets.ts";
import type { AiProvider, ProviderDraft } from "../../../shared/api/models/schemas.ts";
import {
  buildModelConfig,
  getDeploymentModelConfig,
  resolveProviderBaseUrl,
} from "../../../shared/server/models/config.ts";
import { encryptText } from "../../../shared/server/platform/crypto.ts";
import { requireAllowedUrl } from "../../../shared/server/platform/outbound-urls.ts";
import type { WorkspaceContext } from "../context.ts";
import { authorizeOperation } from "../execute.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { deleteProvider, deleteUnusedApiKeys } from "./deletion.ts";
import {
  createBaseModelRecord,
  filterVisibleRecords,
  requireEditableRecord,
  requireUsableRecord,
  toBaseRecordResponse,
} from "./records.ts";
import { findProvider, requireProviderConfig } from "./resolve.ts";
import { type ProviderRow, providers } from "./schema.ts";
import { createSecret, findSecret } from "./secrets.ts";

const toProviderResponse = (provider: ProviderRow): AiProvider => ({
  ...toBaseRecordResponse(provider),
  name: provider.name,
  provider: provider.kind,
  default_model: provider.defaultModel,
  secret_id: provider.secretId,
  base_url: provider.baseUrl ?? undefined,
  config: provider.config ?? undefined,
});

/**
 * Returns the deployment's model as a provider, if one is configured. Omits its URL and API key, which only the
 * operator may see.
 */
function listDeploymentProviders({ env }: WorkspaceContext): ProviderRow[] {
  const config = getDeploymentModelConfig(env);
  if (!config) return [];
  const identity = { id: DEPLOYMENT_PROVIDER_ID, name: "Deployment default", createdAt: 0, updatedAt: 0 };
  const nullFields = { projectId: null, secretId: null, baseUrl: null, config: null };
  return [{ ...identity, ...nullFields, kind: config.provider, defaultModel: config.model }];
}

function requireEditableProvider(context: WorkspaceContext, id: string): ProviderRow {
  if (id === DEPLOYMENT_PROVIDER_ID)
    throw createForbiddenError("The deployment's model is set by its MODEL_* settings.");
  return requireEditableRecord(context, requireFound(findProvider(context, id), "That AI provider"));
}

type ConnectionSettings = Pick<ProviderRow, "kind" | "defaultModel" | "secretId" | "baseUrl" | "config">;

function requireAllowedBaseUrl(
  { caller }: WorkspaceContext,
  settings: ConnectionSettings,
  currentSettings?: ConnectionSettings,
): void {
  if (settings.kind === "workers-ai") return;
  const baseUrl = resolveProviderBaseUrl(settings);
  if (!baseUrl) throw createInvalidRequestError(`base_url: Required for the provider ${settings.kind}.`);
  if (/[?#]/.test(baseUrl)) throw createInvalidRequestError("base_url must have no query or fragment.");
  // An unchanged URL is not validated, so an admin can edit a provider whose private URL the operator entered.
  if (currentSettings?.kind !== settings.kind || resolveProviderBaseUrl(currentSettings) !== baseUrl)
    requireAllowedUrl(baseUrl, caller, "base_url");
}

/** Merges `draft` into `currentSettings` and validates the result. */
function resolveSettings(
  context: WorkspaceContext,
  draft: ProviderDraft,
  currentSettings?: ConnectionSettings,
): ConnectionSettings {
  const kind = draft.provider ?? currentSettings?.kind;
  if (!kind) throw createInvalidRequestError("Give provider, or the ai_provider_id of a saved one.");
  const resolveField = <Value>(value: Value | undefined, currentValue: Value | undefined) =>
    (value === undefined ? currentValue : value) || null;
  const settings = {
    kind,
    defaultModel: draft.default_model ?? currentSettings?.defaultModel ?? "",
    secretId: resolveField(draft.secret_id, currentSettings?.secretId),
    baseUrl: resolveField(draft.base_url, currentSettings?.baseUrl),
    config: resolveField(draft.config, currentSettings?.config),
  };
  requireAllowedBaseUrl(context, settings, currentSettings);
  if (draft.secret_id && draft.api_key) throw createInvalidRequestError("Give secret_id or api_key, not both.");
  if (settings.secretId && !draft.api_key) {
    const secret = findSecret(context, settings.secretId);
    if (!secret) throw createInvalidRequestError("secret_id: No such secret in this Workspace.");
    // Attaching a secret to a chosen URL discloses it to that server, so it requires write access to the secret.
    requireEditableRecord(context, secret);
  }
  return settings;
}

function saveProvider(context: WorkspaceContext, provider: ProviderRow, apiKey: string | undefined): AiProvider {
  const { projectId, name } = provider;
  const secret = apiKey ? createSecret(context, { projectId, name, value: apiKey, implicit: true }) : undefined;
  const row = { ...provider, secretId: secret?.id ?? provider.secretId, updatedAt: context.now() };
  context.db.insert(providers).values(row).onConflictDoUpdate({ target: providers.id, set: row }).run();
  deleteUnusedApiKeys(context);
  publishInvalidation(context, "models");
  return toProviderResponse(row);
}

export const providersFeature = defineWorkspaceFeature({
  handlers: {
    "ai_provider.create"(context, { project_id, name, ...draft }) {
      const record = createBaseModelRecord(context, providers, "aip", project_id);
      return saveProvider(context, { ...record, name, ...resolveSettings(context, draft) }, draft.api_key);
    },
    "ai_provider.list": (context, { project_id }) =>
      filterVisibleRecords(
        context,
        [...context.db.select().from(providers).all(), ...listDeploymentProviders(context)],
        project_id,
      ).map(toProviderResponse),
    "ai_provider.get"(context, { ai_provider_id: id }) {
      const provider = id === DEPLOYMENT_PROVIDER_ID ? listDeploymentProviders(context)[0] : findProvider(context, id);
      return toProviderResponse(requireUsableRecord(context, requireFound(provider, "That AI provider")));
    },
    "ai_provider.update"(context, { name, ...draft }) {
      const provider = requireEditableProvider(context, draft.ai_provider_id);
      return saveProvider(
        context,
        { ...provider, name: name ?? provider.name, ...resolveSettings(context, draft, provider) },
        draft.api_key,
      );
    },
    "ai_provider.delete"(context, { ai_provider_id, force }) {
      deleteProvider(context, requireEditableProvider(context, ai_provider_id).id, force);
      return null;
    },
  },
  calls: {
    resolveDraftModel(workspace, { caller, draft }) {
      const context = authorizeOperation(workspace, "ai_provider.test", caller);
      const { ai_provider_id: id, api_key: apiKey } = draft;
      if (id === DEPLOYMENT_PROVIDER_ID) return requireProviderConfig(context, id);
      const settings = resolveSettings(context, draft, id ? requireEditableProvider(context, id) : undefined);
      const encryptedKey = apiKey
        ? encryptText(context.env, apiKey)
        : settings.secretId && findSecret(context, settings.secretId)?.encryptedValue;
      // A new id keeps discovery from reusing what it cached for an earlier draft.
      return buildModelConfig({ ...settings, id: id ?? createId("aip") }, encryptedKey);
    },
  },
});
