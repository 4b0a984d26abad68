type UnionToIntersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (
  intersection: infer Intersection,
) => void
  ? Intersection
  : never;

/**
 * Merges `features` into one, so that a directory can export a single feature. The result type lists the merged
 * handlers, so a missing handler is a compile error.
 */
export function combineFeatures<Features extends readonly { handlers: object; calls: object }[]>(
  ...features: Features
) {
  const combinedFeature: Record<string, object> = {};
  for (const [property, value] of features.flatMap(Object.entries)) {
    combinedFeature[property] = Array.isArray(value)
      ? [combinedFeature[property] ?? [], value].flat()
      : { ...combinedFeature[property], ...value };
  }
  return combinedFeature as Omit<Features[number], "handlers" | "calls"> & {
    handlers: UnionToIntersection<Features[number]["handlers"]>;
    calls: UnionToIntersection<Features[number]["calls"]>;
  };
}
