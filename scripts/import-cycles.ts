// Fails if two feature directories import each other, directly or through others. Biome detects only cycles of files.
import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const FEATURE_PARENT_DIRECTORIES = [
  "durable-objects/conversation",
  "durable-objects/workspace",
  "workers/routes",
  "web/features",
];

/** Maps each feature directory in `parent` to the features that it imports, each with one importing file. */
function buildImportGraph(parent: string): Map<string, Map<string, string>> {
  const getFeature = (file: string) => dirname(relative(parent, file)).split(sep)[0] as string;
  const graph = new Map<string, Map<string, string>>();
  for (const file of globSync(`${parent}/*/**/*.{ts,tsx}`)) {
    const imports = graph.getOrInsert(getFeature(file), new Map());
    for (const [, specifier = ""] of readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)) {
      const feature = getFeature(join(dirname(file), specifier));
      if (feature !== getFeature(file)) imports.set(feature, file);
    }
  }
  return graph;
}

for (const parent of FEATURE_PARENT_DIRECTORIES) {
  const graph = buildImportGraph(parent);
  const visitedFeatures = new Set<string>();
  function visitFeature(feature: string, ancestors: { feature: string; file: string }[]): void {
    const cycleStartIndex = ancestors.findIndex((ancestor) => ancestor.feature === feature);
    if (cycleStartIndex >= 0) {
      const files = ancestors.slice(cycleStartIndex).map(({ file }) => relative(parent, file));
      console.error(`Import cycle in ${parent}: ${files.join(" -> ")} -> ${feature}`);
      process.exitCode = 1;
    }
    if (visitedFeatures.has(feature)) return;
    visitedFeatures.add(feature);
    for (const [importedFeature, file] of graph.get(feature) ?? [])
      visitFeature(importedFeature, [...ancestors, { feature, file }]);
  }
  for (const feature of graph.keys()) visitFeature(feature, []);
}
