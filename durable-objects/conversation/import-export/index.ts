import { eq } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { exportLimits } from "../../../shared/api/import-export/limits.ts";
import type { ImportedMessage } from "../../../shared/api/import-export/rpc.ts";
import { HOUR } from "../../../shared/utilities/time.ts";
import { createPlaceholders, definePreparedStatements } from "../../actor/actor.ts";
import { runIdempotently } from "../../actor/idempotency.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import type { ConversationActor } from "../context.ts";
import { defineConversationFeature } from "../feature.ts";
import { indexNextBatch, scheduleHistoryIndexing } from "../memory/history-index.ts";
import { listMessagesAfter, storedReadState } from "../messages/pages.ts";
import {
  appendMessage,
  getLastMessagePosition,
  insertConversationMessage,
  toConversationMessage,
} from "../messages/store.ts";
import { stagedMessages } from "./schema.ts";

const getStageStatement = definePreparedStatements((db) =>
  db.insert(stagedMessages).values(createPlaceholders(stagedMessages)).onConflictDoNothing().prepare(),
);

function deleteStagedImport(conversation: ConversationActor, importId: string): null {
  conversation.db.delete(stagedMessages).where(eq(stagedMessages.importId, importId)).run();
  importExpiryTimer.cancel(conversation, importId);
  return null;
}

const importExpiryTimer = defineTimerJob<ConversationActor>(
  "history.abandon",
  (conversation, _, importId): void => void deleteStagedImport(conversation, importId),
);

function requireEmptyConversation(conversation: ConversationActor): void {
  if (getLastMessagePosition(conversation).sequence === 0) return;
  throw new RequestError(
    "conflict",
    "This conversation already has messages. History is imported only into an empty one.",
  );
}

function commitImport(conversation: ConversationActor, importId: string, expectedCount: number): null {
  requireEmptyConversation(conversation);
  // Uses a SQL cursor, because Drizzle would load the whole history into memory.
  const stagedRows = conversation.sql.exec<Omit<ImportedMessage, "line">>(
    "SELECT role, content, created_at AS createdAt FROM staged_messages WHERE import_id = ? ORDER BY created_at, line",
    importId,
  );
  let writtenCount = 0;
  // Only the last message is published. Connected clients load the others through normal history pagination.
  for (const message of stagedRows)
    (++writtenCount === expectedCount ? appendMessage : insertConversationMessage)(conversation, message);
  if (writtenCount !== expectedCount)
    throw new RequestError("conflict", "The import paused for too long. Send the file again.");
  const { sequence, incomingCount } = getLastMessagePosition(conversation);
  storedReadState.set(conversation, { sequence, incomingCount, revision: 2 });
  scheduleHistoryIndexing(conversation);
  return deleteStagedImport(conversation, importId);
}

export const historyTransferFeature = defineConversationFeature({
  jobs: [importExpiryTimer],
  calls: {
    listHistoryAfter: (conversation, { sequence }) =>
      listMessagesAfter(conversation, sequence, exportLimits.historyPage).map(toConversationMessage),
    stageHistory(conversation, { importId, messages }) {
      requireEmptyConversation(conversation);
      for (const message of messages) getStageStatement(conversation).run({ importId, ...message });
      importExpiryTimer.schedule(conversation, importId, conversation.now() + HOUR, null);
      return null;
    },
    commitHistory: (conversation, { importId, count: expectedCount }) =>
      runIdempotently(conversation, `history ${importId}`, null, () =>
        commitImport(conversation, importId, expectedCount),
      ),
    indexHistory: indexNextBatch,
    discardStagedHistory: (conversation, { importId }) => deleteStagedImport(conversation, importId),
  },
});
