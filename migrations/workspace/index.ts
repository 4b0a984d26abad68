import initial from "./0000_initial.sql";
import cachedTokens from "./0001_cached_tokens.sql";

export default [initial, cachedTokens];
