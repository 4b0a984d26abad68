// Runs the script named by the first argument, after installing the checkout's dependencies if any is missing.
import "./environment.js";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const rootDirectory = join(import.meta.dirname, "..");

function readLockedPackages(lockfile) {
  const path = join(rootDirectory, lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

const installedPackages = readLockedPackages("node_modules/.package-lock.json");
const isPackageMissing = ([path, { version, optional }]) =>
  path !== "" && !optional && installedPackages[path]?.version !== version;

// `npm ci` below runs the `prepare` script, which re-enters this file.
if (process.env.COLLOQUY_INSTALLING) process.exit(0);

if (Object.entries(readLockedPackages("package-lock.json")).some(isPackageMissing)) {
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: rootDirectory,
    env: { ...process.env, COLLOQUY_INSTALLING: "1", npm_config_dry_run: "false", npm_config_global: "false" },
    stdio: ["ignore", 2, 2],
    shell: process.platform === "win32",
  });
  if (status !== 0) {
    console.error(`npm ci failed with exit code ${status}.`);
    process.exit(1);
  }
}

// The script sees `process.argv` as if Node had started it directly.
process.argv.splice(1, 1);
await import(pathToFileURL(process.argv[1]).href);
