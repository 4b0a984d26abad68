import { createRateLimitError } from "../../api/core/errors.ts";

export interface RateLimit {
  count: number;
  ms: number;
}

/** Returns the milliseconds until a sliding window admits one more event. `timestamps` must be in ascending order. */
export const getRateLimitWaitMs = (rate: RateLimit, timestamps: number[], now: number) =>
  Math.max(0, (timestamps.at(-rate.count) ?? Number.NEGATIVE_INFINITY) + rate.ms - now);

export const createWriteRateLimitError = (waitMs: number) =>
  createRateLimitError("You are writing too quickly. Wait a moment.", waitMs);
