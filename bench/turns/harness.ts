import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startBenchModel } from "../support/fake-model.ts";
import { findWorkerdProcess } from "../support/measurement.ts";

/** Calls `runMeasure` against a new server with no data, then stops the server and deletes its data directory. */
export async function withTurnHarness(system, sourceBundle, { wrapBundle }, runMeasure) {
  const dataDirectory = mkdtempSync(join(tmpdir(), "colloquy-bench-"));
  const model = await startBenchModel();
  const bundle = wrapBundle?.(sourceBundle, join(dataDirectory, "bundle")) ?? sourceBundle;
  let server = await system.serve({ bundle, dataDirectory, port: 0, model });
  const { url } = server;
  const viewers = [];
  try {
    const createConversation = await system.createConversationFactory(server);
    return await runMeasure({
      url,
      model,
      createConversation,
      async connect(conversation) {
        const viewer = await conversation.connect();
        viewers.push(viewer);
        return viewer;
      },
      async restart({ kill = false } = {}) {
        if (kill) process.kill(findWorkerdProcess().pid, "SIGKILL");
        await server.stop();
        server = await system.serve({ bundle, dataDirectory, port: Number(new URL(url).port), model });
      },
    });
  } finally {
    for (const viewer of viewers) viewer.close();
    await server.stop();
    model.stop();
    rmSync(dataDirectory, { recursive: true, force: true });
  }
}
