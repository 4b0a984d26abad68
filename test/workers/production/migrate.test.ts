import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { applyMigrations } from "../../../durable-objects/actor/migrate.ts";

test("G15: an object several releases behind applies each pending migration once, in order and atomically", async () => {
  await runInDurableObject(env.DISCUSSION_RUN.getByName("ws_old/run_old"), (_, { storage }) => {
    const { version } = storage.sql.exec("SELECT max(version) AS version FROM schema_versions").one();
    const appliedMigrations = Array(version).fill("This would fail if it ran again");
    const pendingMigrations = [
      "CREATE TABLE steps (n INTEGER);\n--> statement-breakpoint\nINSERT INTO steps VALUES (1);",
      "INSERT INTO steps VALUES (2);",
      "INSERT INTO steps VALUES (3);",
    ];
    const listExecutedSteps = () => [...storage.sql.exec("SELECT n FROM steps").raw()].flat();
    applyMigrations(storage, [...appliedMigrations, pendingMigrations[0]]);
    expect(() => applyMigrations(storage, [...appliedMigrations, ...pendingMigrations, "Broken"])).toThrow();
    expect(listExecutedSteps()).toEqual([1]);
    applyMigrations(storage, [...appliedMigrations, ...pendingMigrations]);
    applyMigrations(storage, [...appliedMigrations, ...pendingMigrations]);
    expect(listExecutedSteps()).toEqual([1, 2, 3]);
  });
});
