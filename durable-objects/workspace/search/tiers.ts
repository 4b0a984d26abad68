// Results are grouped in tiers, best tier first and newest first within a tier. Tiers are not scored or sorted, so a
// page costs about the same for ten matches as for a hundred thousand.

import { buildFtsPhrase, extractSearchWords, toIndexedText } from "../../../shared/api/core/search-text.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import type { Actor } from "../../actor/actor.ts";
import { buildOrExpression, buildPrefixExpression, findWordCompletions } from "../../sql/prefix-search.ts";
import { filterTokens } from "../search-index/entries.ts";

const VOCABULARY_TABLE = "search_words";
const ALPHABET = [..."abcdefghijklmnopqrstuvwxyz"];
/** Typo matching is limited to short queries, because each word has hundreds of variants. */
const MAX_TYPO_QUERY_WORDS = 3;

export const extractQueryWords = (query: string) =>
  [...new Set(extractSearchWords(query))].slice(0, workLimits.searchWords);

const joinWithAnd = (expressions: string[]) => `(${expressions.join(" AND ")})`;

export const buildWordExpression = (workspace: Actor, word: string) =>
  buildPrefixExpression(workspace, VOCABULARY_TABLE, word);

/** Matches titles that start with `query`. Its last word is treated as a prefix. */
function buildTitlePrefixExpression(workspace: Actor, query: string): string {
  const text = toIndexedText(query);
  const lastWord = extractSearchWords(query).at(-1) ?? "";
  const completions = findWordCompletions(workspace, VOCABULARY_TABLE, lastWord);
  if (!completions) return `title : ^ "${text}"${buildFtsPhrase(lastWord).endsWith("*") ? "*" : ""}`;
  return buildOrExpression(completions.map((word) => `title : ^ "${text.slice(0, -lastWord.length)}${word}"`));
}

/**
 * Returns FTS5 expressions for the exact name, the title prefix, all words in the title, and all words in any field.
 */
export function buildSearchTiers(workspace: Actor, query: string, isTitleOnly = false): string[] {
  const exactNameToken = filterTokens.forName(query);
  const words = extractQueryWords(query).map((word) => buildWordExpression(workspace, word));
  if (words.length === 0) return [exactNameToken];
  const tiers = [exactNameToken, buildTitlePrefixExpression(workspace, query), `title : ${joinWithAnd(words)}`];
  return isTitleOnly ? tiers : [...tiers, joinWithAnd(words)];
}

function generateTypoVariants(word: string): string[] {
  const variants = new Set<string>();
  for (let index = 1; index <= word.length; index++) {
    const [left, right] = [word.slice(0, index), word.slice(index)];
    variants.add(left + right.slice(1)).add(left + right.slice(1, 2) + right.slice(0, 1) + right.slice(2));
    for (const letter of ALPHABET) variants.add(left + letter + right).add(left + letter + right.slice(1));
  }
  return [...variants].map((variant) => `"${variant}"`);
}

/**
 * Matches `query` with one substitution, deletion, insertion or transposition per word, after the word's first letter.
 */
export function buildTypoTier(query: string): string | undefined {
  const words = extractQueryWords(query);
  const isCorrectable = (word: string) => /^[a-z]{4,16}$/.test(word);
  if (words.length > MAX_TYPO_QUERY_WORDS || !words.some(isCorrectable)) return undefined;
  return joinWithAnd(
    words.map((word) => (isCorrectable(word) ? buildOrExpression(generateTypoVariants(word)) : buildFtsPhrase(word))),
  );
}
