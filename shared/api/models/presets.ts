import type { ProviderKind } from "./config.ts";

/** The provider id that refers to the deployment's default model. */
export const DEPLOYMENT_PROVIDER_ID = "aip_default";

export interface ProviderPreset {
  label: string;
  /** Used when a provider has no `base_url`. */
  baseUrl?: string;
  key: "required" | "optional" | "none";
  /** Token limits that the provider's common models accept. Discovery and a provider's `config` replace them. */
  contextTokens: number;
  maxOutputTokens: number;
  supportsImages: boolean;
}

const hostedProviderDefaults = {
  key: "required",
  contextTokens: 128_000,
  maxOutputTokens: 16_384,
  supportsImages: true,
} as const;
const genericProviderDefaults = {
  key: "optional",
  contextTokens: 32_000,
  maxOutputTokens: 4096,
  supportsImages: true,
} as const;

export const providerPresets: Record<ProviderKind, ProviderPreset> = {
  openai: { ...hostedProviderDefaults, label: "OpenAI", baseUrl: "https://api.openai.com/v1" },
  anthropic: {
    ...hostedProviderDefaults,
    label: "Anthropic",
    baseUrl: "https://api.anthropic.com/v1",
    // With the largest thinking budget added, this stays within the 64,000 tokens of the smallest models.
    maxOutputTokens: 31_000,
  },
  google: {
    ...hostedProviderDefaults,
    label: "Google Gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    contextTokens: 131_072,
    maxOutputTokens: 32_768,
  },
  ollama: {
    ...genericProviderDefaults,
    label: "Ollama",
    baseUrl: "http://127.0.0.1:11434",
    key: "none",
    // Sent as `num_ctx`, for which Ollama allocates memory.
    contextTokens: 16_384,
  },
  "workers-ai": { ...hostedProviderDefaults, label: "Workers AI", key: "none" },
  xai: { ...hostedProviderDefaults, label: "xAI", baseUrl: "https://api.x.ai/v1" },
  groq: { ...hostedProviderDefaults, label: "Groq", baseUrl: "https://api.groq.com/openai/v1", maxOutputTokens: 8192 },
  azure: { ...hostedProviderDefaults, label: "Azure OpenAI" },
  bedrock: { ...hostedProviderDefaults, label: "Amazon Bedrock", maxOutputTokens: 8192 },
  gateway: { ...genericProviderDefaults, label: "AI gateway" },
  custom: { ...genericProviderDefaults, label: "OpenAI-compatible" },
};
