import type { ReplyAccumulator } from "../adapter.ts";
import { createFinishReasonError, createStreamError } from "../errors.ts";
import type { ModelReply } from "../types.ts";

// The stream of the chat completions API, including the extensions that compatible servers add to it.

/** An entry of OpenRouter's `reasoning_details`. */
export interface ReasoningDetail {
  type?: string;
  format?: string;
  text?: string;
  summary?: string;
  signature?: string;
}

/** What a server needs back with a reply's tool calls. */
export interface ChatProviderState {
  reasoningContent?: string;
  reasoningDetails?: ReasoningDetail[];
  /** The `extra_content` of each call, by call index. It holds Gemini's thought signature. */
  extraContents?: Record<number, unknown>;
}

export interface ToolCallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: string | object };
  extra_content?: unknown;
}

interface Delta {
  content?: unknown;
  refusal?: string | null;
  reasoning_content?: unknown;
  reasoning_details?: ReasoningDetail[] | null;
  tool_calls?: ToolCallDelta[] | null;
}

interface Usage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  /** DeepSeek. */
  prompt_cache_hit_tokens?: number;
  /** Moonshot and Together. */
  cached_tokens?: number;
  /** LiteLLM. */
  cache_creation_input_tokens?: number;
}

export interface ChatChunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: Usage | null;
  /** llama.cpp. `prompt_n` excludes the `cache_n` tokens that came from its cache. */
  timings?: { cache_n?: number; prompt_n?: number; predicted_n?: number };
  error?: unknown;
  /** vLLM sets `error` here on an error that has no `error` field. */
  object?: string;
}

/** Servers have many names for a normal end, such as `eos`, so an unknown reason counts as one. */
function toFinishReason(reason: string): ModelReply["finish"] {
  if (/length|max_tokens|context/i.test(reason)) return "length";
  if (/error|abort|cancel|fail|insufficient|timeout|interrupt|malformed|unexpected|repetition|^other$/i.test(reason))
    throw createFinishReasonError();
  return /filter|safety|sensitive|refusal|recitation|prohibited|guardrail/i.test(reason) ? "filtered" : "stop";
}

function getProviderState(accumulator: ReplyAccumulator): ChatProviderState {
  accumulator.opaque ??= {};
  return accumulator.opaque as ChatProviderState;
}

/** Mistral sends an array of text and thinking parts. Workers AI sends a chunk of digits as a JSON number. */
function appendContent(content: unknown, accumulator: ReplyAccumulator): void {
  if (typeof content === "string") accumulator.appendText(content);
  else if (typeof content === "number" || typeof content === "boolean") accumulator.appendText(String(content));
  else if (Array.isArray(content)) for (const part of content) appendContent(part, accumulator);
  else if (content) {
    const { type = "text", text, refusal, thought } = content as Record<string, unknown>;
    if (type === "refusal") appendContent(refusal, accumulator);
    else if ((type === "text" || type === "output_text") && !thought) appendContent(text, accumulator);
  }
}

/** Consecutive fragments of one type form one entry, and a signature ends it. */
function appendReasoningDetails(fragments: ReasoningDetail[], state: ChatProviderState): void {
  state.reasoningDetails ??= [];
  for (const fragment of fragments) {
    const entry = state.reasoningDetails.at(-1);
    const key = fragment.type === "reasoning.text" ? "text" : fragment.type === "reasoning.summary" && "summary";
    if (key && entry && entry.type === fragment.type && !entry.signature) {
      entry[key] = (entry[key] ?? "") + (fragment[key] ?? "");
      entry.signature = fragment.signature;
      entry.format ??= fragment.format;
    } else state.reasoningDetails.push(fragment);
  }
}

/**
 * Ollama and others send index 0, or no index, for every call. If a delta starts a different call, existing calls are
 * moved to negative indexes.
 */
function releaseCallIndex({ id, index, function: functionDelta }: ToolCallDelta, accumulator: ReplyAccumulator): void {
  const existingCall = accumulator.calls.get(index ?? 0);
  if (!existingCall || !functionDelta?.name || (id ? id === existingCall.id : index !== undefined)) return;
  accumulator.calls = new Map([...accumulator.calls.values()].map((call, callIndex) => [-1 - callIndex, call]));
}

function applyToolCallDelta(delta: ToolCallDelta, accumulator: ReplyAccumulator): void {
  const argumentsDelta = delta.function?.arguments ?? "";
  // Workers AI ends a call with a delta whose fields are all null.
  if (!delta.id && !delta.function?.name && !argumentsDelta && !delta.extra_content) return;
  releaseCallIndex(delta, accumulator);
  const index = delta.index ?? 0;
  const call = accumulator.calls.get(index) ?? { id: "", name: "", arguments: "" };
  call.id ||= delta.id ?? "";
  call.name ||= delta.function?.name ?? "";
  call.arguments += typeof argumentsDelta === "string" ? argumentsDelta : JSON.stringify(argumentsDelta);
  accumulator.calls.set(index, call);
  if (!delta.extra_content) return;
  const state = getProviderState(accumulator);
  state.extraContents = {
    ...state.extraContents,
    [[...accumulator.calls.values()].indexOf(call)]: delta.extra_content,
  };
}

function applyDelta(delta: Delta, accumulator: ReplyAccumulator): void {
  if (typeof delta.reasoning_content === "string") {
    const state = getProviderState(accumulator);
    state.reasoningContent = (state.reasoningContent ?? "") + delta.reasoning_content;
  }
  if (delta.reasoning_details) appendReasoningDetails(delta.reasoning_details, getProviderState(accumulator));
  appendContent(delta.content, accumulator);
  if (delta.refusal) accumulator.appendText(delta.refusal);
  if (delta.tool_calls) for (const callDelta of delta.tool_calls) applyToolCallDelta(callDelta, accumulator);
}

function applyUsage(reported: Usage, { usage }: ReplyAccumulator): void {
  const { prompt_tokens, completion_tokens = 0, total_tokens = 0, prompt_tokens_details: details } = reported;
  usage.inputTokens = prompt_tokens;
  usage.cachedInputTokens =
    details?.cached_tokens || reported.prompt_cache_hit_tokens || reported.cached_tokens || usage.cachedInputTokens;
  usage.cacheWriteTokens = details?.cache_write_tokens || reported.cache_creation_input_tokens;
  // xAI and Gemini count reasoning in the total, but not in `completion_tokens`.
  usage.outputTokens = Math.max(completion_tokens, prompt_tokens ? total_tokens - prompt_tokens : 0);
}

export function applyChatChunk(chunk: ChatChunk, accumulator: ReplyAccumulator): void {
  const choice = chunk.choices?.[0];
  if (chunk.error || choice?.error || chunk.object === "error")
    throw createStreamError(chunk.error ?? choice?.error ?? chunk);
  if (choice?.finish_reason) accumulator.finishReason = toFinishReason(choice.finish_reason);
  const delta = choice?.delta ?? choice?.message;
  if (delta) applyDelta(delta, accumulator);
  if (chunk.timings) {
    const { cache_n = 0, prompt_n = 0, predicted_n } = chunk.timings;
    accumulator.usage = { inputTokens: cache_n + prompt_n, cachedInputTokens: cache_n, outputTokens: predicted_n };
  }
  if (chunk.usage) applyUsage(chunk.usage, accumulator);
}
