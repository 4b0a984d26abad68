import { startActor } from "../../../durable-objects/actor/runtime.ts";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { cancelTimer, now, scheduleTimer } from "./clock.ts";
import { InjectedFault, noop, recordEvent, shouldInjectFault, writeTrace } from "./faults.ts";
import { sampleInteger } from "./random.ts";
import { SimulatedSocket } from "./socket.ts";

const ALARM_RETRY_MS = 2000;

/** Simulates one Durable Object: its persistent state (store, alarm and sockets) and its current instance, if any. */
export class SimulatedObject {
  alarmAt: number | null = null;
  sockets: SimulatedSocket[] = [];
  /** Whether the object has accessed its storage since this flag was last cleared. */
  hasAccessedStorage = false;
  #alarmTimer;
  #instance;

  constructor({ binding, name, definition, store, createEnv }) {
    Object.assign(this, { binding, name, definition, store, createEnv });
  }

  #createHost(instance) {
    let isInSyncSection = false;
    const endSyncSection = () => {
      isInSyncSection = false;
    };
    // Writes with no await between them commit together, so a reset can come only before the first of them.
    const withResetInjection =
      (access) =>
      (...args) => {
        if (!isInSyncSection && instance.isAlive && shouldInjectFault("reset")) this.reset("at an await");
        if (!instance.isAlive) throw new InjectedFault();
        if (!isInSyncSection) queueMicrotask(endSyncSection);
        isInSyncSection = this.hasAccessedStorage = true;
        return access(...args);
      };
    return {
      name: this.name,
      env: this.createEnv(instance),
      now: () => now,
      storage: {
        sql: { exec: withResetInjection(this.store.exec) },
        transactionSync: withResetInjection(this.store.transactionSync),
        getAlarm: withResetInjection(async () => this.alarmAt),
        setAlarm: withResetInjection((alarmAt) => this.setAlarm(alarmAt)),
      },
      waitUntil: (work) => void instance.trackWork(work),
      getViewers: (id) =>
        this.sockets
          .filter(({ open, caller }) => open && [undefined, caller.membershipId, caller.credential.id].includes(id))
          .filter(() => instance.isAlive)
          .map(instance.getViewer),
    };
  }

  #startInstance() {
    const viewers = new Map();
    const instance = {
      isAlive: true,
      pendingCount: 0,
      termination: Promise.withResolvers(),
      getViewer: (socket) => viewers.getOrInsertComputed(socket, socket.createViewer),
      trackWork(work) {
        instance.pendingCount++;
        return Promise.resolve(work).finally(() => instance.pendingCount--);
      },
    };
    instance.termination.promise.catch(noop);
    this.#instance = instance;
    instance.runtime = startActor(this.definition, this.#createHost(instance));
    return instance;
  }

  /** Runs `work` in the current instance, starting one if needed. Rejects as soon as that instance is reset. */
  async #runInInstance(work) {
    const instance = this.#instance ?? this.#startInstance();
    const result = await Promise.race([
      instance.termination.promise,
      instance.trackWork(work(instance.runtime, instance)),
    ]);
    return instance.isAlive ? result : instance.termination.promise;
  }

  reset(phase) {
    const instance = this.#instance;
    if (!instance) return;
    recordEvent(`${this.binding}: reset ${phase}`);
    instance.isAlive = false;
    instance.termination.reject(new InjectedFault());
    this.#instance = undefined;
    for (const socket of this.sockets.splice(0)) socket.close(1006);
  }

  hibernate() {
    if (this.#instance?.pendingCount !== 0) return;
    recordEvent(`${this.binding}: hibernated`);
    this.#instance.isAlive = false;
    this.#instance = undefined;
  }

  setAlarm(alarmAt) {
    cancelTimer(this.#alarmTimer);
    this.alarmAt = alarmAt;
    const isLate = shouldInjectFault("alarm");
    this.#alarmTimer = scheduleTimer(alarmAt - now + (isLate ? sampleInteger(500, 20_000) : 0), () => {
      if (isLate) recordEvent("alarm: late");
      this.alarmAt = null;
      this.#fireAlarm();
      if (!shouldInjectFault("alarm")) return;
      recordEvent("alarm: doubled");
      scheduleTimer(sampleInteger(0, 3000), () => this.#fireAlarm());
    });
  }

  #fireAlarm() {
    writeTrace(`${this.binding} alarm`);
    const dueAt = now;
    this.#runInInstance((runtime) => runtime.alarm()).catch(() => {
      // Cloudflare retries a failed alarm unless a new one has been set.
      if (this.alarmAt !== null) return;
      this.alarmAt = dueAt;
      this.#alarmTimer = scheduleTimer(ALARM_RETRY_MS, () => this.setAlarm(dueAt));
    });
  }

  async call(name, input) {
    writeTrace(`${this.binding} ${this.name.slice(-4)} ${name} ${input?.name ?? ""} ${input?.key ?? ""}`);
    return structuredClone(await this.#runInInstance((runtime) => runtime.call(name, structuredClone(input))));
  }

  connect(request) {
    return this.#runInInstance((runtime, { getViewer }) => {
      try {
        runtime.admit(request);
      } catch (error) {
        if (error instanceof RequestError) return Response.json(error, { status: error.status });
        throw error;
      }
      const webSocket = new SimulatedSocket(request.caller, (frame) =>
        this.#runInInstance((runtime, { getViewer }) => runtime.message(getViewer(webSocket), frame)).catch(noop),
      );
      this.sockets.push(webSocket);
      runtime.open(getViewer(webSocket), request.params);
      return Object.assign(new Response(), { webSocket });
    });
  }
}
