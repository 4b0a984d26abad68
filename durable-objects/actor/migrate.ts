import type { ActorHost } from "./actor.ts";

/** The SQL migration scripts of one object class, oldest first. */
export type Migrations = readonly string[];

/**
 * Runs the `migrations` that this object has not applied yet; an inactive object can be several releases behind. Unlike
 * drizzle's migrator, it is synchronous, so it can run in a constructor, and it does not hide the failing statement.
 */
export function applyMigrations(storage: ActorHost["storage"], migrations: Migrations): void {
  const { sql } = storage;
  sql.exec("CREATE TABLE IF NOT EXISTS schema_versions (version INTEGER PRIMARY KEY)");
  const appliedCount = Number(sql.exec("SELECT max(version) AS version FROM schema_versions").one().version);
  // Return before opening a transaction: even an empty one makes the first response after each wake wait for a disk
  // write.
  if (appliedCount >= migrations.length) return;
  storage.transactionSync(() => {
    for (const [index, script] of migrations.slice(appliedCount).entries()) {
      for (const statement of script.split("--> statement-breakpoint")) sql.exec(statement.trim());
      sql.exec("INSERT INTO schema_versions VALUES (?)", appliedCount + index + 1);
    }
  });
}
