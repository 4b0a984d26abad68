import { and, eq, lte, min, sql } from "drizzle-orm";
import { logError } from "../../shared/server/platform/log.ts";
import { MINUTE } from "../../shared/utilities/time.ts";
import { type Actor, type ActorHost, definePreparedStatements, type JobQueue } from "./actor.ts";
import { getBackoffMs, type JobDefinition } from "./jobs.ts";
import { jobs } from "./schema.ts";

const JOBS_PER_ALARM = 200;

type JobRow = typeof jobs.$inferSelect;

const getStatements = definePreparedStatements((db) => {
  const matchesJob = and(eq(jobs.kind, sql.placeholder("kind")), eq(jobs.key, sql.placeholder("key")));
  return {
    put: db
      .insert(jobs)
      .values({
        kind: sql.placeholder("kind"),
        key: sql.placeholder("key"),
        dueAt: sql.placeholder("dueAt"),
        attempts: sql.placeholder("attempts"),
        payload: sql.placeholder("payload"),
      })
      .onConflictDoUpdate({
        target: [jobs.kind, jobs.key],
        set: { dueAt: sql`excluded.due_at`, attempts: sql`excluded.attempts`, payload: sql`excluded.payload` },
      })
      .prepare(),
    find: db.select().from(jobs).where(matchesJob).prepare(),
    remove: db.delete(jobs).where(matchesJob).prepare(),
    nextDueAt: db
      .select({ dueAt: min(jobs.dueAt) })
      .from(jobs)
      .prepare(),
    listDue: db
      .select({ kind: jobs.kind, key: jobs.key })
      .from(jobs)
      .where(lte(jobs.dueAt, sql.placeholder("now")))
      .orderBy(jobs.dueAt)
      .limit(JOBS_PER_ALARM)
      .prepare(),
  };
});

/** Schedules the object's single alarm at or before its earliest job, and runs the jobs that are due. */
export class Scheduler<ActorType extends Actor> implements JobQueue {
  readonly #host: ActorHost;
  readonly #getActor: () => ActorType;
  readonly #definitionsByKind: Map<string, JobDefinition<ActorType>>;
  /**
   * Outbox deliveries in flight. `isReplaced` means that the job was stored again during the attempt and must be
   * delivered again.
   */
  readonly #runningAttempts = new Map<string, { result: Promise<boolean>; isReplaced: boolean }>();
  #alarmDueAt = Number.POSITIVE_INFINITY;

  constructor(host: ActorHost, getActor: () => ActorType, definitions: readonly JobDefinition<ActorType>[]) {
    this.#host = host;
    this.#getActor = getActor;
    this.#definitionsByKind = new Map(definitions.map((definition) => [definition.kind, definition]));
  }

  get #statements() {
    return getStatements(this.#getActor());
  }

  put(kind: string, key: string, dueAt: number, payload: unknown): void {
    if (!this.#definitionsByKind.has(kind)) throw new Error(`No feature lists job kind "${kind}" under jobs`);
    this.#statements.put.run({ kind, key, dueAt: Math.ceil(dueAt), attempts: 0, payload: JSON.stringify(payload) });
    this.#getActor().afterCommit(() => {
      const runningAttempt = this.#runningAttempts.get(`${kind} ${key}`);
      if (runningAttempt) runningAttempt.isReplaced = true;
    });
    if (dueAt < this.#alarmDueAt) this.#getActor().afterCommit(this.#updateAlarm);
  }

  remove(kind: string, key: string): void {
    this.#statements.remove.run({ kind, key });
  }

  getDueAt(kind: string, key: string): number | undefined {
    return this.#statements.find.get({ kind, key })?.dueAt;
  }

  attemptDelivery(kind: string, key: string): Promise<boolean> {
    const attemptKey = `${kind} ${key}`;
    const runningAttempt = this.#runningAttempts.get(attemptKey);
    if (runningAttempt) return runningAttempt.result;
    const row = this.#statements.find.get({ kind, key });
    return row ? this.#deliverJob(row) : Promise.resolve(true);
  }

  /**
   * Sets the alarm again if it is missing, too late or overdue. An alarm can be lost, so every new instance runs this
   * check.
   */
  async repairAlarm(): Promise<void> {
    const nextDueAt = this.#statements.nextDueAt.get()?.dueAt;
    if (nextDueAt == null) return;
    const alarmTime = await this.#host.storage.getAlarm();
    const isAlarmValid = alarmTime !== null && alarmTime <= nextDueAt && alarmTime > this.#host.now() - MINUTE;
    // `alarmTime` is not cached: the event that woke this instance may have moved or consumed the alarm since it was
    // read.
    if (!isAlarmValid) this.#updateAlarm();
  }

  runDueJobs(): void {
    this.#alarmDueAt = Number.NEGATIVE_INFINITY;
    try {
      const now = this.#host.now();
      for (const dueJob of this.#statements.listDue.all({ now })) {
        // An earlier job in this batch may have rescheduled or cancelled this one.
        const row = this.#statements.find.get(dueJob);
        if (row && row.dueAt <= now) this.#runJob(row);
      }
    } finally {
      this.#alarmDueAt = Number.POSITIVE_INFINITY;
      this.#updateAlarm();
    }
  }

  #runJob(row: JobRow): void {
    const definition = this.#definitionsByKind.get(row.kind);
    const actor = this.#getActor();
    if (definition?.type === "delivery") {
      const runningAttempt = this.#runningAttempts.get(`${row.kind} ${row.key}`);
      const attemptCount = row.attempts + (runningAttempt ? 0 : 1);
      // Reschedule before delivering, so that a slow or crashing attempt neither blocks the alarm nor loses the job.
      this.#statements.put.run({
        ...row,
        attempts: attemptCount,
        dueAt: actor.now() + definition.getRetryDelayMs(attemptCount + 1),
      });
      if (!runningAttempt) actor.runInBackground(row.kind, this.#deliverJob({ ...row, attempts: attemptCount }));
      return;
    }
    try {
      actor.transaction(() => {
        this.remove(row.kind, row.key);
        if (!definition) throw new Error(`No handler for job kind "${row.kind}"`);
        definition.fire(actor, JSON.parse(row.payload) as never, row.key);
      });
    } catch (error) {
      logError("timer.failed", error, { kind: row.kind });
      this.#statements.put.run({ ...row, attempts: row.attempts + 1, dueAt: actor.now() + getBackoffMs(row.attempts) });
    }
  }

  #deliverJob(row: JobRow): Promise<boolean> {
    const { kind, key } = row;
    const definition = this.#definitionsByKind.get(kind);
    if (definition?.type !== "delivery") throw new Error(`Job kind "${kind}" is not an outbox job`);
    const attemptKey = `${kind} ${key}`;
    const attempt = { isReplaced: false, result: Promise.resolve(false) };
    this.#runningAttempts.set(attemptKey, attempt);
    attempt.result = definition.deliver(this.#getActor(), JSON.parse(row.payload) as never, row.attempts + 1).then(
      () => {
        this.#runningAttempts.delete(attemptKey);
        if (attempt.isReplaced) return false;
        this.remove(kind, key);
        return true;
      },
      (error) => {
        this.#runningAttempts.delete(attemptKey);
        logError("delivery.failed", error, { kind, attempt: row.attempts + 1 });
        return false;
      },
    );
    return attempt.result;
  }

  /** Must be called in the same tick as the job write, so that the alarm and the job commit together. */
  readonly #updateAlarm = (): void => {
    const nextDueAt = this.#statements.nextDueAt.get()?.dueAt;
    if (nextDueAt == null || nextDueAt >= this.#alarmDueAt) return;
    this.#alarmDueAt = nextDueAt;
    // Schedule at least 1 ms ahead: an alarm set for the current time from inside the alarm handler can stall.
    void this.#host.storage.setAlarm(Math.max(nextDueAt, this.#host.now() + 1));
  };
}
