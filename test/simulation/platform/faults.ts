import { createHash } from "node:crypto";
import { now, START_TIME_MS, scheduleTimer, sleepVirtual } from "./clock.ts";
import { pickRandomItem, sampleBoolean, sampleInteger } from "./random.ts";

export class InjectedFault extends Error {
  override name = "InjectedFault";
  retryable = sampleBoolean(0.7);
}

/**
 * `rates` holds the probability of each kind of fault. `skipLatency` is set during setup, when the clock does not
 * advance.
 */
export const faultConfig = { skipLatency: true, rates: {} as Record<string, number> };

/**
 * Event counts and trace digest of one history. Two histories with equal digests ran the same steps at the same times.
 */
export const historyLog = {
  counts: {} as Record<string, number>,
  digest: createHash("sha256"),
  print: undefined as ((line: string) => void) | undefined,
};

export function writeTrace(line: string) {
  historyLog.digest.update(`${now} ${line}`);
  historyLog.print?.(`${String(now - START_TIME_MS).padStart(7)} ${line}`);
}

/** Counts and traces an injected fault or a covered state. */
export function recordEvent(eventName: string) {
  historyLog.counts[eventName] = (historyLog.counts[eventName] ?? 0) + 1;
  writeTrace(`! ${eventName}`);
}

export const shouldInjectFault = (kind: string) => sampleBoolean(faultConfig.rates[kind] ?? 0);

export const simulateLatency = (delayMs = sampleInteger(1, 12)) =>
  faultConfig.skipLatency ? Promise.resolve() : sleepVirtual(delayMs);

export const CALL_FAULTS = ["slow", "slow reply", "failed", "reply lost", "arrived after failing"];

/**
 * Runs `work` as a remote call with latency and faults. A call that throws may have taken effect, or may take effect
 * later.
 */
export async function simulateNetworkCall(kind: string, work: () => unknown) {
  const fault = shouldInjectFault(kind) ? pickRandomItem(CALL_FAULTS) : undefined;
  if (fault) recordEvent(`${kind}: ${fault}`);
  const sampleLongDelayMs = () => sampleInteger(100, pickRandomItem([1000, 8000]));
  await simulateLatency(fault === "slow" ? sampleLongDelayMs() : undefined);
  if (fault === "arrived after failing")
    scheduleTimer(sampleLongDelayMs(), () => Promise.resolve().then(work).catch(noop));
  if (fault === "failed" || fault === "arrived after failing") throw new InjectedFault();
  const result = await work();
  await simulateLatency(fault === "slow reply" ? sampleLongDelayMs() : undefined);
  if (fault === "reply lost") throw new InjectedFault();
  return result;
}

export const noop = () => {};
