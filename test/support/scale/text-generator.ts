export const COMMON_WORDS = `the and for that with this from have will should when after before customer report release
  issue change update review request service account payment invoice message problem version support project config
  search export import design screen button server client mobile billing meeting question answer decision deadline
  contract process product content connect complete program present provide`.split(/\s+/);

const SYLLABLES = "con pro re in de com pre ter ment ing er al ly tion ver sta ble port ser cus ma ti lo ne pa".split(
  " ",
);
const RARE_WORD_COUNT = 15_000;

/** Returns a deterministic generator of numbers in [0, 1) for `seed` (Park-Miller). */
export function createSeededRandom(seed) {
  let state = seed * 7919 + 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

const buildWord = (index) => SYLLABLES[index % 25] + (index < 25 ? "" : buildWord(Math.floor(index / 25)));
const vocabulary = [...COMMON_WORDS, ...Array.from({ length: RARE_WORD_COUNT }, (_, index) => buildWord(index + 25))];

/** Generates `wordCount` words with a Zipf distribution, as in real text. Many of the words share a prefix. */
export const generateText = (random, wordCount) =>
  Array.from({ length: wordCount }, () => vocabulary[Math.floor(vocabulary.length ** random()) - 1]).join(" ");

/** Queries that each exercise a different worst case of the search index. */
export const searchQueries = {
  "a rare word": "zeppelin",
  "a common word": "customer",
  "a word that is nowhere": "xylophone",
  "a dozen common words": COMMON_WORDS.slice(0, 12).join(" "),
  "a dozen words that never meet": COMMON_WORDS.slice(36, 48).join(" "),
  "two letters": "co",
  "six short prefixes": "th co pr re in de",
  "the start of many words": "conp",
  Japanese: "東京",
};

/** Returns the rare words of `searchQueries` for exactly 20 of `count` indexes, and "" for the rest. */
export const getRareWords = (index, count) => (index % (count / 20) === 7 ? " zeppelin 東京の事務所" : "");
