import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";

export const START_TIME_MS = Date.parse("2030-01-07T09:00:00Z");

/** Sorted by `dueAt`, descending. Timers with equal `dueAt` run in the order in which they were scheduled. */
let timerQueue: { dueAt: number; callback: () => void }[] = [];

export let now = START_TIME_MS;

export function scheduleTimer(delayMs: number, callback: () => void) {
  const timer = { dueAt: now + Math.max(0, Math.ceil(delayMs)), callback };
  timerQueue.splice(timerQueue.findLastIndex(({ dueAt }) => dueAt > timer.dueAt) + 1, 0, timer);
  return timer;
}

export function cancelTimer(timer) {
  const index = timerQueue.indexOf(timer);
  if (index >= 0) timerQueue.splice(index, 1);
}

export const sleepVirtual = (delayMs: number) => new Promise<void>((resolve) => scheduleTimer(delayMs, resolve));

export function resetClock() {
  timerQueue = [];
  now = START_TIME_MS;
}

/** Runs one timer at a time, draining the microtask queue after each, until `work` settles. */
export async function runUntil<Result>(work: Promise<Result>, afterEach = () => {}): Promise<Result> {
  let isSettled = false;
  const markSettled = () => {
    isSettled = true;
  };
  work.then(markSettled, markSettled);
  for (await timers.setImmediate(); !isSettled; await timers.setImmediate()) {
    afterEach();
    const timer = timerQueue.pop();
    if (!timer) throw new Error("Deadlock: the timer queue is empty and `work` has not settled");
    now = timer.dueAt;
    timer.callback();
  }
  return work;
}

/** Replaces the global clock and timers, so that time in this process advances only in `runUntil`. */
export function installVirtualClock() {
  Date.now = () => now;
  globalThis.Date = new Proxy(Date, {
    construct: (RealDate, args) => new RealDate(...(args.length > 0 ? args : [now])),
  });
  globalThis.setTimeout = (callback, delayMs = 0) => scheduleTimer(delayMs, callback);
  globalThis.clearTimeout = cancelTimer;
  AbortSignal.timeout = (delayMs) => {
    const controller = new AbortController();
    scheduleTimer(delayMs, () => controller.abort(new DOMException("Timed out", "TimeoutError")));
    return controller.signal;
  };
  timers.setTimeout = (delayMs, value, { signal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener("abort", () => reject(signal.reason));
      scheduleTimer(delayMs, () => resolve(value));
    });
  syncBuiltinESMExports();
}
