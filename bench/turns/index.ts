import { createWriteCountingBundle } from "../support/write-counter.ts";
import { floorBaseline, leanPeerBaseline, peerBaseline } from "../systems/baselines.ts";
import { colloquySystem } from "../systems/colloquy.ts";
import { withTurnHarness } from "./harness.ts";
import { turnMeasures } from "./measures.ts";

/** The label of each metric and its target improvement factor over the peer baseline. */
const metrics = {
  turnsPerSecond: ["Turns a second, 50 conversations", 10],
  cpuUnpaced: ["CPU a turn, unpaced (ms)", 8],
  cpuPaced: ["CPU a turn, paced (ms)", 3],
  cpuWithViewers: ["The same with 100 viewers (ms)", 3],
  firstText10: ["Send to first text, 10 messages of history (ms)", 1.5],
  firstText1000: ["The same at 1,000 (ms)", 3],
  firstText10000: ["The same at 10,000 (ms)", 50],
  coldOpen: ["Cold open at 10,000 messages (ms)", 20],
  rows: ["Rows and alarms written a paced turn", 3],
  viewerKb: ["Bytes to a viewer a paced turn (KB)", 6],
  resumeSeconds: ["Resume after kill -9, no client (s)"],
};

const systems = [colloquySystem, peerBaseline, leanPeerBaseline, floorBaseline];

/** The lean client differs from the peer only in what it uploads, and the floor baseline cannot resume a turn. */
const supportsMeasure = (system, measure) =>
  system === leanPeerBaseline
    ? ["throughput", "history"].includes(measure)
    : !(system === floorBaseline && measure === "resume");

export const turnMeasureNames = Object.keys(turnMeasures);

/** Runs the measures in `measureNames` on each system sequentially and returns a table. `alone` skips the baselines. */
export async function compareTurns(measureNames, { alone = false } = {}) {
  const selectedSystems = alone ? [colloquySystem] : systems;
  const results = new Map(selectedSystems.map((system) => [system, {}]));
  for (const system of selectedSystems) {
    const bundle = await system.buildBundle();
    const wrapBundle = (source, output) => createWriteCountingBundle(source, system.classNames, output);
    for (const name of measureNames.filter((measure) => supportsMeasure(system, measure))) {
      console.error(`${system.name}: ${name}`);
      Object.assign(
        results.get(system),
        await withTurnHarness(system, bundle, name === "rows" ? { wrapBundle } : {}, turnMeasures[name]),
      );
    }
  }
  const rows = Object.entries(metrics)
    .filter(([key]) => key in results.get(colloquySystem))
    .map(([key, [label, target]]) => {
      const ratio = results.get(peerBaseline)?.[key] / results.get(colloquySystem)[key];
      const improvementFactor = key === "turnsPerSecond" ? 1 / ratio : ratio;
      return [
        label,
        ...selectedSystems.map((system) => results.get(system)[key]),
        improvementFactor ? `${improvementFactor.toFixed(1)}x` : "",
        target ? `${target}x` : "4 s",
      ];
    });
  return [["Measure", ...selectedSystems.map((system) => system.name), "Lead", "Target"], ...rows];
}
