import { defineConversationFeature } from "../feature.ts";
import { toMessagePage } from "../messages/pages.ts";
import { historyIndexPlugin, historyIndexTimer, searchHistory } from "./history-index.ts";
import { notesPlugin } from "./notes.ts";
import { recallHistoryTool } from "./recall.ts";
import { historySummaryJob, historySummaryPlugin } from "./summary.ts";

export const memoryFeature = defineConversationFeature({
  jobs: [historyIndexTimer, historySummaryJob],
  plugins: [notesPlugin, historySummaryPlugin, historyIndexPlugin, { tools: [recallHistoryTool] }],
  handlers: {
    "discuss.message.search"(context, { q, before = Number.MAX_SAFE_INTEGER, limit }) {
      const hits = searchHistory(context, q, "AND", before, limit + 1);
      return toMessagePage(context, hits.slice(0, limit).reverse(), hits.length > limit);
    },
  },
});
