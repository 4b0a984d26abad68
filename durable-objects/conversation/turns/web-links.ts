import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { WebLinksPart } from "../../../shared/api/discuss/parts.ts";
import type { TurnAttempt } from "./attempt.ts";

/** Parentheses are part of a URL only in balanced pairs, and trailing punctuation never is. */
const URL_PATTERN = /(?:https?:\/\/|mailto:)(?:[^\s<>()[\]"`]|\([^\s()]*\))+(?<![.,;:!?*_'])/gi;

/**
 * Lists the URLs in `text` that also occur in a tool result or a trusted prompt text. A URL invented by the model could
 * exfiltrate private data.
 */
export function buildWebLinksParts(
  { journal, trustedPromptTexts, isModelTurn }: TurnAttempt,
  text: string,
): WebLinksPart[] {
  const answerUrls = new Set(text.match(URL_PATTERN));
  if (answerUrls.size === 0) return [];
  const trustedText = [
    ...trustedPromptTexts,
    ...journal.map(({ result }) => (result?.failed ? "" : result?.text)),
  ].join("\n");
  const urls = [...answerUrls]
    .filter((url) => !isModelTurn || trustedText.includes(url))
    .slice(0, discussLimits.linksPerAnswer);
  return urls.length > 0 ? [{ type: "web_links", urls }] : [];
}
