import type { ModelConfig } from "../../api/models/config.ts";
import { modelLimits } from "../../api/models/limits.ts";
import { hashSha256 } from "../platform/crypto.ts";
import type { OptionalRequestFeature } from "./features.ts";

/** What a model is known not to accept. */
export interface Rejections {
  features: Set<OptionalRequestFeature>;
  outputTokenCeiling?: number;
}

/** These rejections concern the content of one request, not the model. */
const REQUEST_SCOPED_FEATURES = new Set<OptionalRequestFeature>([
  "signed_reasoning",
  "temperature_value",
  "image_size",
  "image_format",
]);

const rejectionCache = new Map<string, Rejections & { expiresAt: number }>();

/** Includes the API key, because a gateway can route each key differently, and keys belong to different Workspaces. */
const getCacheKey = ({ provider, baseUrl, model }: ModelConfig, apiKey: string | undefined) =>
  hashSha256(JSON.stringify([provider, baseUrl, model, apiKey]));

function getConfiguredRejections(config: ModelConfig): Set<OptionalRequestFeature> {
  const features = new Set<OptionalRequestFeature>();
  if (!config.supportsTools) features.add("tools");
  if (!config.supportsImages) features.add("images");
  // Ollama ignores `tool_choice` without an error.
  if (config.provider === "ollama" || config.hasOllamaApi) features.add("tool_choice");
  return features;
}

/** Returns what `config` disables, and what its model has rejected in this isolate. */
export function loadRejections(
  config: ModelConfig,
  apiKey: string | undefined,
  { shouldReset }: { shouldReset: boolean },
): Rejections {
  const features = getConfiguredRejections(config);
  if (rejectionCache.size === 0) return { features };
  const cacheKey = getCacheKey(config, apiKey);
  const entry = rejectionCache.get(cacheKey);
  if (entry && !shouldReset && entry.expiresAt > Date.now())
    return { features: features.union(entry.features), outputTokenCeiling: entry.outputTokenCeiling };
  rejectionCache.delete(cacheKey);
  return { features };
}

/** Must be called only after a request has succeeded with `rejections`, which confirms that the fallbacks were right. */
export function saveRejections(config: ModelConfig, apiKey: string | undefined, rejections: Rejections): void {
  const features = rejections.features.difference(getConfiguredRejections(config)).difference(REQUEST_SCOPED_FEATURES);
  if (features.size === 0 && !rejections.outputTokenCeiling) return;
  const cacheKey = getCacheKey(config, apiKey);
  const entry = rejectionCache.get(cacheKey);
  rejectionCache.set(cacheKey, {
    features: entry?.features.union(features) ?? features,
    outputTokenCeiling: rejections.outputTokenCeiling ?? entry?.outputTokenCeiling,
    expiresAt: entry?.expiresAt ?? Date.now() + modelLimits.rejectionCacheMs,
  });
  if (rejectionCache.size > modelLimits.rejectionCacheEntries)
    rejectionCache.delete(rejectionCache.keys().next().value as string);
}
