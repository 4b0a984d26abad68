import type { FilePassage } from "../../../shared/api/files/schemas.ts";

export type NumberedPassage = [passage: FilePassage, number: number];

const MAX_TERMS = 12;
/** The maximum number of passages retained for each combination of matched terms. */
const MAX_PASSAGES_PER_GROUP = 8;

const normalizeText = (text: string) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").toLowerCase();

/** Returns the whole `query`, followed by its words. Scripts without spaces are segmented by dictionary. */
function extractSearchTerms(query: string): string[] {
  const phrase = normalizeText(query).trim();
  const segments = [...new Intl.Segmenter("en", { granularity: "word" }).segment(phrase)];
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  return [...new Set([phrase, ...words])].slice(0, MAX_TERMS);
}

/** Ranks `passages` in one pass with bounded memory. Terms are weighted by their inverse frequency in the file. */
export async function searchPassages(passages: AsyncIterable<NumberedPassage>, query: string) {
  const terms = extractSearchTerms(query);
  const termFrequencies = new Map<string, number>();
  const groups = new Map<string, { terms: string[]; passages: NumberedPassage[] }>();
  let passageCount = 0;
  let matchCount = 0;
  for await (const numberedPassage of passages) {
    passageCount++;
    const text = normalizeText(`${numberedPassage[0].location} ${numberedPassage[0].text}`);
    const matchedTerms = terms.filter((term) => text.includes(term));
    if (matchedTerms.length === 0) continue;
    matchCount++;
    for (const term of matchedTerms) termFrequencies.set(term, (termFrequencies.get(term) ?? 0) + 1);
    const key = matchedTerms.join("\n");
    const group = groups.getOrInsert(key, { terms: matchedTerms, passages: [] });
    if (group.passages.length < MAX_PASSAGES_PER_GROUP) group.passages.push(numberedPassage);
  }
  const scoreTerms = (matchedTerms: string[]) =>
    matchedTerms.reduce((sum, term) => sum + Math.log(1 + passageCount / (termFrequencies.get(term) ?? 1)), 0);
  const rankedGroups = [...groups.values()].sort((a, b) => scoreTerms(b.terms) - scoreTerms(a.terms));
  return { matchCount, rankedPassages: rankedGroups.flatMap((group) => group.passages) };
}
