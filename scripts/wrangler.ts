import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { join } from "node:path";
import { rootDirectory } from "../bin/build.ts";

export const spawnWrangler = (args: string[], options: SpawnSyncOptions = {}) =>
  spawnSync(process.execPath, [join(rootDirectory, "node_modules/wrangler/bin/wrangler.js"), ...args], {
    cwd: rootDirectory,
    stdio: "inherit",
    ...options,
  });

/** Returns wrangler's stdout. Exits the process if wrangler fails; wrangler has then printed the error. */
export function runWrangler(args: string[], options?: SpawnSyncOptions): string {
  const { status, stdout } = spawnWrangler(args, options);
  if (status !== 0) process.exit(status ?? 1);
  return stdout?.toString() ?? "";
}
