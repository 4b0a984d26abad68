import type { Caller } from "../core/caller.ts";
import type { FileExtraction, FileRecord } from "./schemas.ts";

export interface WorkspaceFileCalls {
  /**
   * Counts the file against the storage quota, once per `fileId`. Applies the same checks as any other start of Discuss
   * work.
   */
  reserveStorage(input: { caller: Caller; fileId: string; bytes: number }): null;
  releaseStorage(input: { fileId: string }): null;
}

export interface UploadReservationRequest {
  caller: Caller;
  id: string;
  filename: string;
  bytes: number;
  sha256: string;
}

export interface ConversationFileCalls {
  reserveUpload(input: UploadReservationRequest): FileRecord;
  findFile(input: { id: string }): FileRecord & { sha256: string };
  finishUpload(input: { id: string; contentType: string; extraction: FileExtraction }): FileRecord;
  /** Returns once no reader can access the file. Outbox jobs then delete its R2 objects and release its quota. */
  discardFile(input: { id: string }): null;
}
