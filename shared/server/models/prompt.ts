import type { ModelConfig } from "../../api/models/config.ts";
import {
  createFairTruncator,
  estimateMessageTokens,
  estimateTokens,
  estimateToolTokens,
  estimateTotalTokens,
  sumNumbers,
  truncateToTokens,
} from "./tokens.ts";
import type { ModelMessage, ModelRequest, ToolCall, ToolChoice, ToolSpec } from "./types.ts";

/** A model reply that requested tool calls, with their results. */
export interface PromptStep {
  text: string;
  opaque?: unknown;
  /** True if `opaque` was generated for a different prompt. */
  isReasoningStale?: boolean;
  calls: PromptCall[];
}

interface PromptCall extends ToolCall {
  /** If set, the model made this outer call, and it is replayed instead. */
  wrapper?: Pick<ToolCall, "name" | "arguments">;
  result?: { text: string; failed?: boolean };
}

/** The part of a request that stays the same for every step of a tool loop. */
export interface AgentPrompt {
  system?: string;
  /** Previous text messages, oldest first. The oldest are dropped first if the context window is too small. */
  history: ModelMessage[];
  /** Never truncated. */
  question: ModelMessage;
  tools?: ToolSpec[];
  /** Returns the tool choice for the request that follows `steps`. Must depend on `steps` alone. */
  getToolChoice?(steps: PromptStep[]): ToolChoice | undefined;
}

/** The share of the free tokens that one step's results may take. The rest is left for later steps. */
const STEP_SHARE = 3 / 4;
/** The shares of the capacity that a compaction leaves to the history and to the earlier tool results. */
const COMPACTED_HISTORY_SHARE = 1 / 8;
const COMPACTED_RESULTS_SHARE = 1 / 4;
/** A compaction discards the provider's cache, so it must free at least this share of the capacity. */
const MIN_COMPACTION_SHARE = 1 / 8;

const getMaxOutputTokens = (config: ModelConfig) =>
  Math.min(config.maxOutputTokens, Math.floor(config.contextTokens / 4));

/** Returns the number of tokens that remain for messages after the reply, `tools` and `system`. */
export const getMessageCapacity = (config: ModelConfig, { system, tools }: Pick<AgentPrompt, "system" | "tools">) =>
  config.contextTokens -
  getMaxOutputTokens(config) -
  sumNumbers((tools ?? []).map(estimateToolTokens)) -
  estimateTokens(system ?? "");

function takeRecentHistory(history: ModelMessage[], maxTokens: number): ModelMessage[] {
  let remainingTokens = maxTokens;
  let startIndex =
    1 +
    history.findLastIndex((message) => {
      remainingTokens -= estimateMessageTokens(message);
      return remainingTokens < 0;
    });
  // Some providers reject a conversation that starts with an assistant message.
  while (history[startIndex]?.role === "assistant") startIndex++;
  return history.slice(startIndex);
}

const toCallMessage = ({ text, opaque, isReasoningStale, calls }: PromptStep): ModelMessage => ({
  role: "assistant",
  text,
  opaque,
  isReasoningStale,
  calls: calls.map(({ id, name, arguments: json, wrapper }) => ({ id, name, arguments: json, ...wrapper })),
});

const toResultMessages = ({ calls }: PromptStep) =>
  calls.map(
    ({ id, name, wrapper, result }): ModelMessage => ({
      role: "tool",
      callId: id,
      name: wrapper?.name ?? name,
      text: result?.text ?? "",
      failed: result?.failed,
    }),
  );

/** Truncates the tool results in `messages`, and marks the reasoning as stale because its prefix changes. */
function compactStepMessages(messages: ModelMessage[], maxResultTokens: number): ModelMessage[] {
  const results = messages.filter(({ role }) => role === "tool");
  const truncateResult = createFairTruncator(results, maxResultTokens);
  return messages.map((message) =>
    message.role === "assistant" ? { ...message, isReasoningStale: true } : truncateResult(message),
  );
}

/**
 * Builds the request that follows `steps`, within the model's context window. Each step is fitted using only what
 * precedes it, so the request extends the previous one unless that step's results force a compaction. The question and
 * every tool call are always included.
 */
export function fitPrompt(
  config: ModelConfig,
  prompt: AgentPrompt,
  steps: PromptStep[] = [],
): Pick<ModelRequest, "system" | "messages" | "tools" | "toolChoice" | "maxOutputTokens"> {
  const { tools, getToolChoice } = prompt;
  const tokensAfterQuestion = getMessageCapacity(config, { tools }) - estimateMessageTokens(prompt.question);
  const system =
    prompt.system && truncateToTokens(prompt.system, Math.max(256, Math.floor(tokensAfterQuestion * 0.75)));
  const capacity = tokensAfterQuestion - estimateTokens(system ?? "");

  let history = takeRecentHistory(prompt.history, capacity);
  let stepMessages: ModelMessage[] = [];
  let freeTokens = capacity - estimateTotalTokens(history);
  for (const [index, step] of steps.entries()) {
    const callMessage = toCallMessage(step);
    const results = toResultMessages(step);
    stepMessages.push(callMessage);
    freeTokens -= estimateMessageTokens(callMessage);

    if (estimateTotalTokens(results) > freeTokens * STEP_SHARE) {
      const compactedHistory = takeRecentHistory(history, capacity * COMPACTED_HISTORY_SHARE);
      const compactedMessages = compactStepMessages(stepMessages, capacity * COMPACTED_RESULTS_SHARE);
      const compactedFreeTokens = capacity - estimateTotalTokens([...compactedHistory, ...compactedMessages]);
      const minFreedTokens = freeTokens < capacity * MIN_COMPACTION_SHARE ? 0 : capacity * MIN_COMPACTION_SHARE;
      if (compactedFreeTokens - freeTokens > minFreedTokens)
        [history, stepMessages, freeTokens] = [compactedHistory, compactedMessages, compactedFreeTokens];
    }

    const fittedResults = results.map(createFairTruncator(results, freeTokens * STEP_SHARE));
    freeTokens -= estimateTotalTokens(fittedResults);
    const nextToolChoice = getToolChoice?.(steps.slice(0, index + 1));
    stepMessages.push(...fittedResults.slice(0, -1), { ...(fittedResults.at(-1) as ModelMessage), nextToolChoice });
  }
  return {
    system,
    messages: [...history, { ...prompt.question, nextToolChoice: getToolChoice?.([]) }, ...stepMessages],
    tools,
    toolChoice: getToolChoice?.(steps),
    maxOutputTokens: getMaxOutputTokens(config),
  };
}
