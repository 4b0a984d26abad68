import { z } from "zod";
import { timestampSchema } from "../core/schemas.ts";
import type { TokenUsage } from "../models/config.ts";
import { teamLimits } from "../team/limits.ts";

export const billingPlans = ["free", "personal", "team"] as const;
export const usageSources = ["discuss", "panel", "agent", "specialist", "ceremony", "voice"] as const;

/** The usage of one or more model calls. It does not identify a member. */
export interface UsageEntry extends TokenUsage {
  source: (typeof usageSources)[number];
  /** Null for the deployment's default model. */
  providerId: string | null;
  model: string;
  calls: number;
  /** An error code without sensitive content, if the provider failed. */
  failure?: string;
}

export const zeroTokenUsage: TokenUsage = { inputTokens: 0, outputTokens: 0 };

export const addTokenUsage = (a: TokenUsage, b: TokenUsage): Required<TokenUsage> => ({
  inputTokens: a.inputTokens + b.inputTokens,
  cachedInputTokens: (a.cachedInputTokens ?? 0) + (b.cachedInputTokens ?? 0),
  cacheWriteTokens: (a.cacheWriteTokens ?? 0) + (b.cacheWriteTokens ?? 0),
  outputTokens: a.outputTokens + b.outputTokens,
});

export function calculateCredits(usage: TokenUsage): number {
  const { inputTokens, cachedInputTokens = 0, cacheWriteTokens = 0, outputTokens } = usage;
  // Integer percentages prevent a floating-point error from rounding up to an extra credit.
  const weightedTokens =
    (inputTokens - cachedInputTokens - cacheWriteTokens + outputTokens) * 100 +
    cachedInputTokens * teamLimits.cacheReadPercent +
    cacheWriteTokens * teamLimits.cacheWritePercent;
  return Math.ceil(weightedTokens / (teamLimits.tokensPerCredit * 100));
}

const tokenCountsSchema = z.object({
  input_tokens: z.int().describe("All input, including the tokens read from or written to a prompt cache"),
  cached_input_tokens: z.int().describe("The part of input_tokens that was read from the provider's prompt cache"),
  cache_write_tokens: z.int().describe("The part of input_tokens that was written to the provider's prompt cache"),
  output_tokens: z.int(),
});

/** The API form of `TokenUsage`. Runs and traces stored by release 0.1.0 have no cache counts. */
export const tokenUsageSchema = tokenCountsSchema.partial({ cached_input_tokens: true, cache_write_tokens: true });
type TokenUsageView = z.infer<typeof tokenUsageSchema>;

export const toTokenUsageView = (usage: TokenUsage) => ({
  input_tokens: usage.inputTokens,
  cached_input_tokens: usage.cachedInputTokens ?? 0,
  cache_write_tokens: usage.cacheWriteTokens ?? 0,
  output_tokens: usage.outputTokens,
});

export const fromTokenUsageView = (view: TokenUsageView | null): TokenUsage => ({
  inputTokens: view?.input_tokens ?? 0,
  cachedInputTokens: view?.cached_input_tokens,
  cacheWriteTokens: view?.cache_write_tokens,
  outputTokens: view?.output_tokens ?? 0,
});

export const billingSchema = z.object({
  plan: z.enum(billingPlans),
  credits: z.int().nullable().describe("The balance; null is uncapped. Work already running can take it below zero"),
  restricted: z.boolean().describe("Holds all model work, whatever the plan and balance"),
  self_service: z.boolean().describe("Whether billing managers may set the plan and balance themselves"),
  can_edit: z.boolean(),
});
export type BillingView = z.infer<typeof billingSchema>;

export const usageRowSchema = z.object({
  date: z.iso.date().describe("In UTC"),
  source: z.enum(usageSources),
  provider_id: z.string().nullable(),
  model: z.string(),
  calls: z.int(),
  ...tokenCountsSchema.shape,
  credits: z.int(),
  failures: z.int(),
  last_failure: z.object({ code: z.string(), at: timestampSchema }).nullable(),
});
export type UsageRow = z.infer<typeof usageRowSchema>;
