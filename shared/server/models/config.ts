import { createInvalidRequestError } from "../../api/core/errors.ts";
import { discoverableFields, type ModelConfig, type ProviderKind, providerKinds } from "../../api/models/config.ts";
import { providerPresets } from "../../api/models/presets.ts";
import type { ProviderConfig } from "../../api/models/schemas.ts";
import { SECOND } from "../../utilities/time.ts";
import type { Env } from "../platform/env.ts";

const WORKERS_AI_MODEL = "@cf/google/gemma-4-26b-a4b-it";

export interface ModelProviderSettings {
  id: string | null;
  kind: ProviderKind;
  defaultModel: string;
  baseUrl?: string | null;
  config?: ProviderConfig | null;
}

/** Returns the provider's API base URL without a trailing slash, or undefined for Workers AI, which uses a binding. */
export function resolveProviderBaseUrl({ kind, baseUrl, config }: Omit<ModelProviderSettings, "id" | "defaultModel">) {
  if (kind === "workers-ai") return undefined;
  if (baseUrl) return baseUrl.replace(kind === "ollama" ? /(\/v1)?\/?$/ : /\/$/, "");
  if (kind === "bedrock") return `https://bedrock-runtime.${config?.region ?? "us-east-1"}.amazonaws.com/openai/v1`;
  if (kind === "azure" && config?.resource_name) return `https://${config.resource_name}.openai.azure.com/openai/v1`;
  return providerPresets[kind].baseUrl;
}

/** Returns `baseUrl` without a final `/v1` path segment. Ollama and llama.cpp serve their native APIs there. */
export function getServerRootUrl({ baseUrl = "" }: ModelConfig): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname.replace(/(\/v1)?\/?$/, "");
}

export function buildModelConfig(
  provider: ModelProviderSettings,
  encryptedKey?: string | null,
  model?: string | null,
): ModelConfig {
  const preset = providerPresets[provider.kind];
  const config = provider.config ?? {};
  const explicit = {
    contextTokens: config.context_tokens,
    maxOutputTokens: config.max_output_tokens,
    supportsTools: config.supports_tools,
    supportsImages: config.supports_images,
  };
  return {
    providerId: provider.id,
    provider: provider.kind,
    model: model ?? provider.defaultModel,
    baseUrl: resolveProviderBaseUrl(provider),
    sealedKey: encryptedKey ?? undefined,
    contextTokens: explicit.contextTokens ?? preset.contextTokens,
    maxOutputTokens: explicit.maxOutputTokens ?? preset.maxOutputTokens,
    supportsTools: explicit.supportsTools ?? true,
    supportsImages: explicit.supportsImages ?? preset.supportsImages,
    presetFields: discoverableFields.filter((field) => explicit[field] === undefined),
    startsInReasoning: config.starts_in_reasoning,
    stallMs: config.stall_seconds && config.stall_seconds * SECOND,
  };
}

/**
 * Returns the model configured by the `MODEL_*` settings. If none is set, defaults to Workers AI where it is available.
 */
export function getDeploymentModelConfig(env: Env, model?: string | null): ModelConfig | null {
  const providerName = env.MODEL_PROVIDER || (env.MODEL_BASE_URL ? "custom" : env.AI ? "workers-ai" : "none");
  if (providerName === "none") return null;
  const kind = providerKinds.find((candidate) => candidate === providerName);
  if (!kind)
    throw createInvalidRequestError(`The MODEL_PROVIDER setting must be none or one of: ${providerKinds.join(", ")}.`);
  const defaultModel = env.MODEL_NAME || (kind === "workers-ai" ? WORKERS_AI_MODEL : "default");
  const config = { context_tokens: Number(env.MODEL_CONTEXT_TOKENS) || undefined };
  return buildModelConfig({ id: null, kind, defaultModel, baseUrl: env.MODEL_BASE_URL, config }, null, model);
}
