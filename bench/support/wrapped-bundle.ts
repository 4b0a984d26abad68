import { cpSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Copies the bundle in `sourceDirectory` to `outputDirectory`, and returns `outputDirectory`. `wrapperSource` becomes
 * the entry module, with the original entry module imported as `main`.
 */
export function createWrappedBundle(sourceDirectory, outputDirectory, wrapperSource) {
  cpSync(sourceDirectory, outputDirectory, { recursive: true });
  renameSync(join(outputDirectory, "index.js"), join(outputDirectory, "main.js"));
  writeFileSync(join(outputDirectory, "index.js"), `import * as main from "./main.js";\n${wrapperSource}`);
  return outputDirectory;
}
