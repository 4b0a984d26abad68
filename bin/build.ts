import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

export const rootDirectory = join(import.meta.dirname, "..");

function hashSources(sources: string[]): string {
  const hash = createHash("sha256");
  for (const file of globSync(["package-lock.json", ...sources], { cwd: rootDirectory }).sort()) {
    if (statSync(join(rootDirectory, file)).isFile()) hash.update(file).update(readFileSync(join(rootDirectory, file)));
  }
  return hash.digest("hex");
}

async function buildIfChanged(target: string, sources: string[], command: string[]): Promise<void> {
  const stampFile = join(rootDirectory, "dist", `${target}.stamp`);
  const stamp = hashSources(sources);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  rmSync(stampFile, { force: true });
  rmSync(join(rootDirectory, "dist", target), { recursive: true, force: true });
  // wrangler requires the assets directory, even to build only the Worker.
  mkdirSync(join(rootDirectory, "dist/web"), { recursive: true });
  await promisify(execFile)(process.execPath, command, {
    cwd: rootDirectory,
    env: { ...process.env, NODE_ENV: "production" },
  });
  writeFileSync(stampFile, stamp);
}

/** Builds the same bundle that a deployment uploads. */
export const buildWorker = () =>
  buildIfChanged(
    "worker",
    ["wrangler.toml", "{workers,durable-objects,shared,migrations}/**"],
    ["node_modules/wrangler/bin/wrangler.js", "deploy", "--dry-run", "--outdir", "dist/worker"],
  );

export const buildWeb = () =>
  buildIfChanged(
    "web",
    ["web/**", "shared/{api,client,utilities}/**"],
    ["node_modules/vite/bin/vite.js", "build", "web"],
  );

export async function buildAll(): Promise<void> {
  await buildWeb();
  await buildWorker();
}
