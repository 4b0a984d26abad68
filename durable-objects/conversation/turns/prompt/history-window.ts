import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import { estimateTotalTokens, sumNumbers } from "../../../../shared/server/models/tokens.ts";
import type { ModelMessage } from "../../../../shared/server/models/types.ts";
import { toModelHistory } from "../../messages/model-history.ts";
import { listMessagesBefore } from "../../messages/pages.ts";
import type { ConversationMessageRow } from "../../messages/schema.ts";
import type { TurnAttempt } from "../attempt.ts";
import { formatUserText } from "./message-context.ts";
import type { MessageContext } from "./schema.ts";
import { getWindowStart, loadMessageContexts } from "./store.ts";

export interface HistoryEntry {
  row: ConversationMessageRow;
  context?: MessageContext;
  /** Empty for a response that is pending or has no text. */
  messages: ModelMessage[];
}

/** The history is compacted when it exceeds the first share of the message capacity, and then fits the second. */
const MAX_HISTORY_SHARE = 2 / 3;
const COMPACTED_HISTORY_SHARE = 1 / 4;

/** Loads the messages in the window that precede the turn's request, and the stored contexts of the window. */
export function loadHistoryWindow({ conversation, row: { requestSequence } }: TurnAttempt) {
  const windowStart = getWindowStart(conversation);
  // A regeneration or a late decision can belong to a request that the window has passed.
  const start =
    requestSequence >= windowStart ? windowStart : Math.max(1, requestSequence - discussLimits.recentMessages);
  const isOverLimit = requestSequence - start > discussLimits.historyMessages;
  const messageCount = isOverLimit ? discussLimits.recentMessages : requestSequence - start;
  const contexts = loadMessageContexts(conversation, start);
  const entries = listMessagesBefore(conversation, requestSequence, messageCount).map((row): HistoryEntry => {
    const context = row.role === "user" ? contexts.get(row.sequence) : undefined;
    const messages = toModelHistory([row]);
    return {
      row,
      context,
      messages: context
        ? messages.map(({ text }) => ({ role: "user", text: formatUserText(context, text) }))
        : messages,
    };
  });
  return { windowStart, entries, contexts };
}

/** Returns `entries` unchanged if they fit `capacity`, and otherwise few enough that the next turns will fit too. */
export function compactHistory(entries: HistoryEntry[], capacity: number): HistoryEntry[] {
  const tokenCounts = entries.map(({ messages }) => estimateTotalTokens(messages));
  if (sumNumbers(tokenCounts) <= capacity * MAX_HISTORY_SHARE) return entries;
  let tokenCount = 0;
  const lastDroppedIndex = tokenCounts.findLastIndex((entryTokens) => {
    tokenCount += entryTokens;
    return tokenCount > capacity * COMPACTED_HISTORY_SHARE;
  });
  // A follow-up needs the last exchange. `fitPrompt` drops it only if it does not fit at all.
  return entries.slice(Math.min(lastDroppedIndex + 1, Math.max(0, entries.length - 2)));
}
