import { hash } from "node:crypto";

const CHARACTERS_PER_TOKEN = 4;
const IMAGE_TOKENS = 256;
/** Anthropic searches this many blocks before a breakpoint for a cache entry. */
const CACHE_LOOKBACK_BLOCKS = 20;

/** Counts the tokens in the strings that `value` contains. An image has a fixed cost. */
export function countTokens(value) {
  if (typeof value === "string") return Math.ceil(value.length / CHARACTERS_PER_TOKEN);
  if (!value || typeof value !== "object") return 0;
  if (value.image_url || value.inlineData || value.type === "image") return IMAGE_TOKENS;
  return Object.values(value).reduce((total, child) => total + countTokens(child), 0);
}

/**
 * Returns the hash and token count of each prefix of a prompt. `segments` are `{value, messageIndex?, isBreakpoint?}`
 * in the order that the model reads them: tools, system text, messages.
 */
export function buildPrefixes(model, segments) {
  let prefix = { hash: model, tokenCount: 0 };
  return segments.map(({ value, messageIndex = -1, isBreakpoint = false }) => {
    prefix = {
      hash: hash("sha256", prefix.hash + JSON.stringify(value)),
      tokenCount: prefix.tokenCount + countTokens(value),
      messageIndex,
      isBreakpoint,
    };
    return prefix;
  });
}

export const getPrefixBefore = (prefixes, messageIndex) =>
  prefixes.findLast((prefix) => prefix.messageIndex < messageIndex);

/**
 * Reads and updates a prompt cache, and returns `{input, cached, cacheWrite}` in tokens. An automatic cache stores every
 * prefix. With `requiresBreakpoints`, only prefixes that end at a `cache_control` are stored.
 */
export function applyPromptCache(cachedHashes, prefixes, { requiresBreakpoints, minCacheTokens = 0 }) {
  const isNearBreakpoint = (index) =>
    prefixes.slice(index, index + CACHE_LOOKBACK_BLOCKS + 1).some((prefix) => prefix.isBreakpoint);
  const cached =
    prefixes.findLast(
      (prefix, index) => cachedHashes.has(prefix.hash) && (!requiresBreakpoints || isNearBreakpoint(index)),
    )?.tokenCount ?? 0;
  const storedPrefixes = prefixes.filter(
    ({ tokenCount, isBreakpoint }) => tokenCount >= minCacheTokens && (isBreakpoint || !requiresBreakpoints),
  );
  for (const prefix of storedPrefixes) cachedHashes.add(prefix.hash);
  const cacheWrite = requiresBreakpoints ? (storedPrefixes.at(-1)?.tokenCount ?? cached) - cached : 0;
  return { input: prefixes.at(-1).tokenCount, cached, cacheWrite };
}
