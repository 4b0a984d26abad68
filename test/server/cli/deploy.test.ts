import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rootDirectory } from "../../../bin/build.ts";
import { startCloudflareApi } from "../../support/cloudflare-api.ts";
import { createCliRunner, createTempDirectory } from "../../support/command.ts";

const readWranglerConfig = () => readFileSync(join(rootDirectory, "wrangler.toml"), "utf8");

test("npm run deploy provisions an account, upgrades it, and aborts on a failure", { timeout: 300_000 }, async () => {
  const { account, url } = await startCloudflareApi();
  const homeDirectory = createTempDirectory();
  const originalConfig = readWranglerConfig();
  async function runDeploy(rejectedRoutePattern = undefined) {
    Object.assign(account, { events: [], rejectedRoutePattern });
    const result = await createCliRunner(rootDirectory, [process.execPath, "scripts/deploy.ts"]).run([], {
      HOME: homeDirectory,
      WRANGLER_CACHE_DIR: homeDirectory,
      CLOUDFLARE_API_BASE_URL: url,
      CLOUDFLARE_API_TOKEN: "fake-token",
      CLOUDFLARE_ACCOUNT_ID: "0".repeat(32),
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_SEND_ERROR_REPORTS: "false",
      // Printing the banner makes wrangler query the npm registry for updates.
      WRANGLER_HIDE_BANNER: "true",
    });
    expect(account.unknownRoutes).toEqual([]);
    return { ...result, events: account.events };
  }

  const firstDeploy = await runDeploy();
  expect(firstDeploy.code, firstDeploy.stderr).toBe(0);
  expect(firstDeploy.events).toEqual([
    "create database",
    "migrate",
    "create namespace",
    "create bucket",
    "upload",
    "set secrets",
  ]);
  const secrets = { ...account.secrets };
  expect(Object.keys(secrets)).toEqual(["COLLOQUY_SECRET", "SETUP_TOKEN"]);
  expect(firstDeploy.stdout).toContain(`https://colloquy.example.workers.dev/setup#token=${secrets.SETUP_TOKEN}`);
  expect(firstDeploy.stdout + firstDeploy.stderr).not.toContain(secrets.COLLOQUY_SECRET);
  expect(account.sqlite.prepare("SELECT * FROM tokens").all()).toEqual([]);
  expect(account.worker.limits.subrequests).toBeGreaterThan(10_000);
  const { bindings } = account.worker;

  // Reopening the in-memory database empties it, which simulates an account with a pending migration.
  account.sqlite.close();
  account.sqlite.open();
  const failedMigration = await runDeploy(/\/query$/);
  expect(failedMigration).toMatchObject({
    code: 1,
    events: [],
    stderr: expect.stringContaining("Rejected by the fake Cloudflare API"),
  });

  const upgradeDeploy = await runDeploy();
  expect(upgradeDeploy).toMatchObject({ code: 0, events: ["migrate", "upload"] });
  expect(upgradeDeploy.stdout).not.toContain("#token=");
  expect(account.secrets).toEqual(secrets);
  expect(account.worker.bindings).toEqual(bindings);
  expect(readWranglerConfig()).toBe(originalConfig);
});
