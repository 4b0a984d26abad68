/** Returns the first `maxLength` UTF-16 code units of `text`, or one fewer if the cut would split a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const lastCodeUnit = text.charCodeAt(maxLength - 1);
  return text.slice(0, lastCodeUnit >= 0xd800 && lastCodeUnit <= 0xdbff ? maxLength - 1 : maxLength);
}

/** Truncates `text` to at most `maxLength` UTF-16 code units, ending with an ellipsis if it was truncated. */
export const truncateWithEllipsis = (text: string, maxLength: number) =>
  text.length <= maxLength ? text : `${truncateText(text, maxLength - 1)}…`;

/** Collapses whitespace and escapes Markdown syntax, so that `text` renders literally on one line. */
export const escapeMarkdown = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|~&]/g, "\\$&");

export const formatCount = (count: number, singularNoun: string, pluralNoun = `${singularNoun}s`) =>
  `${count} ${count === 1 ? singularNoun : pluralNoun}`;

/**
 * Returns the first `count` code points of `text`. A code point is at most two UTF-16 code units, so only a prefix of
 * `text` is split.
 */
export const takeCodePoints = (text: string, count: number) => [...text.slice(0, 2 * count)].slice(0, count).join("");

/** Removes NUL characters and replaces unpaired surrogates, neither of which SQLite stores unchanged. */
export const sanitizeForStorage = (text: string) => text.replaceAll("\0", "").toWellFormed();
