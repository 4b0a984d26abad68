// Runs `wrangler dev`, which rebuilds on each change. Its data explorer is unauthenticated, so never expose it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { buildWeb, rootDirectory } from "../bin/build.ts";
import { generateSecrets } from "../bin/data-directory.ts";
import { runWrangler } from "./wrangler.ts";

const devVarsPath = join(rootDirectory, ".dev.vars");
if (!existsSync(devVarsPath)) {
  // The AI binding exists locally but cannot run.
  const settings = Object.entries({ ...generateSecrets(), MODEL_PROVIDER: "none" });
  writeFileSync(devVarsPath, settings.map(([name, value]) => `${name}=${value}\n`).join(""), { mode: 0o600 });
}

await buildWeb();
runWrangler(["d1", "migrations", "apply", "DIRECTORY", "--local"], { stdio: ["ignore", "ignore", "inherit"] });
console.log(`Set it up at /setup#token=${parseEnv(readFileSync(devVarsPath, "utf8")).SETUP_TOKEN}`);
runWrangler(["dev", "--local", ...process.argv.slice(2)]);
