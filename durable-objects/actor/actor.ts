import { getTableColumns, type SQL, sql, type Table } from "drizzle-orm";
import type { DrizzleSqliteDODatabase } from "drizzle-orm/durable-sqlite";
import type { Caller } from "../../shared/api/core/caller.ts";
import type { Env } from "../../shared/server/platform/env.ts";

export interface Viewer {
  readonly caller: Caller;
  /** Sends `frame`. Returns false if the socket is closing or closed. */
  send(frame: string): boolean;
  close(code: number, reason: string): void;
}

/** The platform services that an object's feature code depends on. */
export interface ActorHost {
  readonly name: string;
  readonly env: Env;
  readonly storage: Pick<DurableObjectStorage, "sql" | "transactionSync" | "getAlarm" | "setAlarm">;
  now(): number;
  waitUntil(promise: Promise<unknown>): void;
  /** Returns all open sockets, or only those tagged with `id`, which is a membership id or a credential id. */
  getViewers(id?: string): Iterable<Viewer>;
}

export interface JobQueue {
  put(kind: string, key: string, dueAt: number, payload: unknown): void;
  remove(kind: string, key: string): void;
  getDueAt(kind: string, key: string): number | undefined;
  /** Attempts to deliver a stored outbox job now. Resolves to true if it was delivered or no longer exists. */
  attemptDelivery(kind: string, key: string): Promise<boolean>;
}

/** The context passed to the feature code of every Durable Object. */
export interface Actor extends Pick<ActorHost, "name" | "env" | "now" | "getViewers"> {
  readonly db: DrizzleSqliteDODatabase;
  readonly sql: SqlStorage;
  readonly jobs: JobQueue;
  /** Runs `callback` atomically. A nested transaction rolls back independently. `callback` must be synchronous. */
  transaction<Result>(callback: () => Result): Result;
  /**
   * Runs `callback` after the outermost transaction commits, or immediately outside a transaction. A function
   * registered several times runs once, at the position of its last registration.
   */
  afterCommit(callback: () => void): void;
  /** Keeps the object alive until `promise` settles, even after the request ends. Logs a rejection with `label`. */
  runInBackground(label: string, promise: Promise<unknown>): void;
}

/**
 * Caches the result of `createValue` per object instance. The value is lost on eviction, so use it only for caches and
 * in-flight work, never for authoritative state.
 */
export function memoizePerInstance<Value>(createValue: (actor: Actor) => Value): (actor: Actor) => Value {
  const values = new WeakMap<object, Value>();
  return (actor) => values.getOrInsertComputed(actor.db, () => createValue(actor));
}

/** Builds drizzle statements once per instance, because building a statement costs more than running it. */
export const definePreparedStatements = <Statements>(buildStatements: (db: Actor["db"]) => Statements) =>
  memoizePerInstance((actor) => buildStatements(actor.db));

/** Returns a prepared-statement placeholder for each column of `table`, named after the column. */
export function createPlaceholders<SourceTable extends Table>(table: SourceTable) {
  const entries = Object.entries(getTableColumns(table)).map(([name, column]) => [
    name,
    sql`${sql.param(sql.placeholder(name), column)}`,
  ]);
  return Object.fromEntries(entries) as Record<keyof SourceTable["_"]["columns"], SQL>;
}
