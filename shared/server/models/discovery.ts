import type { ModelConfig } from "../../api/models/config.ts";
import { modelLimits } from "../../api/models/limits.ts";
import type { Env } from "../platform/env.ts";
import { createModelError } from "./errors.ts";
import { type ModelCapabilities, probeModel } from "./probes.ts";
import { ModelError } from "./types.ts";

/** Holds values and no promises, because the runtime cancels a promise's I/O when the request that began it ends. */
const discoveryCache = new Map<string, { capabilities: ModelCapabilities; expiresAt: number }>();

function cacheCapabilities(cacheKey: string, capabilities: ModelCapabilities, lifetimeMs: number): ModelCapabilities {
  discoveryCache.delete(cacheKey);
  discoveryCache.set(cacheKey, { capabilities, expiresAt: Date.now() + lifetimeMs });
  const [oldestKey] = discoveryCache.keys();
  if (oldestKey && discoveryCache.size > modelLimits.discoveryCacheEntries) discoveryCache.delete(oldestKey);
  return capabilities;
}

/** Races the probe against a timer, because the Workers AI binding's model search takes no abort signal. */
async function probeWithTimeout(env: Env, config: ModelConfig): Promise<ModelCapabilities> {
  const abortController = new AbortController();
  const timeout = Promise.withResolvers<never>();
  const timer = setTimeout(() => {
    timeout.reject(createModelError("model_stalled"));
    abortController.abort();
  }, modelLimits.discoveryMs);
  try {
    return await Promise.race([probeModel(env, config, abortController.signal), timeout.promise]);
  } finally {
    clearTimeout(timer);
  }
}

async function getCapabilities(env: Env, config: ModelConfig): Promise<ModelCapabilities> {
  const cacheKey = JSON.stringify([config.providerId, config.provider, config.baseUrl, config.model, config.sealedKey]);
  const entry = discoveryCache.get(cacheKey);
  if (entry && entry.expiresAt > Date.now()) return entry.capabilities;
  const previous = entry?.capabilities ?? {};
  // Concurrent callers use the previous value while this one refreshes it.
  if (entry) cacheCapabilities(cacheKey, previous, modelLimits.discoveryMs);
  try {
    const capabilities = await probeWithTimeout(env, config);
    const lifetimeMs = capabilities.isIncomplete ? modelLimits.discoveryReconnectMs : modelLimits.discoveryCacheMs;
    return cacheCapabilities(cacheKey, capabilities.contextTokens ? capabilities : previous, lifetimeMs);
  } catch (error) {
    const isUnreachable = error instanceof ModelError && error.code === "model_unreachable";
    const lifetimeMs = isUnreachable ? modelLimits.discoveryReconnectMs : modelLimits.discoveryRetryMs;
    return cacheCapabilities(cacheKey, previous, lifetimeMs);
  }
}

/**
 * Returns `config` with its preset values replaced by what the provider reports about the model. Explicit settings are
 * kept. Never rejects: if the provider cannot be asked, its last answer or the preset applies.
 */
export async function discoverModelConfig(env: Env, config: ModelConfig): Promise<ModelConfig> {
  const reported = await getCapabilities(env, config);
  const discovered = { ...config, hasOllamaApi: reported.hasOllamaApi ?? config.hasOllamaApi };
  const presetFields = new Set(config.presetFields);
  if (presetFields.has("contextTokens") && reported.contextTokens)
    discovered.contextTokens = Math.min(reported.contextTokens, modelLimits.discoveredContextTokens);
  if (presetFields.has("maxOutputTokens") && reported.contextTokens) {
    discovered.maxOutputTokens = Math.min(
      reported.maxOutputTokens ?? config.maxOutputTokens,
      modelLimits.discoveredOutputTokens,
      // The reply shares the context window with the prompt.
      Math.floor(discovered.contextTokens / 4),
    );
  }
  for (const field of ["supportsTools", "supportsImages"] as const)
    if (presetFields.has(field)) discovered[field] = reported[field] ?? config[field];
  return discovered;
}
