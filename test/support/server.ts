import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer } from "../../bin/server.ts";

/** Starts the real server on a free loopback port, with an empty data directory. */
export async function startTestServer(settings = {}) {
  const dataDirectory = mkdtempSync(join(tmpdir(), "colloquy-test-"));
  const logs = [];
  const startOnPort = (port) => startServer({ dataDirectory, port, settings, onLog: (line) => logs.push(line) });
  let server = await startOnPort(0);
  return {
    url: server.url,
    setupToken: server.setupToken,
    dataDirectory,
    logs,
    /** Stops the server, runs `whileDown`, and starts it again with the same port and data. */
    async restart(whileDown = async () => {}) {
      await server.stop();
      await whileDown();
      server = await startOnPort(Number(new URL(server.url).port));
    },
    async stop() {
      await server.stop();
      rmSync(dataDirectory, { recursive: true, force: true });
    },
  };
}
