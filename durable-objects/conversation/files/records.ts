import { count, eq, isNull } from "drizzle-orm";
import { createInvalidRequestError, RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import type { SendBody } from "../../../shared/api/discuss/schemas.ts";
import { fileLimits, MIB } from "../../../shared/api/files/limits.ts";
import type { AttachmentsPart, FileRecord } from "../../../shared/api/files/schemas.ts";
import { deleteFileObjects } from "../../../shared/server/files/storage.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { formatNullableTimestamp, formatTimestamp, HOUR } from "../../../shared/utilities/time.ts";
import { defineOutboxJob, defineTimerJob } from "../../actor/jobs.ts";
import type { ConversationActor } from "../context.ts";
import { defineConversationFeature } from "../feature.ts";
import { type ConversationFileRow, conversationFiles } from "./schema.ts";

const getExpiryTime = (row: ConversationFileRow) => (row.sentAt === null ? row.createdAt + fileLimits.unsentMs : null);

/** Compares the expiry time with the clock, because the expiry timer can fire late. */
export function findFile(conversation: ConversationActor, id: string): ConversationFileRow | undefined {
  const row = conversation.db.select().from(conversationFiles).where(eq(conversationFiles.id, id)).get();
  return row && (getExpiryTime(row) ?? Number.POSITIVE_INFINITY) > conversation.now() ? row : undefined;
}

const requireFile = (conversation: ConversationActor, id: string) =>
  requireFound(findFile(conversation, id), "That file");

const toFileRecord = (row: ConversationFileRow): FileRecord => ({
  id: row.id,
  filename: row.filename,
  content_length: row.bytes,
  content_type: row.contentType,
  scan_state: row.extraction ? "clean" : "pending",
  created_at: formatTimestamp(row.createdAt),
  expires_at: formatNullableTimestamp(getExpiryTime(row)),
  text_chars: row.extraction?.chars ?? 0,
  notice: row.extraction?.notice ?? null,
});

const fileRemovalJob = defineOutboxJob<ConversationActor, { id: string }>(
  "file.remove",
  async (conversation, { id }) => {
    // A failed reservation may since have been retried successfully with the same `id`.
    if (findFile(conversation, id)) return;
    await deleteFileObjects(conversation.env, conversation, id);
    await getWorkspaceStub(conversation.env, conversation.workspaceId).releaseStorage({ fileId: id });
  },
);

function deleteFile(conversation: ConversationActor, id: string): null {
  const row = conversation.db.delete(conversationFiles).where(eq(conversationFiles.id, id)).returning().get();
  if (!row) return null;
  fileExpiryTimer.cancel(conversation, id);
  fileRemovalJob.enqueue(conversation, id, { id });
  // An R2 write that is still in flight can complete after the first removal.
  if (row.sentAt === null) fileRemovalJob.scheduleRedelivery(conversation, id, { id }, HOUR);
  return null;
}

const fileExpiryTimer = defineTimerJob<ConversationActor>(
  "file.expire",
  (conversation, _, id): void => void deleteFile(conversation, id),
);

async function deleteFileAndFlush(conversation: ConversationActor, id: string): Promise<null> {
  deleteFile(conversation, id);
  // Yield so that the enclosing transaction commits, which starts the removal job.
  await null;
  await fileRemovalJob.flush(conversation, id);
  return null;
}

function attachFiles(
  conversation: ConversationActor,
  { attachment_ids = [] }: SendBody,
  messageId: string,
): AttachmentsPart[] {
  if (attachment_ids.length === 0) return [];
  const rows = attachment_ids.map((id) => requireFound(findFile(conversation, id), "An attached file"));
  const incompleteUpload = rows.find((row) => !row.extraction);
  if (incompleteUpload)
    throw new RequestError("conflict", `The upload of ${incompleteUpload.filename} has not been completed.`);
  if (rows.reduce((sum, row) => sum + row.bytes, 0) > fileLimits.messageBytes) {
    throw createInvalidRequestError(
      `The files of one message may be ${fileLimits.messageBytes / MIB} MiB together at most.`,
    );
  }
  for (const { id } of rows) {
    conversation.db
      .update(conversationFiles)
      .set({ sentAt: conversation.now(), messageId })
      .where(eq(conversationFiles.id, id))
      .run();
    fileExpiryTimer.cancel(conversation, id);
  }
  const attachments = rows
    .map(toFileRecord)
    .map(({ id, filename, content_length, content_type }) => ({ id, filename, content_length, content_type }));
  return [{ type: "attachments", files: attachments }];
}

function requireUnsentFileCapacity({ db }: ConversationActor): void {
  const unsentCount =
    db.select({ files: count() }).from(conversationFiles).where(isNull(conversationFiles.sentAt)).get()?.files ?? 0;
  if (unsentCount < fileLimits.unsentFiles) return;
  throw new RequestError(
    "limit_reached",
    `You have ${unsentCount} files that were never sent. Send or delete some first.`,
  );
}

export const fileRecordsFeature = defineConversationFeature({
  jobs: [fileRemovalJob, fileExpiryTimer],
  plugins: [{ onSend: attachFiles, onErase: (conversation) => deleteFileObjects(conversation.env, conversation) }],
  calls: {
    // The row and its expiry timer are written first, so that any later failure is cleaned up.
    async reserveUpload(conversation, { caller, ...upload }) {
      const { id, bytes } = upload;
      if (!findFile(conversation, id)) {
        requireUnsentFileCapacity(conversation);
        const createdAt = conversation.now();
        const contentType = "application/octet-stream";
        conversation.db
          .insert(conversationFiles)
          .values({ ...upload, contentType, createdAt })
          .run();
        fileExpiryTimer.schedule(conversation, id, createdAt + fileLimits.unsentMs, null);
      }
      try {
        await getWorkspaceStub(conversation.env, conversation.workspaceId).reserveStorage({
          caller,
          fileId: id,
          bytes,
        });
      } catch (error) {
        // A duplicate of this call can arrive late and be rejected after the upload is complete; do not delete the file
        // then.
        if (error instanceof RequestError && !findFile(conversation, id)?.extraction)
          conversation.transaction(() => deleteFile(conversation, id));
        throw error;
      }
      return toFileRecord(requireFile(conversation, id));
    },
    findFile(conversation, { id }) {
      const row = requireFile(conversation, id);
      return { ...toFileRecord(row), sha256: row.sha256 };
    },
    finishUpload(conversation, { id, ...extractedFields }) {
      conversation.db.update(conversationFiles).set(extractedFields).where(eq(conversationFiles.id, id)).run();
      return toFileRecord(requireFile(conversation, id));
    },
    discardFile: (conversation, { id }) => deleteFileAndFlush(conversation, id),
  },
  handlers: {
    "discuss.file.get": (context, { file_id }) => toFileRecord(requireFile(context, file_id)),
    "discuss.file.delete": (context, { file_id }) => deleteFileAndFlush(context, requireFile(context, file_id).id),
    "discuss.upload.cancel"(context, { upload_id }) {
      if (!requireFound(findFile(context, upload_id), "That upload").extraction)
        return deleteFileAndFlush(context, upload_id);
      throw new RequestError("conflict", "That upload is complete. Delete the file instead.");
    },
  },
});
