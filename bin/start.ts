// The CLI entry point for a source checkout. The `start` command first rebuilds any outdated bundle.
import { buildAll } from "./build.ts";

if (process.argv[2] === "start") await buildAll();
await import("./cli/index.ts");
