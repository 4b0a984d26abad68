import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 20_000, interval: 25 } } };

const workerdPlugin = cloudflareTest(async ({ inject }) => ({
  main: "./dist/worker/index.js",
  wrangler: { configPath: "./wrangler.toml" },
  remoteBindings: false,
  miniflare: {
    bindings: {
      COLLOQUY_SECRET: "a secret for tests and nothing else",
      SETUP_TOKEN: "test-setup-token",
      MIGRATIONS: await readD1Migrations("migrations/d1"),
      ...inject("fakeSettings"),
    },
  },
}));

export default defineConfig({
  test: {
    silent: "passed-only",
    maxWorkers: Number(process.env.TEST_WORKERS ?? 2),
    projects: [
      { test: { ...timeouts, name: "unit", include: ["test/unit/**/*.test.ts"], isolate: false } },
      { test: { ...timeouts, name: "simulation", include: ["test/simulation/*.test.ts"] } },
      {
        plugins: [workerdPlugin],
        test: {
          ...timeouts,
          name: "workers",
          include: ["test/workers/**/*.test.ts"],
          globalSetup: ["test/support/setup/build-worker.ts", "test/support/setup/fakes.ts"],
          setupFiles: ["test/support/setup/directory.ts", "test/support/setup/production-limits.ts"],
          // Loads the bundle untransformed; transforming it again would take longer than most tests.
          server: { deps: { external: [/dist\/worker\//] } },
        },
      },
      {
        test: {
          ...timeouts,
          name: "server",
          include: ["test/{server,browser}/**/*.test.ts"],
          globalSetup: ["test/support/setup/build-all.ts"],
        },
      },
      // The package test installs from the npm registry, so it runs only if TEST_PACKAGE is set, as in CI.
      ...(process.env.TEST_PACKAGE
        ? [{ test: { ...timeouts, name: "package", include: ["test/package/*.test.ts"], sequence: { groupOrder: 1 } } }]
        : []),
    ],
  },
});
