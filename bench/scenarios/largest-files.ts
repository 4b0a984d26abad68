import { registerHooks } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { MIB } from "../../shared/api/files/limits.ts";
import { largestFileBuilders } from "../../test/support/largest-files.ts";
import { measureWithProbe } from "../../test/support/probe.ts";
import { putUploadContent, reserveUpload } from "../../test/support/uploads.ts";
import { extractFileContent } from "../../workers/parsers/files/read.ts";
import { withScenarioHarness } from "../support/harness.ts";

const SAMPLE_INTERVAL_MS = 50;

/** Node module hook that loads a `.wasm` import as a `WebAssembly.Module`, as a Worker does. */
function loadWasm(url, context, nextLoad) {
  if (!url.endsWith(".wasm")) return nextLoad(url, context);
  const source = `import { readFileSync } from "node:fs";
    export default new WebAssembly.Module(readFileSync(new URL(${JSON.stringify(url)})));`;
  return { format: "module", source, shortCircuit: true };
}

/**
 * Measures the peak live memory of extracting `bytes`. workerd cannot force a garbage collection, so this runs the same
 * extractors in Node and collects before each sample.
 */
async function measurePeakLiveMib(filename, bytes) {
  const collectGarbage = runInNewContext("gc");
  function measureLiveMib() {
    collectGarbage();
    const { heapUsed, external } = process.memoryUsage();
    return (heapUsed + external) / MIB;
  }
  measureLiveMib();
  const initialMib = measureLiveMib();
  let peakMib = initialMib;
  let isExtracting = true;
  const extraction = extractFileContent(filename, async () => new Uint8Array(bytes)).finally(() => {
    isExtracting = false;
  });
  // The interval starts after each collection; otherwise back-to-back collections would starve the extraction.
  for (; isExtracting; await sleep(SAMPLE_INTERVAL_MS)) peakMib = Math.max(peakMib, measureLiveMib());
  await extraction;
  return peakMib - initialMib;
}

/** Extracts the largest allowed file of each format while repeatedly requesting the member's messages. */
export default () =>
  withScenarioHarness(async (harness) => {
    setFlagsFromString("--expose-gc");
    registerHooks({ load: loadWasm });
    const owner = await harness.createTeam();
    const rows = [];
    for (const [filename, createBytes] of Object.entries(largestFileBuilders)) {
      const bytes = createBytes();
      const { body: upload } = await reserveUpload(owner, filename, bytes);
      await putUploadContent(owner, upload, bytes);
      const { durationMs, latenciesMs } = await measureWithProbe(
        () => owner.requestOk("GET W/discuss/messages"),
        () => owner.requestOk(`POST W/discuss/uploads/${upload.upload_id}/complete`),
      );
      rows.push([
        filename,
        bytes.length / MIB,
        durationMs,
        Math.max(...latenciesMs),
        await measurePeakLiveMib(filename, bytes),
      ]);
    }
    return [["File", "Size, MiB", "Read, ms", "Slowest request meanwhile, ms", "Live memory, MiB"], ...rows];
  });
