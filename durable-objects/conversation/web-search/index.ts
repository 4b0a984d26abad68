import { z } from "zod";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { WebSearchPart } from "../../../shared/api/discuss/parts.ts";
import { escapeMarkdown, formatCount, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { defineConversationFeature } from "../feature.ts";
import type { AssistantPlugin } from "../plugin.ts";
import { createToolCallPlan, defineTool } from "../tool.ts";
import { getSearchServiceName, searchWeb, type WebResult } from "./services.ts";

/** Escapes `text` but preserves its HTML entities, which search services return and Markdown renders as characters. */
const escapeResultText = (text: string, maxLength: number) =>
  escapeMarkdown(truncateWithEllipsis(text, maxLength)).replace(/\\(&#?\w+;)/g, "$1");

function formatCitation({ title, url, snippet }: WebResult, index: number): string {
  return `${index + 1}. [${escapeResultText(title, 200)}](<${new URL(url).href}>)${snippet && `: ${escapeResultText(snippet, 400)}`}`;
}

/** Has no description, so a model cannot call it: only the member's `/search` command reaches the web. */
const webSearchTool = defineTool({
  name: "web_search",
  label: "Search the web",
  effect: "read",
  input: z.object({ service: z.string(), query: z.string() }),
  async run({ conversation, signal }, { key, input: { service, query } }) {
    const results = await searchWeb(conversation.env, service, query, signal);
    const part: WebSearchPart = {
      type: "web_search",
      provider: service,
      activities: [{ id: key, state: "completed", action: "search", queries: [query], url: null }],
    };
    return {
      result: null,
      summary: formatCount(results.length, "web result"),
      answer:
        results.length > 0
          ? `From the public web:\n\n${results.map(formatCitation).join("\n")}`
          : "The web search found nothing.",
      count: results.length,
      sources: results.map(({ title, url }) => ({
        kind: "web",
        id: url,
        label: truncateWithEllipsis(title, 200),
        href: url,
        evidence: "current",
      })),
      parts: [part],
    };
  },
});

const webSearchPlugin: AssistantPlugin = {
  tools: [webSearchTool],
  parseCommand({ conversation }, text) {
    const [command, query = ""] = /^\/search(?:\s+(.*))?$/is.exec(text) ?? [];
    if (!command) return undefined;
    const service = getSearchServiceName(conversation.env);
    if (!service)
      return {
        reply: "No web search service is configured. The operator can set `SEARCH_PROVIDER` to `brave` or `searxng`.",
      };
    if (!query) return { reply: "Say what to search the web for, as in `/search RFC 3339`." };
    if (query.length > discussLimits.webQueryChars || query.split(/\s+/).length > discussLimits.webQueryWords) {
      return {
        reply: `A web search can be ${discussLimits.webQueryChars} characters and ${discussLimits.webQueryWords} words at most.`,
      };
    }
    return createToolCallPlan(webSearchTool, { service, query });
  },
};

export const webSearchFeature = defineConversationFeature({ plugins: [webSearchPlugin] });
