import { serve } from "@hono/node-server";
import { createInventoryApp } from "./app.ts";

const {
  COLLOQUY_URL = "http://127.0.0.1:8787",
  COLLOQUY_WORKSPACE,
  COLLOQUY_SERVICE_TOKEN,
  PORT = "8790",
} = process.env;
if (!COLLOQUY_WORKSPACE || !COLLOQUY_SERVICE_TOKEN) {
  console.error("Set COLLOQUY_WORKSPACE and COLLOQUY_SERVICE_TOKEN. See docs/embedding.md for how to obtain them.");
  process.exit(1);
}

const origin = `http://127.0.0.1:${PORT}`;
const app = await createInventoryApp({
  origin,
  colloquyUrl: new URL(COLLOQUY_URL).origin,
  workspaceId: COLLOQUY_WORKSPACE,
  serviceToken: COLLOQUY_SERVICE_TOKEN,
});
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(PORT) }, () => {
  console.log(`Inventory is at ${origin}. Register ${origin}/colloquy/manifest in Colloquy.`);
});
