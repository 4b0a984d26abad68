import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rootDirectory } from "../../bin/build.ts";
import { startServer } from "../../bin/server.ts";
import { createRemoteTeam } from "../../test/support/remote-team.ts";
import { startBenchModel } from "./fake-model.ts";
import { createWrappedBundle } from "./wrapped-bundle.ts";

/**
 * Entry module that wraps the Worker. It adds a route for seeding by SQL and a Workers AI binding that relays the fake
 * model's stream.
 */
const WRAPPER_SOURCE = `
export const { DiscussionRun, ItemChat } = main;
export class Workspace extends main.Workspace {
  query(statement) { return this.ctx.storage.sql.exec(statement).toArray(); }
}
const withAi = (env) => ({ ...env, AI: {
  run: async (model, inputs, { signal }) =>
    (await fetch(env.MODEL_BASE_URL + "/chat/completions", { method: "POST", body: JSON.stringify(inputs), signal })).body,
} });
export class Conversation extends main.Conversation {
  constructor(ctx, env) { super(ctx, withAi(env)); }
}
export default {
  async fetch(request, env, ctx) {
    if (!request.url.endsWith("/api/bench-sql")) return main.default.fetch(request, env, ctx);
    const [binding, name, statement] = await request.json();
    if (binding === "DIRECTORY") return Response.json((await env.DIRECTORY.prepare(statement).all()).results);
    return Response.json(await env[binding].getByName(name).query(statement));
  },
};
`;

/** Builds a two-column table with one row per entry of `results`. */
export const buildResultTable = (heading, results) => [[heading, "Result"], ...Object.entries(results)];

/**
 * Calls `runScenario` against a new server whose default model is the fake model, then stops both and deletes the data
 * directory.
 */
export async function withScenarioHarness(runScenario) {
  const dataDirectory = mkdtempSync(join(tmpdir(), "colloquy-bench-"));
  const model = await startBenchModel();
  const settings = { MODEL_BASE_URL: model.url, MODEL_NAME: "bench" };
  const server = await startServer({
    bundleDirectory: createWrappedBundle(
      join(rootDirectory, "dist/worker"),
      join(dataDirectory, "bundle"),
      WRAPPER_SOURCE,
    ),
    dataDirectory,
    port: 0,
    settings,
  });
  const fetchFromServer = (path, init) => fetch(server.url + path, init);
  try {
    return await runScenario({
      url: server.url,
      model,
      fetch: fetchFromServer,
      createTeam: (options) => createRemoteTeam(server, options),
      async sql(...query) {
        const response = await fetchFromServer("/api/bench-sql", { method: "POST", body: JSON.stringify(query) });
        if (response.status >= 300) throw new Error(await response.text());
        return response.json();
      },
    });
  } finally {
    await server.stop();
    model.stop();
    rmSync(dataDirectory, { recursive: true, force: true });
  }
}
