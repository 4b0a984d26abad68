// Runs histories and prints a JSON report. docs/guarantees.md describes the options.
import { parseArgs } from "node:util";
import { mutations } from "./mutations.ts";
import { loadWorkerSource } from "./platform/loader.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { trace: { type: "boolean" }, bail: { type: "boolean" }, mutation: { type: "string" } },
});

const seeds = positionals.flatMap((range) => {
  const [firstSeed, lastSeed = firstSeed] = range.split("-").map(Number);
  return Array.from({ length: lastSeed - firstSeed + 1 }, (_, index) => firstSeed + index);
});

if (seeds.length === 0 || (options.mutation && !mutations[options.mutation])) {
  console.error(`Usage: run.ts SEED|FIRST-LAST… [--trace] [--bail] [--mutation ${Object.keys(mutations).join("|")}]`);
  process.exit(2);
}

const print = console.log;
loadWorkerSource(mutations[options.mutation]);
const { setUpSimulation, runHistory } = await import("./history.ts");
const team = await setUpSimulation(options.trace ? print : undefined);

const startedAt = performance.now();
const report = { historyCount: 0, failures: [], counts: {} };
for (const seed of seeds) {
  const { failure, counts, digest } = await runHistory(team, seed);
  report.historyCount++;
  report.lastDigest = digest;
  for (const [eventName, count] of Object.entries(counts))
    report.counts[eventName] = (report.counts[eventName] ?? 0) + count;
  if (failure) report.failures.push({ seed, failure });
  if (failure && options.bail) break;
}
report.counts = Object.fromEntries(Object.entries(report.counts).sort());
report.msPerHistory = Math.round((performance.now() - startedAt) / report.historyCount);
print(JSON.stringify(report, null, 2));
process.exitCode = report.failures.length > 0 ? 1 : 0;
