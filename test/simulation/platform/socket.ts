import { now, scheduleTimer } from "./clock.ts";
import { sampleInteger } from "./random.ts";

/** Returns a function that delivers frames in order, each after a random latency. */
function createOrderedChannel() {
  let lastDeliveryAt = 0;
  return (deliver) => {
    lastDeliveryAt = Math.max(lastDeliveryAt, now + sampleInteger(1, 12));
    scheduleTimer(lastDeliveryAt - now, deliver);
  };
}

/** A WebSocket between a client and an object. It survives the object's hibernation, but not a reset. */
export class SimulatedSocket {
  open = true;
  caller;
  #onFrame;
  #sendToObject = createOrderedChannel();
  #sendToClient = createOrderedChannel();
  #listeners = {};
  #accepted = Promise.withResolvers<void>();

  constructor(caller, onFrame) {
    this.caller = caller;
    this.#onFrame = onFrame;
  }

  #emit(type, event) {
    this.#sendToClient(() => this.#accepted.promise.then(() => this.#listeners[type]?.(event)));
  }

  /** Creates the server side of the socket. Each object instance creates its own. */
  createViewer = () => ({
    caller: this.caller,
    close: this.close,
    send: (data) => {
      if (this.open) this.#emit("message", { data });
      return this.open;
    },
  });

  close = (code, reason = "") => {
    if (this.open) this.#emit("close", { code, reason });
    this.open = false;
  };

  accept = () => this.#accepted.resolve();

  send = (frame) => this.#sendToObject(() => this.open && this.#onFrame(frame));

  addEventListener(type, listener) {
    this.#listeners[type] = listener;
  }
}
