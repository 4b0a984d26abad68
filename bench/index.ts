// Usage: npm run bench [name…] [--alone]. With no name, runs the comparisons with the Agents SDK. `scenarios` runs
// bench/scenarios, and `all` runs both.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join, parse } from "node:path";
import { parseArgs } from "node:util";
import { buildAll } from "../bin/build.ts";
import { comparePromptCaching } from "./prompt-cache/index.ts";
import { compareTurns, turnMeasureNames } from "./turns/index.ts";

const scenarioNames = readdirSync(join(import.meta.dirname, "scenarios")).map((file) => parse(file).name);
const { values, positionals } = parseArgs({ allowPositionals: true, options: { alone: { type: "boolean" } } });
const comparisonNames = [...turnMeasureNames, "prompt-cache"];
const benchmarkNames = [...comparisonNames, ...scenarioNames];
const groups = new Map([
  ["all", benchmarkNames],
  ["scenarios", scenarioNames],
]);
const selectedNames =
  positionals.length > 0 ? positionals.flatMap((name) => groups.get(name) ?? name) : comparisonNames;

const unknownName = selectedNames.find((name) => !benchmarkNames.includes(name));
if (unknownName) {
  console.error(`Unknown benchmark "${unknownName}". Expected one of: all, scenarios, ${benchmarkNames.join(", ")}`);
  process.exit(1);
}

const formatCell = (value) =>
  typeof value === "number" ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : (value ?? "");

function printTable([heading, ...rows]) {
  const lines = [heading, heading.map((_, index) => (index ? "--:" : "---")), ...rows];
  console.log(`\n${lines.map((row) => `| ${row.map(formatCell).join(" | ")} |`).join("\n")}`);
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
await buildAll();
const selectedMeasures = selectedNames.filter((name) => turnMeasureNames.includes(name));
if (selectedMeasures.length > 0) printTable(await compareTurns(selectedMeasures, values));
if (selectedNames.includes("prompt-cache")) printTable(await comparePromptCaching(values));
for (const name of selectedNames.filter((name) => scenarioNames.includes(name))) {
  const { default: runScenario } = await import(`./scenarios/${name}.ts`);
  const startedAt = performance.now();
  const table = await runScenario();
  console.log(`\n${name} (${Math.round((performance.now() - startedAt) / 1000)} s)`);
  printTable(table);
}
