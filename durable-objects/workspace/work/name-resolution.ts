import { createNotFoundError, RequestError } from "../../../shared/api/core/errors.ts";
import { extractSearchWords, normalizeSearchText } from "../../../shared/api/core/search-text.ts";
import type { LookupCandidate, LookupResult } from "../../../shared/api/search/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { findMember, listActiveMembers } from "../access/members.ts";
import type { MemberRow } from "../access/schema.ts";
import type { WorkspaceContext } from "../context.ts";

export const isSameName = (a: string, b: string) => normalizeSearchText(a.trim()) === normalizeSearchText(b.trim());

/** Returns whether every word of `query` is a prefix of a word of `name`. */
export function matchesWordPrefixes(query: string, name: string): boolean {
  const [queryWords, nameWords] = [extractSearchWords(query), extractSearchWords(name)];
  return queryWords.length > 0 && queryWords.every((word) => nameWords.some((nameWord) => nameWord.startsWith(word)));
}

/**
 * Returns the items whose name equals `query` or, if there are none, those whose name contains every word of `query`.
 */
export function filterByName<Item>(items: Item[], query: string, getNames: (item: Item) => (string | null)[]): Item[] {
  const filterItems = (predicate: (name: string) => boolean) =>
    items.filter((item) => getNames(item).some((name) => name !== null && predicate(name)));
  const exactMatches = filterItems((name) => isSameName(name, query));
  const queryWords = extractSearchWords(query);
  if (exactMatches.length > 0 || queryWords.length === 0) return exactMatches;
  return filterItems(
    (name) => !name.includes("@") && new Set(extractSearchWords(name)).isSupersetOf(new Set(queryWords)),
  );
}

export const toLookupResult = (candidates: LookupCandidate[]): LookupResult => ({
  match: candidates.length === 0 ? "missing" : candidates.length === 1 ? "exact" : "ambiguous",
  candidates: candidates.slice(0, workLimits.candidates),
  truncated: candidates.length > workLimits.candidates,
});

/**
 * Returns the only element of `items`. Throws `not_found` if there is none and `ambiguous_name` if there are several.
 */
export function requireSingleMatch<Item>(
  kind: string,
  name: string,
  items: Item[],
  toCandidate: (item: Item) => LookupCandidate,
): Item {
  const [first, second] = items;
  const quotedName = `“${truncateWithEllipsis(name, 100)}”`;
  if (first === undefined) throw createNotFoundError(`The ${kind} ${quotedName}`);
  if (second === undefined) return first;
  const { candidates } = toLookupResult(items.map(toCandidate));
  throw new RequestError("ambiguous_name", `More than one ${kind} matches ${quotedName}. Say which one.`, {
    candidates,
  });
}

export const toMemberCandidate = ({ id, name, email }: MemberRow): LookupCandidate => ({
  id,
  label: name,
  locator: id,
  hint: email ?? "Service account",
});

export function findMembersByName(context: WorkspaceContext, name: string): MemberRow[] {
  const member = /^(me|myself)$/i.test(name) ? context.member : findMember(context, name);
  if (member) return member.removedAt === null ? [member] : [];
  return filterByName(listActiveMembers(context), name, (candidate) => [candidate.name, candidate.email]);
}

/** Resolves `name`, which is an id, an e-mail address, a full or partial name, or "me". */
export const resolveMember = (context: WorkspaceContext, name: string) =>
  requireSingleMatch("member", name, findMembersByName(context, name), toMemberCandidate);
