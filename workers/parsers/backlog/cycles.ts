import type { ImportedLink } from "../../../shared/api/import-export/schemas.ts";

/**
 * Returns the links whose removal leaves the blocker graph acyclic. Computed here so that a dry run also reports them.
 */
export function findCycleClosingLinks(links: ImportedLink[]): Set<ImportedLink> {
  const edges = links.flatMap((link) => {
    const { identity, field, other: target } = link;
    if (!target.identity) return [];
    const [blocked, blocker] = field === "blocked_by" ? [identity, target.identity] : [target.identity, identity];
    return { link, blocked, blocker };
  });
  const edgesByBlockedTask = Map.groupBy(edges, ({ blocked }) => blocked);
  const closingLinks = new Set<ImportedLink>();
  // Iterative depth-first search, because a chain can be as long as the file. Each edge is removed when it is
  // traversed.
  for (const startNode of edgesByBlockedTask.keys()) {
    const path = [startNode];
    const nodesOnPath = new Set(path);
    for (let currentNode = path.at(-1); currentNode; currentNode = path.at(-1)) {
      const edge = edgesByBlockedTask.get(currentNode)?.pop();
      if (!edge) {
        path.pop();
        nodesOnPath.delete(currentNode);
      } else if (nodesOnPath.has(edge.blocker)) {
        closingLinks.add(edge.link);
      } else {
        path.push(edge.blocker);
        nodesOnPath.add(edge.blocker);
      }
    }
  }
  return closingLinks;
}
