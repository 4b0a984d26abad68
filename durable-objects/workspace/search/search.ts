import type { OperationInput, OperationOutput } from "../../../shared/api/operations.ts";
import type { SearchResult } from "../../../shared/api/search/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { hashCanonicalJson } from "../../../shared/server/platform/crypto.ts";
import { parseNumericCursor, toPage } from "../../sql/pagination.ts";
import { buildOrExpression } from "../../sql/prefix-search.ts";
import { listActiveMembers } from "../access/members.ts";
import { type AccessContext, listHiddenProjectIds } from "../access/projects.ts";
import { filterTokens } from "../search-index/entries.ts";
import type { SearchEntryType } from "../search-index/schema.ts";
import { matchesWordPrefixes } from "../work/name-resolution.ts";
import { listArchivedProjectIds, resolveProject } from "../work/projects/store.ts";
import { loadSearchResult, toPersonResult } from "./results.ts";
import { buildSearchTiers, buildTypoTier, buildWordExpression, extractQueryWords } from "./tiers.ts";

export interface SearchFilter {
  type?: SearchEntryType;
  projectId?: string;
  includeArchived?: boolean;
  includeOutcomes?: boolean;
}

type Hit = { position: number; type: SearchEntryType; id: string };
type ResultWithCursor = { result: SearchResult; cursor: string };

const MAX_POSITION = 2 ** 48;
const HITS_QUERY = `SELECT position, type, resource_id AS id FROM search_entries WHERE position IN (
  SELECT rowid FROM search_index WHERE search_index MATCH ? AND rowid < CAST(? AS INTEGER) ORDER BY rowid DESC LIMIT ?
) ORDER BY position DESC`;

/** The number of newest matches read per word in an any-word search. */
const HITS_PER_WORD = 200;
const MAX_PEOPLE_RESULTS = 3;

/** Returns a function that queries the index, excluding entries that the caller cannot see or that the filter omits. */
function createIndexSearcher(
  context: AccessContext,
  { type, projectId, includeArchived, includeOutcomes }: SearchFilter,
) {
  const scopeIds = projectId ? [projectId] : context.caller.grant.projectIds;
  const requiredTokens = [
    type && filterTokens.forType(type),
    scopeIds && buildOrExpression([filterTokens.forScope("none"), ...scopeIds.map(filterTokens.forScope)]),
  ];
  const excludedProjectIds = projectId
    ? []
    : [...listHiddenProjectIds(context), ...(includeArchived ? [] : listArchivedProjectIds(context))];
  const excludedTokens = [
    `(${filterTokens.private} NOT ${filterTokens.forScope(context.member.id)})`,
    ...excludedProjectIds.map(filterTokens.forScope),
    ...(includeArchived ? [] : [filterTokens.archived]),
    ...(includeOutcomes ? [] : [filterTokens.outcome]),
  ];
  return (expression: string, beforePosition: number, limit: number) => {
    const match = `(${[`(${expression})`, ...requiredTokens.filter(Boolean)].join(" AND ")}) NOT ${buildOrExpression(excludedTokens)}`;
    return context.sql.exec<Hit>(HITS_QUERY, match, beforePosition, limit).toArray();
  };
}

/** Returns up to `limit` distinct results from `tiers`, in order. A cursor is `<tier index>.<position>`. */
export function searchTiers(
  context: AccessContext,
  query: string,
  tiers: string[],
  filter: SearchFilter,
  limit: number,
  cursor = `0.${MAX_POSITION}`,
) {
  const searchIndex = createIndexSearcher(context, filter);
  const words = extractQueryWords(query);
  const results: ResultWithCursor[] = [];
  let [tierIndex = 0, beforePosition = MAX_POSITION] = cursor.split(".").map(parseNumericCursor);
  const emptyTiers = new Set<string>();
  while (results.length < limit && tierIndex < tiers.length) {
    const remainingCount = limit - results.length;
    const currentTier = tiers[tierIndex] as string;
    // Empty tiers are left out of the NOT clause, which would otherwise make the index search them again.
    const previousTiers = tiers.slice(0, tierIndex).filter((expression) => !emptyTiers.has(expression));
    const hits = searchIndex(
      previousTiers.length > 0 ? `(${currentTier}) NOT ${buildOrExpression(previousTiers)}` : currentTier,
      beforePosition,
      remainingCount,
    );
    if (hits.length === 0 && beforePosition === MAX_POSITION) emptyTiers.add(currentTier);
    for (const hit of hits) {
      beforePosition = hit.position;
      const result = loadSearchResult(context, hit, words, filter.includeArchived ?? false);
      if (result) results.push({ result, cursor: `${tierIndex}.${beforePosition}` });
    }
    if (hits.length < remainingCount) [tierIndex, beforePosition] = [tierIndex + 1, MAX_POSITION];
  }
  return results;
}

/** Ranks entries by how many words of `query` they contain, weighting rare words above common ones. */
function searchAnyWord(
  context: AccessContext,
  query: string,
  filter: SearchFilter,
  limit: number,
  existingResults: ResultWithCursor[],
): SearchResult[] {
  const searchIndex = createIndexSearcher(context, filter);
  const words = extractQueryWords(query);
  const scoredHits = new Map<string, Hit & { score: number }>();
  for (const word of words) {
    const hits = searchIndex(buildWordExpression(context, word), MAX_POSITION, HITS_PER_WORD);
    const weight = Math.log(1 + HITS_PER_WORD / hits.length);
    for (const hit of hits) scoredHits.set(hit.id, { ...hit, score: weight + (scoredHits.get(hit.id)?.score ?? 0) });
  }
  for (const { result } of existingResults) scoredHits.delete(result.resource_id);
  return [...scoredHits.values()]
    .sort((a, b) => b.score - a.score || b.position - a.position)
    .slice(0, limit)
    .flatMap((hit) => loadSearchResult(context, hit, words, filter.includeArchived ?? false) ?? []);
}

function searchWork(
  context: AccessContext,
  { q: query, match, limit, cursor }: OperationInput<"search">,
  filter: SearchFilter,
) {
  const tiers = buildSearchTiers(context, query);
  let results = searchTiers(context, query, tiers, filter, limit + 1, cursor);
  // The typo tier is searched only when nothing else matches. A cursor in that tier continues in it.
  const typoExpression = buildTypoTier(query);
  if (typoExpression && results.length === 0 && (cursor?.startsWith(`${tiers.length}.`) ?? true)) {
    results = searchTiers(
      context,
      query,
      [...tiers, typoExpression],
      filter,
      limit + 1,
      cursor ?? `${tiers.length}.${MAX_POSITION}`,
    );
  }
  const page = toPage(
    results,
    limit,
    (entry) => entry.cursor,
    (entry) => entry.result,
  );
  if (match === "any" && !cursor && results.length < limit) {
    page.items.push(...searchAnyWord(context, query, filter, limit - results.length, results));
  }
  return page;
}

const searchPeople = (context: AccessContext, query: string) =>
  listActiveMembers(context)
    .filter((member) => member.kind === "person" && matchesWordPrefixes(query, member.name))
    .map(toPersonResult);

export function searchWorkspace(context: AccessContext, input: OperationInput<"search">): OperationOutput<"search"> {
  const { q: query, resource_type: type, project_id, include_archived, include_outcomes, limit, cursor } = input;
  if (type === "person") {
    const offset = parseNumericCursor(cursor ?? "0");
    return toPage(
      searchPeople(context, query).slice(offset),
      limit,
      () => offset + limit,
      (person) => person,
    );
  }
  const projectId = project_id && resolveProject(context, project_id).id;
  const page = searchWork(context, input, {
    type,
    projectId,
    includeArchived: include_archived,
    includeOutcomes: include_outcomes,
  });
  if (type || projectId || cursor) return page;
  const people = searchPeople(context, query).slice(0, Math.min(MAX_PEOPLE_RESULTS, limit - page.items.length));
  const isPinnable =
    limit === workLimits.pinnedResults && input.match === "all" && !include_archived && !include_outcomes;
  const resultRevisions = page.items.map((item) => [item.resource_id, item.revision]);
  return {
    ...page,
    items: [...people, ...page.items],
    result_version: isPinnable ? hashCanonicalJson([context.member.id, query, resultRevisions]) : undefined,
  };
}

/** Returns the unfiltered first page, which is the page that `result_version` identifies. */
export const searchFirstPage = (context: AccessContext, query: string) =>
  searchWorkspace(context, {
    q: query.trim(),
    match: "all",
    include_archived: false,
    include_outcomes: false,
    limit: workLimits.pinnedResults,
  });
