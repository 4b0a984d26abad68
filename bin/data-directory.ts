import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

export const SECRETS_FILE = "secrets.json";
export const STATE_DIRECTORY = "state";

const SQLITE_BUSY = 5;

export const generateSecrets = () => ({
  COLLOQUY_SECRET: randomBytes(32).toString("base64url"),
  SETUP_TOKEN: randomBytes(18).toString("hex"),
});

export type Secrets = ReturnType<typeof generateSecrets>;

export function readSecrets(directory: string): Secrets | undefined {
  const path = join(directory, SECRETS_FILE);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

/** The secrets are generated once and stored beside the data that they sign and encrypt. */
export function getOrCreateSecrets(directory: string): Secrets {
  const existingSecrets = readSecrets(directory);
  if (existingSecrets) return existingSecrets;
  const secrets = generateSecrets();
  const temporaryFile = join(directory, `${SECRETS_FILE}.new`);
  writeFileSync(temporaryFile, JSON.stringify(secrets), { mode: 0o600, flush: true });
  renameSync(temporaryFile, join(directory, SECRETS_FILE));
  return secrets;
}

/** workerd survives a SIGKILL of the server, and would keep writing to the data directory. */
function killOrphanedRuntime(pidFile: string): void {
  if (!existsSync(pidFile)) return;
  const { pid, identity } = JSON.parse(readFileSync(pidFile, "utf8") || "{}");
  if (identity && getProcessIdentity(pid) === identity) process.kill(pid, "SIGKILL");
  rmSync(pidFile);
}

/** Returns a value that distinguishes process `pid` from a later process with the same id. */
function getProcessIdentity(pid: number): string | undefined {
  const statPath = `/proc/${pid}/stat`;
  if (process.platform !== "linux")
    return spawnSync("ps", ["-o", "lstart=,comm=", "-p", String(pid)]).stdout?.toString();
  // The command's name and its start time since boot.
  const fields = existsSync(statPath) ? readFileSync(statPath, "utf8").split(" ") : undefined;
  return fields && `${fields[1]} ${fields[21]}`;
}

/**
 * Locks `directory` for this process. The lock is a SQLite file lock, so the OS releases it however the process exits.
 */
export function lockDataDirectory(directory: string) {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const lock = new DatabaseSync(join(directory, "lock"));
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (Object(error).errcode !== SQLITE_BUSY) throw error;
    throw new Error(
      `The data directory ${directory} is in use by another Colloquy process. Stop it, or choose another directory.`,
    );
  }
  const pidFile = join(directory, "runtime.json");
  killOrphanedRuntime(pidFile);
  return {
    recordRuntime: (pid: number) => writeFileSync(pidFile, JSON.stringify({ pid, identity: getProcessIdentity(pid) })),
    [Symbol.dispose]() {
      rmSync(pidFile, { force: true });
      if (lock.isOpen) lock.close();
    },
  };
}
