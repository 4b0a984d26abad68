import type { ModelConfig } from "../../shared/api/models/config.ts";
import { panelLimits } from "../../shared/api/panels/limits.ts";
import type { PanelFailure } from "../../shared/api/panels/schemas.ts";
import { connectModel } from "../../shared/server/models/connect.ts";
import { ModelError, type ModelReply, type ModelRequest } from "../../shared/server/models/types.ts";
import { logError } from "../../shared/server/platform/log.ts";
import { SECOND, sleep } from "../../shared/utilities/time.ts";
import { type Actor, memoizePerInstance } from "../actor/actor.ts";
import { createPanelFailure } from "./plan.ts";

/** Earliest time at which each provider's model may be called again. One participant's 429 also delays the others. */
const getRateLimitResetTimes = memoizePerInstance(() => new Map<string, number>());

/**
 * Requests one completion, retrying on rate limits within `timeoutMs`. Returns any error as a failure that is safe to
 * display.
 */
export async function callPanelModel(
  actor: Actor,
  config: ModelConfig,
  request: ModelRequest,
  timeoutMs: number,
  onText: (chunk: string) => void,
): Promise<ModelReply | PanelFailure> {
  const deadline = actor.now() + timeoutMs;
  const timeoutController = new AbortController();
  const timer = setTimeout(() => timeoutController.abort(), timeoutMs);
  const signal = AbortSignal.any([request.signal, timeoutController.signal]);
  const rateLimitKey = `${config.providerId} ${config.model}`;
  const resetTimes = getRateLimitResetTimes(actor);
  try {
    for (let retryCount = 0; ; retryCount++) {
      const waitMs = (resetTimes.get(rateLimitKey) ?? 0) - actor.now();
      if (waitMs > 0) await sleep(waitMs, signal);
      try {
        return await connectModel(actor.env, config, { retries: 1 }).stream({ ...request, signal }, onText);
      } catch (error) {
        if (!(error instanceof ModelError) || error.code !== "model_rate_limited") throw error;
        const retryAt = actor.now() + (error.retryAfterMs ?? 2 ** retryCount * SECOND);
        if (retryCount === panelLimits.rateLimitRetries || retryAt >= deadline) throw error;
        resetTimes.set(rateLimitKey, Math.max(retryAt, resetTimes.get(rateLimitKey) ?? 0));
      }
    }
  } catch (error) {
    if (signal.aborted) return createPanelFailure(request.signal.aborted ? "cancelled" : "turn_timeout");
    if (error instanceof ModelError) return { code: error.code, message: error.message };
    logError("panel.turn_failed", error);
    return createPanelFailure("internal_error");
  } finally {
    clearTimeout(timer);
  }
}
