import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "./http.ts";

/** Starts a loopback server that records its requests. It responds with `responseStatuses` in order, then with 204. */
export async function startWebhookReceiver(responseStatuses = []) {
  const receivedRequests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    receivedRequests.push({ path: request.url, headers: request.headers, body, payload: JSON.parse(body) });
    response.writeHead(responseStatuses.shift() ?? 204, { Location: "/elsewhere" }).end();
  });
  return {
    url: `${await listenOnLoopback(server)}/hook`,
    receivedRequests,
    stop: () => server.close().closeAllConnections(),
  };
}
