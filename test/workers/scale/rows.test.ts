import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { setUpScriptedModel } from "../../support/model.ts";
import { countObjectRows } from "../../support/rows.ts";
import { conversationScenario } from "../../support/scale/conversation.ts";
import { itemsScenario } from "../../support/scale/items.ts";
import { runsScenario } from "../../support/scale/runs.ts";
import { workScenario } from "../../support/scale/work.ts";
import { createTeam, workerTransport } from "../../support/team.ts";

const SCALE_FACTOR = 6;
const ATTEMPT_COUNT = 3;

const harness = {
  fetch: workerTransport.fetch,
  async createTeam(options) {
    const owner = await createTeam(options);
    const { providerId } = await setUpScriptedModel(owner, [{ text: "An answer.", repeat: true }]);
    return { ...owner, providerId };
  },
  sql: async (binding, name, statement) =>
    binding === "DIRECTORY"
      ? (await env.DIRECTORY.prepare(statement).all()).results
      : runInDurableObject(env[binding].getByName(name), (_, { storage }) => storage.sql.exec(statement).toArray()),
};

/**
 * Returns each action's minimum row count over `ATTEMPT_COUNT` attempts, because an alarm or outbox job can inflate any
 * one attempt.
 */
async function measureRowCounts({ seedData }, size) {
  const { actions, objects } = await seedData(harness, size);
  const stubs = objects.map(([binding, name]) => env[binding].getByName(name));
  const rowCounts = {};
  for (const [name, action] of Object.entries(actions)) {
    for (let round = 0; round < ATTEMPT_COUNT; round++) {
      const { read: rowsRead, written: rowsWritten } = await countObjectRows(stubs, () => action(round));
      rowCounts[name] = Math.min(rowCounts[name] ?? Number.POSITIVE_INFINITY, rowsRead + rowsWritten);
    }
  }
  return rowCounts;
}

test.each([workScenario, conversationScenario, itemsScenario, runsScenario])(
  "each action reads and writes about the same number of rows with six times the $unit",
  async (scenario) => {
    const [baseSize] = scenario.sizes;
    const [baseCounts, scaledCounts] = [
      await measureRowCounts(scenario, baseSize),
      await measureRowCounts(scenario, baseSize * SCALE_FACTOR),
    ];
    expect(Object.keys(baseCounts).filter((name) => baseCounts[name] === 0)).toEqual([]);
    const regressedActions = Object.keys(baseCounts).filter((name) => scaledCounts[name] > 1.5 * baseCounts[name] + 10);
    expect(regressedActions.map((name) => `${name}: ${baseCounts[name]} to ${scaledCounts[name]}`)).toEqual([]);
  },
  120_000,
);
