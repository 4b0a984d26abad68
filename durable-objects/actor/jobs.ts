import { HOUR, MINUTE, SECOND } from "../../shared/utilities/time.ts";
import type { Actor } from "./actor.ts";

/** A kind of persisted job. A feature must list it under `jobs`, so that the alarm can find its handler. */
export type JobDefinition<ActorType> =
  | { type: "timer"; kind: string; fire(actor: ActorType, payload: never, key: string): void }
  | {
      type: "delivery";
      kind: string;
      deliver(actor: ActorType, payload: never, attempt: number): Promise<void>;
      getRetryDelayMs(attempt: number): number;
    };

export const getBackoffMs = (attempt: number) => Math.min(HOUR, 2 ** attempt * SECOND);

/**
 * Defines a job that runs at a scheduled time. `fire` commits in the same transaction as the timer's removal, so it
 * takes effect exactly once.
 */
export function defineTimerJob<ActorType extends Actor, Payload = null>(
  kind: string,
  fire: (actor: ActorType, payload: Payload, key: string) => void,
) {
  return {
    type: "timer" as const,
    kind,
    fire,
    /** Schedules the timer for `dueAt`, replacing any timer of this kind with the same `key`. */
    schedule: (actor: Actor, key: string, dueAt: number, payload: Payload) => actor.jobs.put(kind, key, dueAt, payload),
    cancel: (actor: Actor, key: string) => actor.jobs.remove(kind, key),
    getDueAt: (actor: Actor, key: string) => actor.jobs.getDueAt(kind, key),
  };
}

/**
 * Defines an outbox job: a call to something outside this object, stored in the transaction of the change that causes
 * it and retried until `deliver` resolves. Delivery is at least once, so the receiver must be idempotent. `attempt`
 * starts at 1.
 */
export function defineOutboxJob<ActorType extends Actor, Payload>(
  kind: string,
  deliver: (actor: ActorType, payload: Payload, attempt: number) => Promise<void>,
  getRetryDelayMs = getBackoffMs,
) {
  return {
    type: "delivery" as const,
    kind,
    deliver,
    getRetryDelayMs,
    /** Stores the job and starts its first attempt as soon as the transaction commits. */
    enqueue(actor: Actor, key: string, payload: Payload): void {
      actor.jobs.put(kind, key, actor.now() + getRetryDelayMs(1), payload);
      actor.afterCommit(() => actor.runInBackground(kind, actor.jobs.attemptDelivery(kind, key)));
    },
    enqueueAt: (actor: Actor, key: string, dueAt: number, payload: Payload) =>
      actor.jobs.put(kind, key, dueAt, payload),
    /**
     * Schedules a second delivery after `delayMs`. An attempt that appeared to fail, or whose sender was reset, can
     * still arrive after a newer one and overwrite it; the second delivery writes the current state again.
     */
    scheduleRedelivery: (actor: Actor, key: string, payload: Payload, delayMs = MINUTE) =>
      actor.jobs.put(kind, `${key} again`, actor.now() + delayMs, payload),
    cancel: (actor: Actor, key: string) => actor.jobs.remove(kind, key),
    /** Waits for the running attempt, or starts one. Resolves to true if nothing is left to deliver for `key`. */
    flush: (actor: Actor, key: string) => actor.jobs.attemptDelivery(kind, key),
  };
}
