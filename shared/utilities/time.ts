export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Formats `epochMs` as an RFC 3339 timestamp in UTC. */
export const formatTimestamp = (epochMs: number) => new Date(epochMs).toISOString();

export const formatNullableTimestamp = (epochMs: number | null | undefined) =>
  epochMs == null ? null : formatTimestamp(epochMs);

export const formatRowTimestamps = (row: { createdAt: number; updatedAt: number }) => ({
  created_at: formatTimestamp(row.createdAt),
  updated_at: formatTimestamp(row.updatedAt),
});

/** Returns the UTC date of `epochMs` as YYYY-MM-DD. */
export const formatUtcDate = (epochMs: number) => formatTimestamp(epochMs).slice(0, 10);

/** Resolves after `delayMs`. Resolves early, without throwing, if `signal` aborts. */
export function sleep(delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const finishSleep = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finishSleep);
      resolve();
    };
    const timer = setTimeout(finishSleep, delayMs);
    signal?.addEventListener("abort", finishSleep);
  });
}

/** Lets the isolate's other requests and running turns proceed. */
export const yieldToEventLoop = (delayMs = 1) => sleep(delayMs);
