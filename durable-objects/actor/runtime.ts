import { drizzle } from "drizzle-orm/durable-sqlite";
import { createRateLimitError, RequestError } from "../../shared/api/core/errors.ts";
import { requestLimits } from "../../shared/api/core/limits.ts";
import type { RpcResponse, ViewerRequest } from "../../shared/api/core/rpc.ts";
import { logError } from "../../shared/server/platform/log.ts";
import { SECOND } from "../../shared/utilities/time.ts";
import type { Actor, ActorHost, Viewer } from "./actor.ts";
import type { JobDefinition } from "./jobs.ts";
import { applyMigrations, type Migrations } from "./migrate.ts";
import { Scheduler } from "./scheduler.ts";
import {
  closeUnauthorizedViewer,
  closeViewers,
  isViewerExpired,
  scheduleViewerExpiry,
  viewerExpiryTimer,
} from "./viewers.ts";

/** The handlers of an RPC interface. A handler's writes before its first `await` commit or roll back together. */
export type RpcHandlers<ActorType, Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (input: infer Input) => infer Output
    ? (actor: ActorType, input: Input) => Output | Promise<Output>
    : never;
};

const handlersWithoutAutoTransaction = new WeakSet<object>();

/**
 * Disables the automatic transaction for `handler`, which must be read-only or open its own transactions. Even an empty
 * `transactionSync` makes the Durable Object output gate delay the response.
 */
export function disableAutoTransaction<Handler extends object>(handler: Handler): Handler {
  handlersWithoutAutoTransaction.add(handler);
  return handler;
}

export const isAutoTransactionDisabled = (handler: object) => handlersWithoutAutoTransaction.has(handler);

export interface ActorSocketHandlers<ActorType> {
  /** Runs before the socket opens. Throws a `RequestError` to reject the connection. */
  admit?(actor: ActorType, request: ViewerRequest): void;
  /** Sends the catch-up frames. Must be synchronous, so that no live frame is sent before them. */
  open(actor: ActorType, viewer: Viewer, params: ViewerRequest["params"]): void;
  message?(actor: ActorType, viewer: Viewer, frame: string): void | Promise<void>;
}

/** The declarative definition of one of the four Durable Object classes. */
export interface ActorDefinition<ActorType extends Actor, Calls> {
  migrations: Migrations;
  /** Extends the base `Actor` with what this class's features need. */
  extend(actor: Actor): ActorType;
  calls: RpcHandlers<ActorType, Calls>;
  jobs: readonly JobDefinition<ActorType>[];
  sockets?: ActorSocketHandlers<ActorType>;
}

export type ActorRuntime = ReturnType<typeof startActor>;

const dedupeKeepingLast = <Item>(items: Item[]) => [...new Set(items.toReversed())].reverse();

function createTransactionMethods(host: ActorHost): Pick<Actor, "transaction" | "afterCommit"> {
  let pendingCallbacks: (() => void)[] | undefined;
  return {
    transaction(transactionBody) {
      const outerCallbacks = pendingCallbacks;
      const innerCallbacks: (() => void)[] = [];
      pendingCallbacks = innerCallbacks;
      let result: ReturnType<typeof transactionBody>;
      try {
        result = host.storage.transactionSync(transactionBody);
      } finally {
        pendingCallbacks = outerCallbacks;
      }
      if (outerCallbacks) for (const callback of innerCallbacks) outerCallbacks.push(callback);
      else for (const callback of dedupeKeepingLast(innerCallbacks)) runAfterCommitCallback(callback);
      return result;
    },
    afterCommit: (callback) =>
      pendingCallbacks ? void pendingCallbacks.push(callback) : runAfterCommitCallback(callback),
  };
}

/**
 * Runs `callback` and logs any error instead of throwing it, because the transaction has already committed and must not
 * be reported as failed.
 */
function runAfterCommitCallback(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    logError("effect.failed", error);
  }
}

/** Applies pending migrations and creates the runtime of one object instance on `host`. */
export function startActor<ActorType extends Actor, Calls>(
  definition: ActorDefinition<ActorType, Calls>,
  host: ActorHost,
) {
  applyMigrations(host.storage, definition.migrations);
  const scheduler: Scheduler<ActorType> = new Scheduler(host, () => actor, [viewerExpiryTimer, ...definition.jobs]);
  const actor = definition.extend({
    name: host.name,
    env: host.env,
    now: () => host.now(),
    getViewers: (id) => host.getViewers(id),
    db: drizzle(host.storage as DurableObjectStorage),
    sql: host.storage.sql,
    jobs: scheduler,
    ...createTransactionMethods(host),
    runInBackground: (label, promise) =>
      host.waitUntil(promise.catch((error) => logError("background.failed", error, { label }))),
  });
  actor.runInBackground("alarm.repair", scheduler.repairAlarm());

  const handlers = {
    ...definition.calls,
    closeViewers: disableAutoTransaction(
      (_actor: ActorType, owner: { credentialId?: string; membershipId?: string }) => {
        closeViewers(actor, owner.credentialId ?? owner.membershipId);
        return null;
      },
    ),
  } as unknown as Record<string, (actor: ActorType, input: unknown) => unknown>;

  return {
    async call(name: string, input: unknown): Promise<RpcResponse> {
      try {
        const handler = handlers[name];
        if (!handler) throw new Error(`Unknown RPC method "${name}"`);
        const runHandler = () => handler(actor, input);
        return { value: await (isAutoTransactionDisabled(handler) ? runHandler() : actor.transaction(runHandler)) };
      } catch (error) {
        if (error instanceof RequestError) return { error: error.toJSON() };
        logError("call.failed", error, { call: name });
        throw error;
      }
    },

    alarm: () => scheduler.runDueJobs(),

    admit(request: ViewerRequest): void {
      if ([...actor.getViewers(request.caller.membershipId)].length >= requestLimits.socketsPerMember) {
        throw createRateLimitError(
          `A member may hold ${requestLimits.socketsPerMember} sockets here at once.`,
          5 * SECOND,
        );
      }
      definition.sockets?.admit?.(actor, request);
    },

    open(viewer: Viewer, params: ViewerRequest["params"]): void {
      scheduleViewerExpiry(actor, viewer);
      definition.sockets?.open(actor, viewer, params);
    },

    async message(viewer: Viewer, frame: string): Promise<void> {
      if (isViewerExpired(actor, viewer)) closeUnauthorizedViewer(viewer);
      else await definition.sockets?.message?.(actor, viewer, frame);
    },
  };
}
