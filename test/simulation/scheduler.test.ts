import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { defineOutboxJob, defineTimerJob } from "../../durable-objects/actor/jobs.ts";
import { defineStoredValue } from "../../durable-objects/actor/key-value-store.ts";
import { startActor } from "../../durable-objects/actor/runtime.ts";
import { HOUR, MINUTE, SECOND } from "../../shared/utilities/time.ts";
import { SqliteStore } from "./platform/sqlite.ts";

const migrations = [readFileSync(new URL("../../migrations/item-chat/0000_initial.sql", import.meta.url), "utf8")];

/** Creates an actor that has only `jobs`. The test controls its clock and alarm. */
function createTestObject(...jobs) {
  const store = new SqliteStore();
  const definition = { migrations, jobs, extend: (actor) => actor, calls: { run: (actor, work) => work(actor) } };
  const object = {
    now: HOUR,
    alarm: null,
    listJobs: () => store.queryRows("SELECT kind, key FROM jobs"),
    restart() {
      object.runtime = startActor(definition, host);
    },
    run: async (work) => (await object.runtime.call("run", work)).value,
    async fireAlarm() {
      [object.now, object.alarm] = [object.alarm, null];
      object.runtime.alarm();
      await setImmediate();
    },
  };
  const setAlarm = (alarmAt) => Object.assign(object, { alarm: alarmAt });
  const storage = { sql: store, transactionSync: store.transactionSync, getAlarm: async () => object.alarm, setAlarm };
  const host = { name: "object", storage, now: () => object.now, waitUntil() {}, getViewers: () => [] };
  object.restart();
  return object;
}

const firedKeys = defineStoredValue("fired");
const recordFiredKey = (actor, key) => firedKeys.set(actor, [...(firedKeys.get(actor) ?? []), key]);
const tickTimer = defineTimerJob("tick", (actor, _, key) => recordFiredKey(actor, key));

test.for([
  ["lost", null],
  ["set too late", 9 * HOUR],
  ["long past due", HOUR - 2 * MINUTE],
])("G1: an alarm that is %s is repaired when the object wakes", async ([, alarm]) => {
  const object = createTestObject(tickTimer);
  await object.run((actor) => tickTimer.schedule(actor, "a", 2 * HOUR, null));
  object.alarm = alarm;
  object.restart();
  await expect.poll(() => object.alarm).toBe(2 * HOUR);
});

test("G1: an alarm rescheduled during the wake-up check is still moved earlier for the next job", async () => {
  const object = createTestObject(tickTimer);
  await object.run((actor) => tickTimer.schedule(actor, "a", HOUR + SECOND, null));
  object.restart();
  await object.run((actor) => tickTimer.schedule(actor, "a", 9 * HOUR, null));
  await object.run((actor) => tickTimer.schedule(actor, "b", 2 * HOUR, null));
  expect(object.alarm).toBe(2 * HOUR);
});

test("G1: a failing timer rolls back, does not block other timers, and is retried", async () => {
  let isBroken = true;
  const failingTimer = defineTimerJob("fragile", (actor) => {
    recordFiredKey(actor, "fragile");
    if (isBroken) throw new Error("Broken");
  });
  const object = createTestObject(failingTimer, tickTimer);
  await object.run((actor) => [
    failingTimer.schedule(actor, "", HOUR, null),
    tickTimer.schedule(actor, "healthy", HOUR + 1, null),
  ]);
  await object.fireAlarm();
  expect(await object.run(firedKeys.get)).toEqual(["healthy"]);
  isBroken = false;
  await object.fireAlarm();
  expect(await object.run(firedKeys.get)).toEqual(["healthy", "fragile"]);
  expect(object.listJobs()).toEqual([]);
});

test("G1: the outbox retries with exponential backoff, across restarts, until the delivery succeeds", async () => {
  const attempts = [];
  const messageJob = defineOutboxJob("letter", async (actor, text, attempt) => {
    attempts.push([attempt, text, (actor.now() - HOUR) / SECOND]);
    if (attempt < 4) throw new Error(`Simulated failure of attempt ${attempt}`);
  });
  const object = createTestObject(messageJob);
  await object.run((actor) => messageJob.enqueue(actor, "a", "Hello"));
  while (object.alarm !== null) {
    object.restart();
    await object.fireAlarm();
  }
  expect(attempts).toEqual([0, 2, 6, 14].map((seconds, index) => [index + 1, "Hello", seconds]));
  expect(object.listJobs()).toEqual([]);
});

test("G3: an outbox job whose transaction rolls back is never delivered", async () => {
  const deliveredTexts = [];
  const messageJob = defineOutboxJob("letter", async (_, text) => void deliveredTexts.push(text));
  const object = createTestObject(messageJob);
  const failingCall = object.run((actor) => {
    messageJob.enqueue(actor, "a", "Hello");
    throw new Error("Forced rollback");
  });
  await expect(failingCall).rejects.toThrow("Forced rollback");
  expect([deliveredTexts, object.listJobs(), object.alarm]).toEqual([[], [], null]);
});

test("G9: an outbox job replaced during its delivery is delivered again with the new payload", async () => {
  const deliveredTexts = [];
  const deliveryGate = Promise.withResolvers();
  const messageJob = defineOutboxJob("letter", (_, text) =>
    deliveryGate.promise.then(() => void deliveredTexts.push(text)),
  );
  const object = createTestObject(messageJob);
  await object.run((actor) => messageJob.enqueue(actor, "a", "Old"));
  await object.run((actor) => messageJob.enqueue(actor, "a", "New"));
  deliveryGate.resolve();
  await setImmediate();
  await object.fireAlarm();
  expect(deliveredTexts).toEqual(["Old", "New"]);
});
