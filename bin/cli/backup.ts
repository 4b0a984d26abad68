import { existsSync, mkdtempDisposableSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { create, extract } from "tar";
import { lockDataDirectory, readSecrets, SECRETS_FILE, STATE_DIRECTORY } from "../data-directory.ts";

/** The secrets file is restored last, so that its presence marks a complete data directory. */
const BACKUP_ENTRIES = [STATE_DIRECTORY, SECRETS_FILE];

/** The server must be stopped, because its databases and files cannot be copied atomically while it runs. */
export async function createBackup(file: string, { data }: { data: string }): Promise<void> {
  const directory = resolve(data);
  if (!readSecrets(directory)) throw new Error(`${directory} contains no Colloquy data.`);
  if (existsSync(file)) throw new Error(`${file} already exists.`);
  using _lock = lockDataDirectory(directory);
  const partialFile = `${file}.partial`;
  try {
    await create(
      { file: partialFile, cwd: directory, gzip: true, portable: true, strict: true, mode: 0o600 },
      BACKUP_ENTRIES,
    );
    renameSync(partialFile, file);
  } finally {
    rmSync(partialFile, { force: true });
  }
  console.log(
    `Wrote ${file}. It contains every user's private history and the server's secrets, so store it securely.`,
  );
}

export async function restoreBackup(file: string, { data }: { data: string }): Promise<void> {
  const directory = resolve(data);
  if (!existsSync(file)) throw new Error(`${file} does not exist.`);
  using _lock = lockDataDirectory(directory);
  if (BACKUP_ENTRIES.some((name) => existsSync(join(directory, name)))) {
    throw new Error(`${directory} already holds data. Move it away, or restore into another directory with --data.`);
  }
  using stagingDirectory = mkdtempDisposableSync(join(directory, "restoring-"));
  await extract({ file, cwd: stagingDirectory.path, strict: true, preserveOwner: false }).catch((error) => {
    throw new Error(`${file} could not be unpacked: ${error.message}`);
  });
  if (!BACKUP_ENTRIES.every((name) => existsSync(join(stagingDirectory.path, name))))
    throw new Error(`${file} is not a Colloquy backup.`);
  for (const name of BACKUP_ENTRIES) renameSync(join(stagingDirectory.path, name), join(directory, name));
  console.log(`Restored ${file} into ${directory}.`);
}
