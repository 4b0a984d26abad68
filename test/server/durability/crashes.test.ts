import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { MINUTE } from "../../../shared/utilities/time.ts";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";
import { createTeamFactory } from "../../support/member.ts";
import { createHttpTransport } from "../../support/remote-team.ts";
import { createWorkloads } from "./workloads.ts";

const ROUND_COUNT = Number(process.env.CRASH_ROUNDS ?? 3);

/**
 * Starts the real server process, with a client that resends each unanswered request, unchanged, after the server
 * restarts.
 */
async function startCrashableServer() {
  const colloquy = createCliRunner(createTempDirectory());
  let server = await colloquy.start();
  let restartPromise = Promise.resolve();
  const stats = { resentCount: 0, log: "" };
  async function fetchThroughCrashes(target, init) {
    await restartPromise;
    const restartAtSend = restartPromise;
    try {
      const response = await fetch(server.url + target, init);
      return new Response(response.status === 204 ? null : await response.arrayBuffer(), response);
    } catch (error) {
      if (restartPromise === restartAtSend) throw error;
      if (init.method !== "GET") stats.resentCount++;
      return fetchThroughCrashes(target, init);
    }
  }
  return {
    stats,
    createTeam: createTeamFactory(
      { ...createHttpTransport(server.url), fetch: fetchThroughCrashes },
      server.setupToken,
    ),
    crashServer() {
      restartPromise = server.killAll().then(async () => {
        stats.log += server.output.stdout;
        server = await colloquy.start({ PORT: server.port });
      });
      return restartPromise;
    },
  };
}

test(`G1, G3, G7: ${ROUND_COUNT} rounds of kill -9 under load lose no acknowledged write and duplicate no effect`, {
  timeout: (ROUND_COUNT + 2) * MINUTE,
}, async ({ annotate }) => {
  const { createTeam, crashServer, stats } = await startCrashableServer();
  const workloadsByName = await createWorkloads(await createTeam({ sampleData: true }));
  const workloads = Object.entries(workloadsByName).map(([name, workload]) => ({
    name,
    ...workload,
    done: [],
    uncertain: [],
    rejected: [],
  }));
  let stepCount = 0;
  async function executeStep(workload) {
    const marker = `${workload.name}${++stepCount}`;
    const result = await workload.runStep(marker);
    workload[typeof result === "string" ? result : "done"].push(marker);
  }
  await Promise.all(workloads.map(executeStep));

  for (let round = 0; round < ROUND_COUNT; round++) {
    let isLoadRunning = true;
    const crashPromise = sleep(300 + Math.random() * 1200).then(() => {
      isLoadRunning = false;
      return crashServer();
    });
    const clientLoops = workloads.map(async (workload) => {
      while (isLoadRunning) await executeStep(workload);
    });
    await Promise.all([crashPromise, ...clientLoops]);
  }

  // Crash once more: writes acknowledged after the last recovery must also be on disk.
  await crashServer();
  for (const { name, readMarkers, done: acknowledgedMarkers, uncertain: uncertainMarkers } of workloads) {
    const storedMarkers = await readMarkers();
    const expected = [...acknowledgedMarkers, ...uncertainMarkers.filter((marker) => storedMarkers.includes(marker))];
    expect(storedMarkers.sort(), name).toEqual(expected.sort());
    await annotate(`${name}: ${acknowledgedMarkers.length} done, ${uncertainMarkers.length} uncertain`);
  }
  await annotate(`${stats.resentCount} unanswered writes were sent again`);
  expect(stats.resentCount).toBeGreaterThan(0);
  expect(stats.log.match(/^.*"level":"error".*$/gm)).toBeNull();
});
