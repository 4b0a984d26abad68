import { extractSearchWords, toIndexedText } from "../../../shared/api/core/search-text.ts";
import type { Actor } from "../../actor/actor.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { buildPrefixExpression } from "../../sql/prefix-search.ts";
import { listMessagesAfter } from "../messages/pages.ts";
import type { ConversationMessageRow } from "../messages/schema.ts";
import { findMessageBySequence, getLastMessagePosition } from "../messages/store.ts";
import type { AssistantPlugin } from "../plugin.ts";

/** Messages are indexed in batches, which writes far fewer rows. A search first indexes any remaining messages. */
const MIN_BATCH_SIZE = 32;
const MAX_BATCH_SIZE = 500;

/**
 * All messages up to this sequence number are indexed, except responses that were pending. Those are indexed when they
 * finish.
 */
const lastIndexedSequence = defineStoredValue<number>("history_indexed");

function indexMessage(
  { sql }: Actor,
  { sequence, content }: Pick<ConversationMessageRow, "sequence" | "content">,
): void {
  if (content) sql.exec("INSERT INTO history_index (rowid, text) VALUES (?, ?)", sequence, toIndexedText(content));
}

/**
 * Updates the index after a finished message's text was replaced. A contentless FTS5 table needs the previous text to
 * delete an entry.
 */
export function reindexMessage(
  conversation: Actor,
  previousRow: ConversationMessageRow,
  updatedRow: ConversationMessageRow,
): void {
  if (previousRow.sequence > (lastIndexedSequence.get(conversation) ?? 0)) return;
  const deleteStatement =
    "INSERT INTO history_index (history_index, rowid, text) VALUES ('delete', CAST(? AS INTEGER), ?)";
  conversation.sql.exec(deleteStatement, previousRow.sequence, toIndexedText(previousRow.content));
  indexMessage(conversation, updatedRow);
}

const countUnindexedMessages = (conversation: Actor) =>
  getLastMessagePosition(conversation).sequence - (lastIndexedSequence.get(conversation) ?? 0);

function indexBatch(conversation: Actor): void {
  const rows = listMessagesAfter(conversation, lastIndexedSequence.get(conversation) ?? 0, MAX_BATCH_SIZE);
  for (const row of rows) indexMessage(conversation, row);
  lastIndexedSequence.set(conversation, rows.at(-1)?.sequence ?? getLastMessagePosition(conversation).sequence);
}

/** Indexes one batch. Returns true if unindexed messages remain. */
export function indexNextBatch(conversation: Actor): boolean {
  indexBatch(conversation);
  return countUnindexedMessages(conversation) > 0;
}

export const historyIndexTimer = defineTimerJob("history.index", (conversation): void => {
  if (indexNextBatch(conversation)) scheduleHistoryIndexing(conversation);
});

/** Schedules background indexing after a bulk insert, such as an import. */
export const scheduleHistoryIndexing = (conversation: Actor) =>
  historyIndexTimer.schedule(conversation, "", conversation.now(), null);

export const historyIndexPlugin: AssistantPlugin = {
  onResponse(conversation, response) {
    const unindexedCount = response.sequence - (lastIndexedSequence.get(conversation) ?? 0);
    if (unindexedCount <= 0) indexMessage(conversation, response);
    else if (unindexedCount > MAX_BATCH_SIZE) scheduleHistoryIndexing(conversation);
    else if (unindexedCount >= MIN_BATCH_SIZE) indexBatch(conversation);
  },
};

/**
 * Returns the messages with a sequence number below `before` that contain all (`AND`) or any (`OR`) words of
 * `searchText`, newest first.
 */
export function searchHistory(
  conversation: Actor,
  searchText: string,
  operator: "AND" | "OR",
  before: number,
  limit: number,
): ConversationMessageRow[] {
  while (countUnindexedMessages(conversation) > 0) conversation.transaction(() => indexBatch(conversation));
  const matchExpression = [...new Set(extractSearchWords(searchText))]
    .map((word) => buildPrefixExpression(conversation, "history_words", word))
    .join(` ${operator} `);
  if (!matchExpression) return [];
  const query =
    "SELECT rowid FROM history_index WHERE history_index MATCH ? AND rowid < CAST(? AS INTEGER) ORDER BY rowid DESC LIMIT ?";
  const hits = conversation.sql.exec<{ rowid: number }>(query, matchExpression, before, limit).toArray();
  return hits.flatMap(({ rowid }) => findMessageBySequence(conversation, rowid) ?? []);
}
