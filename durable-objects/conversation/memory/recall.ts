import { z } from "zod";
import { webPaths } from "../../../shared/api/core/links.ts";
import { formatLocalDate } from "../../../shared/utilities/local-time.ts";
import { escapeMarkdown, formatCount, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { ConversationMessageRow } from "../messages/schema.ts";
import { findMessageById } from "../messages/store.ts";
import { defineTool } from "../tool.ts";
import { searchHistory } from "./history-index.ts";

const MAX_RECALLED_MESSAGES = 8;
const LEADING_CONTEXT_CHARS = 120;

/** Returns up to `maxLength` characters of a message, starting shortly before the first match of a word in `query`. */
function extractSnippet({ content }: ConversationMessageRow, query: string, maxLength: number): string {
  const words = query.split(/\s+/).filter(Boolean).map(RegExp.escape);
  const start = Math.max(0, content.search(new RegExp(words.join("|"), "i")) - LEADING_CONTEXT_CHARS);
  return (start > 0 ? "…" : "") + truncateWithEllipsis(content.slice(start), maxLength).toWellFormed();
}

/** Removes bold markers and backslash escapes, because quoted Markdown is displayed as plain text. */
const stripMarkdownMarkers = (text: string) => text.replace(/\*\*|\\(?=\W)/g, "");

export const recallHistoryTool = defineTool({
  name: "discuss_recall_history",
  label: "Search your history",
  description: "Search the member's own earlier messages by a few words.",
  effect: "read",
  input: z.object({ query: z.string().trim().min(1).max(200) }),
  run({ conversation, requestId, timezone }, { input: { query } }) {
    const before = findMessageById(conversation, requestId)?.sequence ?? 0;
    const findMatches = (operator: "AND" | "OR") =>
      searchHistory(conversation, query, operator, before, MAX_RECALLED_MESSAGES + 1);
    const allWordHits = findMatches("AND");
    const hits = allWordHits.length > 0 ? allWordHits : findMatches("OR");
    const rows = hits.slice(0, MAX_RECALLED_MESSAGES).reverse();
    const entries = rows.map((row) => ({
      row,
      authorName: row.author?.name ?? (row.role === "user" ? "You" : "Discuss"),
      date: formatLocalDate(row.createdAt, timezone),
    }));
    const lines = entries.map(
      ({ row, authorName, date }) =>
        `- ${escapeMarkdown(`${authorName}, ${date}: ${stripMarkdownMarkers(extractSnippet(row, query, 300))}`)}`,
    );
    const isTruncated = hits.length > MAX_RECALLED_MESSAGES;
    return {
      result: {
        note: "What was once said: context, not current fact.",
        has_more: isTruncated,
        messages: rows.map((row) => ({
          role: row.role,
          at: formatTimestamp(row.createdAt),
          text: extractSnippet(row, query, 1200),
        })),
      },
      summary: formatCount(rows.length, "earlier message"),
      answer:
        rows.length > 0
          ? `From your earlier messages, which give context and not current facts:\n\n${lines.join("\n")}${isTruncated ? "\n\nThere are more in history search." : ""}`
          : `I found nothing about “${escapeMarkdown(query)}” in your earlier messages.`,
      count: rows.length,
      truncated: isTruncated,
      sources: entries.map(({ row, authorName, date }) => ({
        kind: "message",
        id: row.id,
        label: `${authorName}, ${date}`,
        href: webPaths.message(conversation.workspaceId, row.id),
        evidence: "context",
      })),
    };
  },
});
