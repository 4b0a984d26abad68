import { join } from "node:path";
import { defineConfig } from "vitest/config";

// Separate from `npm test`, because these tests need `llama-server` and `ollama` on PATH.
export default defineConfig({
  root: join(import.meta.dirname, "../.."),
  test: {
    include: ["test/model-servers/*.test.ts"],
    globalSetup: ["test/support/setup/build-worker.ts"],
    reporters: ["verbose"],
    maxWorkers: 1,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
