import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { unstable_splitSqlQuery } from "wrangler";
import { rootDirectory } from "./build.ts";

const MIGRATIONS_DIRECTORY = join(rootDirectory, "migrations/d1");

/** The table that `wrangler d1 migrations apply` uses. */
const CREATE_MIGRATIONS_TABLE =
  "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)";

/**
 * Applies pending D1 migrations in a runtime that has no Colloquy code, so that no request or alarm can run before
 * they finish. A stamp file lists the applied migrations, which lets later starts skip that runtime.
 */
export async function migrateD1(stateDirectory: string, d1Databases: Record<string, { id: string }>): Promise<void> {
  const migrationNames = readdirSync(MIGRATIONS_DIRECTORY).sort();
  const stamp = migrationNames.join("\n");
  const stampFile = join(stateDirectory, "d1", "migrations.stamp");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;

  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules: true,
      script: "",
      d1Databases,
      cf: false,
      resourcePersistencePath: stateDirectory,
    }),
  );
  try {
    const db = await miniflare.getD1Database("DIRECTORY");
    await db.exec(CREATE_MIGRATIONS_TABLE);
    const appliedNames = (await db.prepare("SELECT name FROM d1_migrations").raw()).flat();
    for (const name of migrationNames.filter((name) => !appliedNames.includes(name))) {
      const script = readFileSync(join(MIGRATIONS_DIRECTORY, name), "utf8");
      const statements = unstable_splitSqlQuery(script).map((sql) => db.prepare(sql));
      await db.batch([...statements, db.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name)]);
    }
  } finally {
    await miniflare.dispose();
  }
  writeFileSync(stampFile, stamp);
}
