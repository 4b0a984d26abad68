import { once } from "node:events";
import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rootDirectory } from "../../../bin/build.ts";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";
import { createTestClient, OPERATOR } from "../../support/member.ts";
import { createHttpTransport } from "../../support/remote-team.ts";

async function findFreePort() {
  await using server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return String(server.address().port);
}

/** Launches the server, and returns a client as soon as `/health` first answers. */
async function launchAndWaitForHealth(colloquy) {
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  const server = colloquy.launch(["start"], { PORT: port, SETUP_TOKEN: "setup-token" });
  await expect.poll(async () => (await fetch(`${url}/health`)).status, { interval: 1, timeout: 50_000 }).toBe(200);
  return { ...server, client: createTestClient(createHttpTransport(url)) };
}

test("D1 is migrated before /health answers, on empty data and after an upgrade", async () => {
  const checkout = createTempDirectory();
  for (const name of ["bin", "migrations", "package.json", "wrangler.toml"])
    cpSync(join(rootDirectory, name), join(checkout, name), { recursive: true });
  for (const name of ["node_modules", "dist", "shared", "workers"])
    symlinkSync(join(rootDirectory, name), join(checkout, name));
  const colloquy = createCliRunner(checkout, [process.execPath, "bin/cli/index.ts"]);

  const firstServer = await launchAndWaitForHealth(colloquy);
  const setupInput = { ...OPERATOR, setup_token: "setup-token", workspace_name: "Acme" };
  expect((await firstServer.client.request("POST /api/v1/setup", setupInput)).status).toBe(201);
  await firstServer.killAll();

  writeFileSync(join(checkout, "migrations/d1/9999_email.sql"), "UPDATE users SET email = 'migrated@example.test';");
  const { client } = await launchAndWaitForHealth(colloquy);
  const credentials = { email: "migrated@example.test", password: OPERATOR.password };
  expect((await client.request("POST /api/v1/session", credentials)).status).toBe(201);
});

test.each(["bin/colloquy.js", "bin/launch.js"])("%s names the required Node version in one line", async (script) => {
  const fakeVersion = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "24.1.0" })';
  const colloquy = createCliRunner(rootDirectory, [process.execPath, "--import", fakeVersion, script]);
  expect(await colloquy.run(["--help"])).toEqual({
    code: 1,
    stdout: "",
    stderr: "Colloquy needs Node 26 or newer (found 24.1.0). Install it from https://nodejs.org.\n",
  });
});
