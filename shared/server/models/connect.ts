import { addTokenUsage } from "../../api/billing/schemas.ts";
import type { ModelConfig } from "../../api/models/config.ts";
import { modelLimits } from "../../api/models/limits.ts";
import { sleep } from "../../utilities/time.ts";
import { decryptText } from "../platform/crypto.ts";
import type { Env } from "../platform/env.ts";
import { getOutputLimitWithThinking, type ProviderRequest, thinkingBudgets } from "./adapter.ts";
import { executeModelAttempt } from "./attempt.ts";
import { createModelError, FeatureRejectedError } from "./errors.ts";
import { type OptionalRequestFeature, selectRejectedFeature } from "./features.ts";
import { decryptProviderStates, encryptProviderState } from "./provider-state.ts";
import { loadRejections, type Rejections, saveRejections } from "./rejections.ts";
import { buildProviderRequest } from "./request.ts";
import { selectAdapter } from "./select-adapter.ts";
import {
  createToolChoiceError,
  isForcedChoice,
  isInstructedChoice,
  recoverTextToolCalls,
  satisfiesToolChoice,
} from "./tool-choice.ts";
import { type Model, ModelError, type ModelErrorCode, type ModelReply, type ModelRequest } from "./types.ts";

const INITIAL_RETRY_DELAY_MS = 400;
const TRANSIENT_ERROR_CODES: ModelErrorCode[] = [
  "model_rate_limited",
  "model_unavailable",
  "model_unreachable",
  "model_bad_response",
];

function readStoredApiKey(env: Env, { providerId, sealedKey: encryptedKey }: ModelConfig): string | undefined {
  if (providerId === null) return env.MODEL_API_KEY;
  try {
    return encryptedKey && decryptText(env, encryptedKey);
  } catch {
    throw createModelError(
      "model_unauthorized",
      "The stored key cannot be read: COLLOQUY_SECRET has changed. Enter it again.",
    );
  }
}

export function resolveApiKey(env: Env, config: ModelConfig): string | undefined {
  const apiKey = readStoredApiKey(env, config);
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw createModelError("model_unauthorized", "The API key holds characters that cannot be sent. Enter it again.");
  }
  return apiKey;
}

const addUsage = (reply: ModelReply, discardedReply: ModelReply): ModelReply => ({
  ...reply,
  usage: addTokenUsage(reply.usage, discardedReply.usage),
});

/**
 * Returns a higher output limit if the model spent all of a default limit on reasoning. A limit that an admin set, or
 * that the caller lowered to fit a token budget, is never raised.
 */
function getRaisedOutputLimit(config: ModelConfig, request: ModelRequest, { finish, text, usage }: ModelReply) {
  const { maxOutputTokens = config.maxOutputTokens } = request;
  const isExhausted = finish === "length" && !text.trim() && usage.outputTokens >= maxOutputTokens * 0.9;
  const isDefaultLimit =
    config.presetFields?.includes("maxOutputTokens") &&
    maxOutputTokens >= Math.min(config.maxOutputTokens, Math.floor(config.contextTokens / 4));
  const raisedLimit = Math.min(maxOutputTokens + thinkingBudgets.high, config.contextTokens - usage.inputTokens);
  return isExhausted && isDefaultLimit && raisedLimit > maxOutputTokens ? raisedLimit : undefined;
}

export interface ConnectModelOptions {
  retries?: number;
  /**
   * Called for each request feature that the model rejected, before the request is retried without it. Setting it
   * clears the isolate's record of earlier rejections, so that all of them are reported.
   */
  onFeatureRejected?: (feature: OptionalRequestFeature) => void;
}

export function connectModel(env: Env, config: ModelConfig, options: ConnectModelOptions = {}): Model {
  const { retries: maxRetries = modelLimits.retries, onFeatureRejected } = options;
  const adapter = selectAdapter(env, config);
  let connectionRejections: Rejections | undefined;

  /** Records what `error` rejects in `rejections`. Returns false if a retry would send the same request. */
  function recordRejection(rejections: Rejections, error: FeatureRejectedError, request: ProviderRequest): boolean {
    if (error.outputTokenCeiling && error.outputTokenCeiling < getOutputLimitWithThinking(request)) {
      rejections.outputTokenCeiling = error.outputTokenCeiling;
      return true;
    }
    const feature = selectRejectedFeature(error.features, request);
    if (!feature) return false;
    rejections.features.add(feature);
    onFeatureRejected?.(feature);
    return true;
  }

  const streamReply: Model["stream"] = async (request, onText) => {
    const apiKey = resolveApiKey(env, config);
    connectionRejections ??= loadRejections(config, apiKey, { shouldReset: onFeatureRejected !== undefined });
    const rejections = connectionRejections;
    // A rejected signature concerns this request only. The reply's provider state records it for later requests.
    rejections.features.delete("signed_reasoning");
    const messages = decryptProviderStates(env, config, request.messages);
    const toolChoice = request.tools?.length ? request.toolChoice : undefined;
    const isForced = isForcedChoice(toolChoice);
    let hasEmittedText = false;
    const emitText = (chunk: string) => {
      hasEmittedText = true;
      onText(chunk);
    };

    async function requestWithRetries(maxOutputTokens = request.maxOutputTokens): Promise<ModelReply> {
      for (let retryCount = 0; ;) {
        if (isForced && rejections.features.has("tools"))
          throw createModelError(
            "model_ignored_tool_choice",
            "A tool call is required, but this model cannot call tools.",
          );
        const providerRequest = buildProviderRequest(
          config,
          apiKey,
          { ...request, messages, maxOutputTokens },
          rejections,
        );
        try {
          // Text is withheld until a forced call is confirmed, because it may be an answer that skips the call.
          const reply = await executeModelAttempt(adapter, providerRequest, isForced ? () => {} : emitText);
          return isForced ? recoverTextToolCalls(reply, request.tools) : reply;
        } catch (error) {
          if (hasEmittedText || !(error instanceof ModelError)) throw error;
          if (error instanceof FeatureRejectedError && recordRejection(rejections, error, providerRequest)) continue;
          const waitMs = error.retryAfterMs ?? INITIAL_RETRY_DELAY_MS * 2 ** retryCount * (0.5 + Math.random() / 2);
          const isRetryable = TRANSIENT_ERROR_CODES.includes(error.code) && waitMs <= modelLimits.retryWaitMs;
          if (!isRetryable || retryCount++ >= maxRetries) throw error;
          await sleep(waitMs, request.signal);
        }
      }
    }

    let reply = await requestWithRetries();
    const raisedLimit = getRaisedOutputLimit(config, request, reply);
    if (raisedLimit) {
      try {
        reply = addUsage(await requestWithRetries(raisedLimit), reply);
      } catch (error) {
        // If the provider rejects the raised limit, the truncated reply describes the failure better.
        if (hasEmittedText || !(error instanceof ModelError)) throw error;
      }
    }
    if (
      !satisfiesToolChoice(reply, toolChoice) &&
      !hasEmittedText &&
      !isInstructedChoice(toolChoice, rejections.features)
    ) {
      rejections.features.add("tool_choice_enforcement");
      reply = addUsage(await requestWithRetries(raisedLimit), reply);
    }
    saveRejections(config, apiKey, rejections);
    if (!satisfiesToolChoice(reply, toolChoice)) throw createToolChoiceError(toolChoice);
    if (isForced && reply.text) onText(reply.text);
    return encryptProviderState(env, config, reply, {
      discardsEarlierStates: rejections.features.has("signed_reasoning"),
    });
  };
  return { config, stream: streamReply };
}
