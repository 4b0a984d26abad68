import { setTimeout as sleep } from "node:timers/promises";

/** For benchmarks: measures the duration of `work`, and the latency of each `probe` call made while it runs. */
export async function measureWithProbe(probe, work) {
  const latenciesMs = [];
  const startedAt = performance.now();
  let durationMs = 0;
  async function probeUntilDone() {
    for (; durationMs === 0; await sleep(10)) {
      const sentAt = performance.now();
      await probe();
      latenciesMs.push(performance.now() - sentAt);
    }
  }
  const timedWork = work().finally(() => {
    durationMs = performance.now() - startedAt;
  });
  await Promise.all([timedWork, probeUntilDone()]);
  return { durationMs, latenciesMs };
}
