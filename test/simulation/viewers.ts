import assert from "node:assert/strict";
import { sleepVirtual } from "./platform/clock.ts";
import { recordEvent } from "./platform/faults.ts";
import { sampleInteger } from "./platform/random.ts";

/** Keeps a socket open as the web app does: reconnects to `getPath()` until it gets a 4xx status other than 429. */
function createViewer(history, member, kind, getPath, onFrame) {
  let reconnectGate: PromiseWithResolvers<void> | undefined;
  const viewer = {
    kind,
    member,
    socket: undefined,
    disconnect() {
      reconnectGate = Promise.withResolvers();
      viewer.socket?.close();
    },
    reconnect: () => reconnectGate?.resolve(),
  };
  async function connect() {
    const socket = await member.openSocket(getPath(), { onFrame });
    viewer.socket = socket;
    if (reconnectGate && history.isInjectingFaults) socket.close();
    await socket.closed;
    viewer.socket = undefined;
    recordEvent(`${kind} viewer: disconnected`);
  }
  async function keepConnected() {
    for (
      let connectError = null;
      !(connectError?.status < 500 && connectError.status !== 429);
      await reconnectGate?.promise
    ) {
      connectError = await connect().catch((error) => (error.status ? error : Promise.reject(error)));
      await sleepVirtual(sampleInteger(50, 3000));
    }
  }
  keepConnected();
  history.viewers.push(viewer);
  return viewer;
}

export function watchConversation(history, member) {
  const messages = new Map();
  const textLengths = new Map();
  const resolversByKey = new Map();
  let cursor = 0;
  const getPath = () => `W/discuss/socket?after=${cursor}`;
  const viewer = createViewer(history, member, "conversation", getPath, (frame) => {
    if (frame.type === "events") {
      assert(frame.cursor >= cursor, "G8: the event cursor decreased");
      cursor = frame.cursor;
      for (const { message } of frame.events) messages.set(message.id, message);
    } else if (frame.type === "text") {
      const { message_id: id, offset, text } = frame;
      assert.equal(messages.get(id)?.state, "pending", "G8: a text frame arrived for a message that is not pending");
      assert(offset <= (textLengths.get(id) ?? 0), "G8: live text has a gap");
      textLengths.set(id, offset + text.length);
    } else resolversByKey.get(frame.idempotency_key)?.(frame);
  });

  /** Returns `{status, body}` as the HTTP route would. A closed socket is reported as 503. */
  async function sendOverSocket(body, idempotency_key) {
    const { socket } = viewer;
    const responseFrame = new Promise((resolve) => resolversByKey.set(idempotency_key, resolve));
    socket?.send({ type: "send", idempotency_key, body });
    const frame = await Promise.race([responseFrame, socket?.closed]);
    if (frame?.type === "accepted") recordEvent("send: accepted over a socket");
    return frame?.type === "accepted"
      ? { status: 202, body: frame.turn }
      : { status: frame?.status ?? 503, body: frame };
  }
  return { messages, send: sendOverSocket };
}

export function watchRun(history, member, id) {
  const observedState = { id, run: undefined, turns: [] };
  let cursor = 0;
  const getPath = () => `/api/v1/discussions/runs/${id}/socket?after=${cursor}`;
  const viewer = createViewer(history, member, "run", getPath, (frame) => {
    if (frame.type !== "events") return;
    cursor = frame.cursor;
    for (const { run, turn } of frame.events) {
      if (run) observedState.run = run;
      else observedState.turns[turn.index] = turn;
    }
  });
  viewer.observedState = observedState;
}

/** The socket sends only a counter, so the viewer fetches the changes after each increment. */
export function watchThread(history, member) {
  const observedState = { messages: new Map(), counter: 0 };
  let announcedCounter = 0;
  let isFetching = false;
  const getPath = () => `W/items/socket?${new URLSearchParams(history.item)}`;
  const viewer = createViewer(history, member, "thread", getPath, async ({ counter }) => {
    announcedCounter = Math.max(announcedCounter, counter);
    if (isFetching) return;
    isFetching = true;
    while (observedState.counter < announcedCounter) {
      const { status, body } = await member.request("GET W/items/changes", {
        ...history.item,
        after: observedState.counter,
      });
      if (status >= 500) await sleepVirtual(1000);
      else if (status >= 400) break;
      else {
        for (const message of body.messages) observedState.messages.set(message.ref.id, message);
        observedState.counter = body.counter;
      }
    }
    isFetching = false;
  });
  viewer.observedState = observedState;
}

/** Records the position of the latest invalidation for each topic and id. */
export function watchWorkspace(history, member) {
  const observedState = { startPosition: undefined, lastPositions: new Map() };
  let cursor = "";
  const getPath = () => `W/realtime${cursor && `?cursor=${cursor}`}`;
  const viewer = createViewer(history, member, "workspace", getPath, (frame) => {
    cursor = frame.cursor;
    observedState.startPosition ??= frame.position;
    for (const { topic, id } of frame.hints ?? []) observedState.lastPositions.set(`${topic} ${id}`, frame.position);
  });
  viewer.observedState = observedState;
}
