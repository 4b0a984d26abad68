// Deploys or upgrades Colloquy on Cloudflare, creating any missing resources. With --dry-run, only builds.
import assert from "node:assert";
import type { SpawnSyncOptions } from "node:child_process";
import { mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unstable_readConfig } from "wrangler";
import { buildWeb, rootDirectory } from "../bin/build.ts";
import { generateSecrets } from "../bin/data-directory.ts";
import { runWrangler, spawnWrangler } from "./wrangler.ts";

/** Uploads the Worker and returns its URL. wrangler creates the bucket and the namespace, whose bindings have no ids. */
function deployWorker(): string | undefined {
  using directory = mkdtempDisposableSync(join(tmpdir(), "colloquy-deploy-"));
  const reportPath = join(directory.path, "report.jsonl");
  runWrangler(["deploy"], { env: { ...process.env, WRANGLER_OUTPUT_FILE_PATH: reportPath } });
  const entries = readFileSync(reportPath, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return entries.find(({ type }) => type === "deploy")?.targets?.[0];
}

/** Returns the secrets that it added. Never replaces one, because stored API keys and sessions depend on it. */
function addMissingSecrets(): Record<string, string> {
  const existingSecrets: { name: string }[] = JSON.parse(
    runWrangler(["secret", "list", "--format", "json"], { stdio: ["inherit", "pipe", "inherit"] }),
  );
  const missingSecrets = Object.entries(generateSecrets()).filter(
    ([name]) => !existingSecrets.some((secret) => secret.name === name),
  );
  const secrets = Object.fromEntries(missingSecrets);
  if (missingSecrets.length > 0)
    runWrangler(["secret", "bulk"], { input: JSON.stringify(secrets), stdio: ["pipe", "inherit", "inherit"] });
  return secrets;
}

/** Exits on any wrangler failure other than a missing database. */
function hasDatabase(): boolean {
  // wrangler offers to sign in only if its stdin and stdout are the terminal.
  const { status, stderr } = spawnWrangler(["d1", "migrations", "list", "DIRECTORY", "--remote"], {
    stdio: ["inherit", "inherit", "pipe"],
  });
  if (status === 0 || stderr.includes("Couldn't find a D1 DB named")) return status === 0;
  process.stderr.write(stderr);
  process.exit(status ?? 1);
}

function getDatabaseName(): string {
  const name = unstable_readConfig({ config: join(rootDirectory, "wrangler.toml") }).d1_databases[0]?.database_name;
  assert(name, "wrangler.toml has no d1_databases entry with a database_name");
  return name;
}

await buildWeb();
if (process.argv.includes("--dry-run")) {
  runWrangler(["deploy", "--dry-run"]);
} else {
  // D1 is migrated before the upload, so that no request reaches new code without its tables.
  const options: SpawnSyncOptions = { stdio: ["ignore", "inherit", "inherit"] };
  if (!hasDatabase()) runWrangler(["d1", "create", getDatabaseName(), "--update-config=false"], options);
  runWrangler(["d1", "migrations", "apply", "DIRECTORY", "--remote"], options);
  const url = deployWorker() ?? "";
  const { SETUP_TOKEN } = addMissingSecrets();
  if (SETUP_TOKEN) console.log(`Set it up at ${url}/setup#token=${SETUP_TOKEN}`);
}
