import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";

/**
 * Registers module hooks that let Node load the Worker's source. `mutation` patches one file's text in memory as it
 * loads.
 */
export function loadWorkerSource(mutation?: { file: string; from: string; to: string }) {
  registerHooks({
    load(url, context, nextLoad) {
      const readSource = () => readFileSync(new URL(url), "utf8");
      const createLoadResult = (format, source) => ({ format, source, shortCircuit: true });
      if (url.endsWith(".sql")) return createLoadResult("module", `export default ${JSON.stringify(readSource())}`);
      if (!mutation || !url.endsWith(mutation.file)) return nextLoad(url, context);
      if (!readSource().includes(mutation.from))
        throw new Error(`${mutation.file} does not contain the mutation's source fragment: ${mutation.from}`);
      return createLoadResult("module-typescript", readSource().replace(mutation.from, mutation.to));
    },
  });
}
