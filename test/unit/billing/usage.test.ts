import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyMigrations } from "../../../durable-objects/actor/migrate.ts";
import { addTokenUsage, calculateCredits } from "../../../shared/api/billing/schemas.ts";
import { SqliteStore } from "../../simulation/platform/sqlite.ts";

test.each([
  [{ inputTokens: 10_000, outputTokens: 100 }, 11],
  [{ inputTokens: 10_000, cachedInputTokens: 9000, outputTokens: 100 }, 2],
  [{ inputTokens: 10_000, cachedInputTokens: 9000, outputTokens: 101 }, 3],
  [{ inputTokens: 8000, cacheWriteTokens: 8000, outputTokens: 0 }, 10],
  [{ inputTokens: 35_000, cachedInputTokens: 30_000, cacheWriteTokens: 4000, outputTokens: 1000 }, 10],
  [{ inputTokens: 1, cachedInputTokens: 1, outputTokens: 0 }, 1],
])("%j costs %i credits", (usage, expectedCredits) => {
  expect(calculateCredits(usage)).toBe(expectedCredits);
});

test("addTokenUsage treats missing cache counts as zero", () => {
  const storedUsage = { inputTokens: 10, outputTokens: 1 };
  const addedUsage = { inputTokens: 20, cachedInputTokens: 8, cacheWriteTokens: 4, outputTokens: 2 };
  expect(addTokenUsage(addTokenUsage(storedUsage, addedUsage), addedUsage)).toEqual({
    inputTokens: 50,
    cachedInputTokens: 16,
    cacheWriteTokens: 8,
    outputTokens: 5,
  });
});

test("a usage row stored by 0.1.0 keeps its totals and gains zero cache counts", () => {
  const migrations = ["0000_initial.sql", "0001_cached_tokens.sql"].map((name) =>
    readFileSync(new URL(`../../../migrations/workspace/${name}`, import.meta.url), "utf8"),
  );
  const store = new SqliteStore();
  const storage = { sql: store, transactionSync: store.transactionSync };
  applyMigrations(storage, migrations.slice(0, 1));
  store.exec("INSERT INTO usage VALUES ('2027-01-08', 'discuss', '', 'model', 2, 5000, 800, 6, 0, NULL, NULL)");
  applyMigrations(storage, migrations);
  expect(store.exec("SELECT * FROM usage").one()).toMatchObject({
    input_tokens: 5000,
    cached_input_tokens: 0,
    cache_write_tokens: 0,
    credits: 6,
  });
});
