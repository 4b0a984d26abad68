import { createInvalidRequestError } from "../../../shared/api/core/errors.ts";
import { normalizeSearchText } from "../../../shared/api/core/search-text.ts";

const LEADING_CONTEXT_CHARS = 100;
/** Folding is slow, so accent-insensitive matching covers only this many leading characters. */
const MAX_FOLDED_CHARS = 20_000;

/**
 * Returns the offset of `quote`, which must occur exactly once in `text`. `field` names the input in the error message.
 */
export function locateQuote(text: string, quote: string, field: string): number {
  const offset = text.indexOf(quote);
  if (offset < 0) throw createInvalidRequestError(`${field}: That is not in the current text.`);
  if (text.includes(quote, offset + 1))
    throw createInvalidRequestError(`${field}: That occurs more than once. Quote more of it.`);
  return offset;
}

/**
 * Returns the offset of the first of the folded `words` in `text`. The offset is approximate, because folding can
 * change the text's length.
 */
export function findFirstMatchOffset(text: string, words: string[]): number {
  const wordPattern = new RegExp(words.join("|"), "i");
  const unfoldedOffset = text.search(wordPattern);
  return unfoldedOffset >= 0
    ? unfoldedOffset
    : Math.max(0, normalizeSearchText(text.slice(0, MAX_FOLDED_CHARS)).search(wordPattern));
}

/** Returns the paragraph that contains the most `words`, truncated to `maxLength` around the first match. */
export function findBestPassage(
  text: string,
  words: string[],
  maxLength: number,
): { offset: number; quote: string } | undefined {
  let bestPassage: { offset: number; quote: string; score: number } | undefined;
  for (const { 0: quote, index: offset } of text.matchAll(/\S.*(?:\r?\n[ \t]*\S.*)*/g)) {
    const foldedQuote = normalizeSearchText(quote);
    const score = words.filter((word) => foldedQuote.includes(word)).length;
    if (!bestPassage || score > bestPassage.score) bestPassage = { offset, quote, score };
  }
  if (!bestPassage || bestPassage.quote.length <= maxLength) return bestPassage;
  const start = Math.max(0, findFirstMatchOffset(bestPassage.quote, words) - LEADING_CONTEXT_CHARS);
  const excerpt = bestPassage.quote.slice(start, start + maxLength);
  const wellFormedExcerpt = excerpt.replace(/\p{Surrogate}/gu, "");
  return { offset: bestPassage.offset + start + excerpt.indexOf(wellFormedExcerpt), quote: wellFormedExcerpt };
}
