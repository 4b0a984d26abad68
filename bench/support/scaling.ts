import { withScenarioHarness } from "./harness.ts";
import { computeMedian, measureDurationMs } from "./measurement.ts";

const WARM_UP_COUNT = 2;
const SAMPLE_COUNT = 15;
const MAX_GROWTH_RATIO = 2;
const MAX_SEARCH_MS = 50;

/**
 * Returns the median duration of each action. Samples are interleaved, so that a transient slowdown affects all sizes
 * equally.
 */
async function measureAtEachSize(actions) {
  const samples = actions.map(() => []);
  for (let round = 0; round < WARM_UP_COUNT + SAMPLE_COUNT; round++) {
    for (const [sizeIndex, action] of actions.entries())
      samples[sizeIndex].push(await measureDurationMs(() => action(round)));
  }
  return samples.map((durationsMs) => computeMedian(durationsMs.slice(WARM_UP_COUNT)));
}

/**
 * Returns a table of the median duration of each action at each of `sizes`. The data sets are defined in
 * test/support/scale.
 */
export const measureScaling = ({ unit, sizes, seedData }) =>
  withScenarioHarness(async (harness) => {
    const actionsBySize = [];
    for (const size of sizes) actionsBySize.push((await seedData(harness, size)).actions);
    const rows = [];
    for (const name of Object.keys(actionsBySize[0])) {
      const durationsMs = await measureAtEachSize(actionsBySize.map((actions) => actions[name]));
      const growthRatio = durationsMs.at(-1) / durationsMs[0];
      const isTargetMet = name.startsWith("Search")
        ? Math.max(...durationsMs) < MAX_SEARCH_MS
        : growthRatio <= MAX_GROWTH_RATIO;
      rows.push([name, ...durationsMs, `${growthRatio.toFixed(1)}x`, isTargetMet ? "met" : "MISSED"]);
    }
    return [["Median, ms", ...sizes.map((size) => `${size.toLocaleString("en")} ${unit}`), "Ratio", "Target"], ...rows];
  });
