// Builds the published package: the Worker, the web app, the CLI, and the client with its type declarations.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build as bundle } from "vite";
import { buildAll, rootDirectory } from "../bin/build.ts";

await buildAll();
await bundle({
  root: rootDirectory,
  configFile: false,
  logLevel: "warn",
  // An SSR build leaves every dependency external.
  ssr: { external: true },
  oxc: { jsx: { development: false } },
  build: {
    ssr: true,
    outDir: "lib",
    target: "es2023",
    rolldownOptions: {
      input: { cli: "bin/cli/index.ts", client: "shared/client/index.ts", react: "shared/client/react/index.ts" },
      output: { chunkFileNames: "[name]-[hash].js" },
    },
  },
});
const tscPath = join(rootDirectory, "node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [tscPath, "--project", "shared/client"], {
  cwd: rootDirectory,
  stdio: ["ignore", 2, 2],
});
