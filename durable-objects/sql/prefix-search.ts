// FTS5 indexes prefixes of two and three characters. For a longer prefix it first collects every match of every word
// with that prefix, so the cost grows with the amount of text. Whole words are read lazily, so these functions expand a
// long prefix into a list of whole words.
import { buildFtsPhrase } from "../../shared/api/core/search-text.ts";
import type { Actor } from "../actor/actor.ts";

const MAX_INDEXED_PREFIX_LENGTH = 3;
/** Above this number of completions, listing them costs more than an FTS5 prefix query. */
const MAX_COMPLETIONS = 24;

/** Returns the indexed words that start with `word`, or undefined if an FTS5 prefix query should be used instead. */
export function findWordCompletions({ sql }: Actor, vocabularyTable: string, word: string): string[] | undefined {
  if (buildFtsPhrase(word) !== `"${word}"*` || [...word].length <= MAX_INDEXED_PREFIX_LENGTH) return undefined;
  const completions = [word];
  while (completions.length <= MAX_COMPLETIONS) {
    // Terms contain no spaces, so this bound skips the last completion and no other term.
    const lowerBound = `${completions.at(-1)} `;
    const [nextRow] = sql
      .exec<{ term: string }>(`SELECT term FROM ${vocabularyTable} WHERE term >= ? LIMIT 1`, lowerBound)
      .toArray();
    if (!nextRow?.term.startsWith(word)) return completions;
    completions.push(nextRow.term);
  }
  return undefined;
}

export const buildOrExpression = (expressions: string[]) => `(${expressions.join(" OR ")})`;

/**
 * Returns an FTS5 expression equivalent to `buildFtsPhrase(word)`. `vocabularyTable` names an fts5vocab table of type
 * `instance`.
 */
export function buildPrefixExpression(actor: Actor, vocabularyTable: string, word: string): string {
  const completions = findWordCompletions(actor, vocabularyTable, word);
  return completions ? buildOrExpression(completions.map((completion) => `"${completion}"`)) : buildFtsPhrase(word);
}
