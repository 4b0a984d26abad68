export const providerKinds = [
  "openai",
  "anthropic",
  "google",
  "ollama",
  "workers-ai",
  "custom",
  "gateway",
  "xai",
  "groq",
  "azure",
  "bedrock",
] as const;
export type ProviderKind = (typeof providerKinds)[number];

export type ReasoningEffort = "low" | "medium" | "high";

export const discoverableFields = ["contextTokens", "maxOutputTokens", "supportsTools", "supportsImages"] as const;
export type DiscoverableField = (typeof discoverableFields)[number];

/** The configuration needed to call one model. It is passed between objects and never leaves the server. */
export interface ModelConfig {
  /** Null for the deployment's default. */
  providerId: string | null;
  provider: ProviderKind;
  model: string;
  baseUrl?: string;
  /**
   * The encrypted API key, so that a stored snapshot holds no plaintext key. The deployment's key is read from its
   * settings instead.
   */
  sealedKey?: string;
  contextTokens: number;
  maxOutputTokens: number;
  supportsTools: boolean;
  supportsImages: boolean;
  /** The fields that hold a preset's value and no explicit setting. Discovery replaces only these. */
  presetFields?: DiscoverableField[];
  /** Whether the server has Ollama's native API. Unset until discovery has found out. */
  hasOllamaApi?: boolean;
  /** For models that emit only the closing reasoning tag. */
  startsInReasoning?: boolean;
  /** The idle timeout: the call fails if the model sends nothing for this long. */
  stallMs?: number;
}

export interface TokenUsage {
  /** All input tokens, including those read from or written to a cache. */
  inputTokens: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
  outputTokens: number;
}
