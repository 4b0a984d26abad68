// Runs every static check: lint, formatting, types, import cycles, migrations and the limits page.
import { spawnSync } from "node:child_process";
import { globSync } from "node:fs";

const projects = globSync(["tsconfig.json", "{bin,web}/tsconfig.json", "examples/*/tsconfig.json"]);
const checks = [
  ["node_modules/@biomejs/biome/bin/biome", "ci", "--error-on-warnings", "."],
  ...projects.map((project) => ["node_modules/typescript/bin/tsc", "--project", project]),
  ["scripts/import-cycles.ts"],
  ["scripts/migrations.ts"],
  ["scripts/limits.ts", "--check"],
];

for (const check of checks) {
  if (spawnSync(process.execPath, check, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
