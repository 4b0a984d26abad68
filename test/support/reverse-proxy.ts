import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";

/**
 * Makes `server` (HTTP or HTTPS) forward requests and WebSocket upgrades to `getTargetUrl()` until the test ends.
 * Returns its port.
 */
export async function startReverseProxy(server, port, getTargetUrl) {
  server.on("request", (request, response) => {
    const { method, headers } = request;
    const upstream = httpRequest(getTargetUrl() + request.url, { method, headers }, (upstreamResponse) => {
      pipeline(
        upstreamResponse,
        response.writeHead(upstreamResponse.statusCode, upstreamResponse.rawHeaders),
        () => {},
      );
    });
    request.pipe(upstream).on("error", () => response.destroy());
  });
  server.on("upgrade", (request, socket) => {
    const { hostname, port } = new URL(getTargetUrl());
    const upstream = connect(Number(port), hostname);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    pipeline(socket, upstream, socket, () => {});
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}
