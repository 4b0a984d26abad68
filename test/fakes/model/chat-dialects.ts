import {
  buildChatSchema,
  requireAlternatingRoles,
  requireBoundReasoningDetails,
  requireExtendedPrefix,
  requireIssuedReasoning,
  requireMistralCallIds,
  requireReasoningDetails,
  validateDeepSeekThinking,
  validateOpenAiReasoningModel,
} from "./chat-rules.ts";
import { openAiReasoningDialect } from "./openai-rules.ts";

const compatibleSchema = buildChatSchema({
  body: "cache_control cache_prompt chat_template_kwargs provider reasoning session_id thinking usage",
  assistant: "reasoning reasoning_content reasoning_details",
  call: "extra_content",
  part: "cache_control",
});

/** Builds an OpenRouter dialect, which streams reasoning as `reasoning_details` and wraps the upstream error. */
const defineOpenRouterDialect = (providerName, buildDetails, fields) => ({
  schema: compatibleSchema,
  reasonsByDefault: true,
  buildReasoningDeltas: (reply) =>
    buildDetails(reply).map((detail) => ({ reasoning: detail.text, reasoning_details: [detail] })),
  formatRejection: ({ message, status }) => ({
    error: {
      message: "Provider returned error",
      code: status,
      metadata: { raw: message, provider_name: providerName },
    },
  }),
  ...fields,
});

export const chatDialects = {
  /** The rules of several servers at once, for tests that name no dialect. */
  default: {
    schema: compatibleSchema,
    reasonsBeforeCalls: true,
    rules: [requireAlternatingRoles, requireIssuedReasoning, requireExtendedPrefix],
  },
  openai: {
    ...openAiReasoningDialect,
    reasonsByDefault: false,
    schema: buildChatSchema(),
    rules: [validateOpenAiReasoningModel],
  },
  deepseek: {
    modelPattern: /^deepseek-/,
    schema: compatibleSchema,
    reasonsByDefault: true,
    rules: [validateDeepSeekThinking],
    minCacheTokens: 64,
    buildCacheUsage: ({ input, cached }) => ({
      prompt_cache_hit_tokens: cached,
      prompt_cache_miss_tokens: input - cached,
    }),
  },
  "openrouter-gemini": defineOpenRouterDialect(
    "Google AI Studio",
    ({ reasoning, signature, calls }) => [
      { type: "reasoning.text", text: reasoning, format: "google-gemini-v1", index: 0 },
      { type: "reasoning.encrypted", data: signature, id: calls[0]?.id, format: "google-gemini-v1", index: 1 },
    ],
    { modelPattern: /^google\/gemini-/, rules: [requireReasoningDetails] },
  ),
  "openrouter-claude": defineOpenRouterDialect(
    "Anthropic",
    ({ reasoning, signature }) => [
      { type: "reasoning.text", text: reasoning, format: "anthropic-claude-v1", index: 0 },
      { type: "reasoning.text", signature, format: "anthropic-claude-v1", index: 0 },
    ],
    {
      modelPattern: /^anthropic\/claude-/,
      rules: [requireBoundReasoningDetails],
      requiresBreakpoints: true,
      minCacheTokens: 512,
    },
  ),
  /** A Mistral model on vLLM. */
  mistral: {
    modelPattern: /^(mistralai\/)?(mi|mini|dev|magi)stral/i,
    schema: compatibleSchema,
    rules: [requireAlternatingRoles, requireMistralCallIds],
    formatCallId: (callNumber) => `call${String(callNumber).padStart(5, "0")}`,
    formatRejection: ({ message, status }) => ({
      error: { message, type: "BadRequestError", param: null, code: status },
    }),
  },
  /** What the fake binding in `test/support/models/workers-ai.ts` calls. */
  "workers-ai": {
    modelPattern: /^@cf\//,
    schema: compatibleSchema,
    rules: [requireAlternatingRoles],
    // Llama 3.3 sends each chunk in both the native and the chat completions field.
    repeatsText: (model) => model.includes("llama-3.3"),
    describeOverflow: (tokenCount, contextTokens) => [
      `The estimated number of input and maximum output tokens (${tokenCount}) exceeded this model context window limit (${contextTokens}).`,
      { status: 413 },
    ],
  },
};
