import { statSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";
import { rootDirectory } from "../../bin/build.ts";
import { listBundleModules } from "../../bin/server.ts";
import { MIB } from "../../shared/api/files/limits.ts";
import { buildResultTable } from "../support/harness.ts";
import { computeMedian, measureCpuMs } from "../support/measurement.ts";

const SAMPLE_COUNT = 5;

/**
 * workerd compiles a module on first import, so this entry module times both compilation and evaluation of the Worker.
 */
const TIMED_IMPORT_SOURCE = `export default {
  async fetch() {
    const started = performance.now();
    await import("./index.js");
    await scheduler.wait(0);
    return Response.json(performance.now() - started);
  },
};`;

async function measureStartup() {
  const { compatibilityDate, compatibilityFlags } = unstable_getMiniflareWorkerOptions(
    join(rootDirectory, "wrangler.toml"),
  ).workerOptions;
  const { modulesRoot, modules } = listBundleModules();
  const entry = { type: "ESModule", path: join(modulesRoot, "timed.js"), contents: TIMED_IMPORT_SOURCE };
  const options = {
    compatibilityDate,
    compatibilityFlags,
    modulesRoot,
    modules: [entry, ...modules],
    cf: false,
    port: 0,
  };
  const miniflare = new Miniflare(convertV4MiniflareOptions(options));
  try {
    const url = await miniflare.ready;
    let durationMs = 0;
    const cpuMs = await measureCpuMs(async () => {
      durationMs = await (await fetch(url)).json();
    });
    return { durationMs, cpuMs };
  } finally {
    await miniflare.dispose();
  }
}

/** Loads the deployed bundle into a new workerd process for each sample. */
export default async function () {
  const samples = [];
  while (samples.length < SAMPLE_COUNT) samples.push(await measureStartup());
  return buildResultTable("Worker start-up", {
    "compile and run, median, ms (target 200)": computeMedian(samples.map(({ durationMs }) => durationMs)),
    "CPU of the whole process, median, ms": computeMedian(samples.map(({ cpuMs }) => cpuMs)),
    "bundle, MiB": statSync(join(rootDirectory, "dist/worker/index.js")).size / MIB,
  });
}
