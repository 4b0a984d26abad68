import { execFile } from "node:child_process";
import { beforeAll, expect, test } from "vitest";
import { mutations } from "./mutations.ts";
import { CALL_FAULTS } from "./platform/faults.ts";
import { MODEL_FAULTS } from "./platform/model.ts";

const SEED_RANGE = "1-150";

/**
 * Seeds that once failed, with the bug that each found. A product change can alter the history that a seed generates.
 */
const REGRESSION_SEEDS = {
  160: "a late write to D1 reset a finished run to running",
  344: "a waking object relied on a stale alarm time after rescheduling it",
  420: "an upload reached R2 after its member's erasure",
  514: "a late notification overwrote a newer one in the Inbox",
  638: "a repeated reservation's file was deleted by its first attempt's removal",
};

/** Runs the simulation in a child process, because it replaces the global clock and random number generator. */
const runSimulation = (...args) =>
  new Promise((resolve, reject) =>
    execFile(process.execPath, [`${import.meta.dirname}/run.ts`, ...args], (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(error),
    ),
  );

let report = null;

beforeAll(async () => {
  report = await runSimulation(...Object.keys(REGRESSION_SEEDS), SEED_RANGE);
});

const findMissingEvents = (expected) => expected.filter((eventName) => !report.counts[eventName]);

const buildEventNames = (subjects, ...events) =>
  subjects.flatMap((subject) => events.map((event) => `${subject}: ${event}`));

test("G1, G2, G3, G4, G5, G6, G7, G8, G9, G10: hold for the seed range and the regression seeds", () => {
  expect(report).toMatchObject({ historyCount: 150 + Object.keys(REGRESSION_SEEDS).length, failures: [] });
});

test("every kind of fault is injected", () => {
  const objects = ["WORKSPACE", "CONVERSATION", "DISCUSSION_RUN", "ITEM_CHAT"];
  expect(
    findMissingEvents(buildEventNames(objects, "reset at an await", "reset between events", "hibernated")),
  ).toEqual([]);
  expect(findMissingEvents(buildEventNames(["call", "D1", "R2"], ...CALL_FAULTS))).toEqual([]);
  expect(
    findMissingEvents([
      ...buildEventNames(["model"], ...MODEL_FAULTS),
      ...buildEventNames(["alarm"], "late", "doubled"),
    ]),
  ).toEqual([]);
});

test("the histories cover the error-prone states", () => {
  const states = [
    ...buildEventNames(["send"], "replayed", "accepted over a socket"),
    ...buildEventNames(["response"], "final", "failed", "cancelled", "stopped after its change"),
    ...buildEventNames(["approval"], "resolved", "rejected", "expired", "contested"),
    ...buildEventNames(["approved"], "task_comment_create", "chat_discussion_post", "task_create"),
    ...buildEventNames(["run"], "completed", "failed", "private"),
    ...buildEventNames(["reminder"], "delivered", "recurred", "cancelled"),
    ...buildEventNames(["conversation viewer", "run viewer", "thread viewer", "workspace viewer"], "disconnected"),
    "message: saved but never acknowledged",
    "reply: in the Inbox",
    "specialist: completed",
    "file: stored",
    "credits: exhausted",
    "member: erased",
  ];
  expect(findMissingEvents(states)).toEqual([]);
});

test("a seed gives the same history alone as after others", async () => {
  expect((await runSimulation("150")).lastDigest).toBe(report.lastDigest);
});

test.concurrent.for(Object.keys(mutations))(
  "detects the mutation %s",
  { timeout: 180_000 },
  async (name, { expect }) => {
    const { failures } = await runSimulation("1-1000", "--bail", "--mutation", name);
    expect(failures[0].failure).toMatch(`${mutations[name].violatedGuarantee}:`);
  },
);
