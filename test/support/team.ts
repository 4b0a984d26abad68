import { env, exports } from "cloudflare:workers";
import { createSocketRejectionError, createTeamFactory } from "./member.ts";

/**
 * Creates a transport that calls the Worker under test from inside workerd. No request to `origin` leaves the process.
 */
export function createWorkerTransport(origin) {
  const fetch = (target, init) => exports.default.fetch(origin + target, init);
  async function connect(target, headers, attachListeners) {
    const response = await fetch(target, { headers: { ...headers, Upgrade: "websocket" } });
    const socket = response.webSocket;
    if (!socket) throw createSocketRejectionError(response.status, await response.text());
    attachListeners(socket);
    socket.accept();
    return socket;
  }
  return { origin, fetch, connect };
}

export const workerTransport = createWorkerTransport("http://colloquy.test");

export const createTeam = createTeamFactory(workerTransport, env.SETUP_TOKEN);
