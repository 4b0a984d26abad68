import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { createTempDirectory } from "../../support/command.ts";
import { sendAndWaitForResponse } from "../../support/discuss.ts";
import { createTeamFactory } from "../../support/member.ts";
import { startReverseProxy } from "../../support/reverse-proxy.ts";
import { startTestServer } from "../../support/server.ts";

async function startServerForTest(settings) {
  const server = await startTestServer(settings);
  onTestFinished(server.stop);
  return server;
}

test("G12: Miniflare's internal routes and headers are not exposed to clients", async () => {
  const server = await startServerForTest({ PUBLIC_URL: "https://colloquy.example.test" });
  const fetchPath = (path, headers) => fetch(server.url + path, { headers });
  const indexHtml = await (await fetchPath("/")).text();
  for (const path of [
    "/cdn-cgi/local/explorer/api/d1/database",
    "/cdn-cgi/local/scheduled",
    "/cdn-cgi/local/email",
    "/cdn-cgi/local/r2/public/FILES/files",
    "/cdn-cgi/local/r2/s3/FILES",
    "/cdn-cgi/image/width=1/health",
    "/__cf_local/stream",
  ]) {
    const response = await fetchPath(path);
    expect(response.status === 404 || (await response.text()) === indexHtml, path).toBe(true);
  }
  for (const secretHeader of [{}, { "MF-Op-Secret": "" }, { "MF-Op-Secret": "0".repeat(32) }]) {
    expect((await fetchPath("/cdn-cgi/local/platform-proxy", { "MF-Op": "GET", ...secretHeader })).status).toBe(401);
  }
  expect((await fetchPath("/health", { "MF-Route-Override": "core:loopback" })).status).toBe(404);
  expect((await fetchPath("/api/v1/caller", { "MF-CF-Blob": "{}", "MF-Access-Blob": "{}" })).status).toBe(401);
  const path = "/.well-known/oauth-authorization-server";
  const overriddenResponse = await fetchPath(path, { "MF-Original-URL": `https://other.example.test${path}` });
  expect(await overriddenResponse.text()).not.toContain("other.example.test");
});

test("behind a real HTTPS proxy, a session signs in, sends a message and receives socket frames", async () => {
  const [keyFile, certFile] = ["key.pem", "cert.pem"].map((name) => join(createTempDirectory(), name));
  const subjectArgs = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const opensslArgs = [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-keyout",
    keyFile,
    "-out",
    certFile,
    ...subjectArgs,
  ];
  execFileSync("openssl", opensslArgs, { stdio: "ignore" });
  const [key, ca] = [readFileSync(keyFile), readFileSync(certFile)];
  const origin = `https://127.0.0.1:${await startReverseProxy(createServer({ key, cert: ca }), 0, () => server.url)}`;
  const server = await startServerForTest({ PUBLIC_URL: origin });

  const tlsTransport = {
    origin,
    async fetch(target, { method, headers, body }) {
      const [response] = await once(request(origin + target, { method, headers, ca }).end(body), "response");
      const headerEntries = Object.entries(response.headersDistinct).flatMap(([name, values]) =>
        values.map((value) => [name, value]),
      );
      return new Response(await text(response), { status: response.statusCode, headers: headerEntries });
    },
    async connect(target, headers, attachListeners) {
      const socket = new WebSocket(origin.replace("https", "wss") + target, { headers, ca });
      attachListeners(socket);
      await once(socket, "open");
      return socket;
    },
  };
  const { session } = await createTeamFactory(tlsTransport, server.setupToken)({ sampleData: true });
  expect(session.headers.Cookie).toContain("__Host-");
  const socket = await session.openSocket("W/discuss/socket");
  const { id } = await sendAndWaitForResponse(session, "Move ASG-1 to Done");
  await expect.poll(() => JSON.stringify(socket.frames)).toContain(id);
  socket.close();
});
