// This module tokenizes text itself, and FTS5 tables use `tokenize = 'ascii'`, which leaves those terms unchanged.
// SQLite's built-in tokenizers either miss two-character words such as 東京 or treat a whole Japanese sentence as one
// word.

const UNSPACED_SCRIPT_CLASS = String.raw`[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]&&[\p{L}\p{N}\p{M}]]`;
const SEARCH_WORD_PATTERN = new RegExp(
  String.raw`${UNSPACED_SCRIPT_CLASS}+|[[\p{L}\p{N}\p{M}]--${UNSPACED_SCRIPT_CLASS}]+|\p{Extended_Pictographic}`,
  "gv",
);
const UNSPACED_SCRIPT_PATTERN = new RegExp(`^${UNSPACED_SCRIPT_CLASS}`, "v");
const DIACRITIC_PATTERN = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|\p{Variation_Selector}/gu;

/** Removes differences of case, width and accent. */
export const normalizeSearchText = (text: string) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(DIACRITIC_PATTERN, "")
    .replaceAll("ς", "σ")
    .replaceAll("ß", "ss")
    .normalize("NFC");

/** Returns the normalized words of `text`. A sequence of characters in a script without spaces counts as one word. */
export const extractSearchWords = (text: string): string[] =>
  normalizeSearchText(text).match(SEARCH_WORD_PATTERN) ?? [];

/** Pairs each character of `word` with the next, so that any substring can be matched as a phrase of bigrams. */
const toBigrams = (word: string) =>
  [...word].map((character, index, characters) => character + (characters[index + 1] ?? ""));

const toSearchTerms = (word: string) => (UNSPACED_SCRIPT_PATTERN.test(word) ? toBigrams(word).join(" ") : word);

/** Returns the terms of `text` in the form stored in an FTS5 column. */
export const toIndexedText = (text: string) => extractSearchWords(text).map(toSearchTerms).join(" ");

/**
 * Returns an FTS5 phrase for a `word` from `extractSearchWords`. It also matches longer words with that prefix. `word`
 * cannot inject FTS5 syntax.
 */
export function buildFtsPhrase(word: string): string {
  if (!UNSPACED_SCRIPT_PATTERN.test(word)) return word.length > 1 ? `"${word}"*` : `"${word}"`;
  const bigrams = toBigrams(word);
  return bigrams.length === 1 ? `"${word}"*` : `"${bigrams.slice(0, -1).join(" ")}"`;
}
