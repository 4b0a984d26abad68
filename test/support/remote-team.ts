import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { createSocketRejectionError, createTeamFactory } from "./member.ts";

/** Creates a transport that reaches a running server over real HTTP and WebSockets. */
export const createHttpTransport = (origin) => ({
  origin,
  fetch: (target, init) => fetch(origin + target, init),
  connect: (target, headers, attachListeners) =>
    new Promise((resolve, reject) => {
      const socket = new WebSocket(origin.replace(/^http/, "ws") + target, { headers });
      attachListeners(socket);
      socket.on("open", () => resolve(socket));
      socket.on("error", reject);
      socket.on("unexpected-response", async (_, response) => {
        reject(createSocketRejectionError(response.statusCode, await text(response)));
      });
    }),
});

const teamFactories = new WeakMap();

/**
 * Creates a Workspace on a server from `startTestServer` or `startServer`, and returns the same client as `createTeam`.
 */
export function createRemoteTeam(server, options = undefined) {
  const createTeam = teamFactories.getOrInsertComputed(server, () =>
    createTeamFactory(createHttpTransport(server.url), server.setupToken),
  );
  return createTeam(options);
}
