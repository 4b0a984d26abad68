import { createId } from "../../api/core/ids.ts";
import type { TokenUsage } from "../../api/models/config.ts";
import { modelLimits } from "../../api/models/limits.ts";
import type { ModelAdapter, ProviderRequest, ReplyAccumulator } from "./adapter.ts";
import { createModelError } from "./errors.ts";
import { ReasoningFilter } from "./reasoning.ts";
import { ModelError, type ModelReply } from "./types.ts";

const CHARS_PER_TOKEN = 4;

/**
 * Calls `onStall` after `timeoutMs` of inactivity. A chunk only records the time, which is cheaper than resetting the
 * timer.
 */
function startStallTimer(timeoutMs: number, onStall: () => void) {
  let lastActivityAt = Date.now();
  const deadline = lastActivityAt + modelLimits.replyMs;
  const checkStall = () => {
    const remainingMs = Math.min(lastActivityAt + timeoutMs, deadline) - Date.now();
    if (remainingMs > 0) timer = setTimeout(checkStall, remainingMs);
    else onStall();
  };
  let timer = setTimeout(checkStall, timeoutMs);
  return {
    recordActivity() {
      lastActivityAt = Date.now();
    },
    stop: () => clearTimeout(timer),
  };
}

const toTokenCount = (reportedTokens: unknown) =>
  Number.isSafeInteger(reportedTokens) && Number(reportedTokens) > 0 ? Number(reportedTokens) : 0;

/** Validates the provider's token counts, and estimates the totals that it did not report. */
function resolveUsage(
  { system, messages }: ProviderRequest,
  usage: Partial<TokenUsage>,
  outputChars: number,
): TokenUsage {
  const countInputChars = () => messages.reduce((total, { text }) => total + text.length, system?.length ?? 0);
  const inputTokens = toTokenCount(usage.inputTokens) || Math.ceil(countInputChars() / CHARS_PER_TOKEN);
  const cachedInputTokens = Math.min(toTokenCount(usage.cachedInputTokens), inputTokens);
  const cacheWriteTokens = Math.min(toTokenCount(usage.cacheWriteTokens), inputTokens - cachedInputTokens);
  return {
    inputTokens,
    ...(cachedInputTokens > 0 && { cachedInputTokens }),
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
    outputTokens: toTokenCount(usage.outputTokens) || Math.ceil(outputChars / CHARS_PER_TOKEN),
  };
}

function buildReply(providerRequest: ProviderRequest, accumulator: ReplyAccumulator, text: string): ModelReply {
  const { finishReason } = accumulator;
  if (!finishReason) throw createModelError("model_bad_response");
  const rawCalls = [...accumulator.calls.values()];
  const usedIds = new Set<string>();
  const calls = (finishReason === "stop" ? rawCalls : []).map(({ id, name, arguments: json }) => {
    const uniqueId = id && !usedIds.has(id) ? id : createId("call");
    usedIds.add(uniqueId);
    return { id: uniqueId, name, arguments: json || "{}" };
  });
  const opaque = calls.length > 0 ? accumulator.opaque : undefined;
  const outputChars = rawCalls.reduce((total, { arguments: json }) => total + json.length, text.length);
  // Reasoning is measured in bytes, because it is encrypted and stored in the same row as its tool call.
  if (outputChars + Buffer.byteLength(JSON.stringify(opaque ?? "")) > modelLimits.replyChars)
    throw createModelError("model_bad_response");
  const usage = resolveUsage(providerRequest, accumulator.usage, outputChars);
  return { text, calls, finish: calls.length > 0 ? "tool_calls" : finishReason, usage, opaque };
}

/** Sends one request to a provider, with a stall timeout, and strips reasoning from the text. */
export async function executeModelAttempt(
  adapter: ModelAdapter,
  providerRequest: ProviderRequest,
  onText: (chunk: string) => void,
): Promise<ModelReply> {
  providerRequest.signal.throwIfAborted();
  const abortController = new AbortController();
  const interruption = Promise.withResolvers<never>();
  const interruptRequest = (reason: unknown) => {
    interruption.reject(reason);
    abortController.abort(reason);
  };
  const handleAbort = () => interruptRequest(providerRequest.signal.reason);
  const stallTimer = startStallTimer(providerRequest.config.stallMs ?? modelLimits.stallMs, () =>
    interruptRequest(createModelError("model_stalled")),
  );
  const filter = new ReasoningFilter(providerRequest.config.startsInReasoning);
  let text = "";
  let receivedChars = 0;

  function emitText(chunk: string): void {
    if (!chunk || abortController.signal.aborted) return;
    // SQLite would truncate the stored answer at a NUL character.
    const sanitizedChunk = chunk.includes("\0") ? chunk.replaceAll("\0", "\uFFFD") : chunk;
    text += sanitizedChunk;
    if (text.length > modelLimits.replyChars) throw createModelError("model_bad_response");
    onText(sanitizedChunk);
  }
  const accumulator: ReplyAccumulator = {
    calls: new Map(),
    usage: {},
    appendText: (chunk) => emitText(filter.push(chunk)),
    recordReceived(charCount) {
      abortController.signal.throwIfAborted();
      stallTimer.recordActivity();
      receivedChars += charCount;
      if (receivedChars > modelLimits.streamChars) throw createModelError("model_bad_response");
    },
  };

  providerRequest.signal.addEventListener("abort", handleAbort);
  try {
    await Promise.race([
      adapter({ ...providerRequest, signal: abortController.signal }, accumulator),
      interruption.promise,
    ]);
    if (accumulator.finishReason)
      emitText(filter.end(accumulator.finishReason === "stop" && accumulator.calls.size === 0));
    return buildReply(providerRequest, accumulator, text);
  } catch (error) {
    providerRequest.signal.throwIfAborted();
    throw error instanceof ModelError ? error : createModelError("model_bad_response");
  } finally {
    stallTimer.stop();
    providerRequest.signal.removeEventListener("abort", handleAbort);
  }
}
