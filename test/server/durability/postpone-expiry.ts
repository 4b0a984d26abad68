import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

/** The timestamps that decide when a stored row expires, as `[table, column, condition]`. */
const EXPIRY_COLUMNS = [
  ["interactions", "expires_at"],
  ["private_versions", "expires_at"],
  ["jobs", "due_at", "kind = 'interaction.expire'"],
  ["keyed_results", "created_at"],
  ["webhook_deliveries", "created_at"],
  ["_mf_entries", "expiration"],
];

/**
 * Adds `delayMs` to the expiry times in a restored data directory. Approvals, ChangeSets and idempotency keys expire
 * within days, so a fixture would otherwise lose them as it ages.
 */
export function postponeExpiry(dataDirectory, delayMs) {
  for (const file of globSync("state/{do,kv}/*/*.sqlite", { cwd: dataDirectory })) {
    using db = new DatabaseSync(join(dataDirectory, file));
    for (const [table, column, condition = "true"] of EXPIRY_COLUMNS) {
      if (!db.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?").get(table)) continue;
      db.prepare(`UPDATE ${table} SET ${column} = ${column} + ? WHERE ${condition}`).run(BigInt(delayMs));
    }
  }
}
