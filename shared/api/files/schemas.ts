import { z } from "zod";
import { idSchema, timestampSchema } from "../core/schemas.ts";

export const fileRecordSchema = z.object({
  id: idSchema,
  filename: z.string(),
  content_length: z.int(),
  content_type: z.string(),
  scan_state: z.enum(["pending", "clean"]).describe("`clean` once its checksum and type are verified"),
  created_at: timestampSchema,
  expires_at: timestampSchema.nullable().describe("Null once it has been sent"),
  text_chars: z.int().describe("How much text was found in it"),
  notice: z.string().nullable().describe("What was left unread"),
});
export type FileRecord = z.infer<typeof fileRecordSchema>;

export const uploadReservationSchema = z.object({
  upload_id: idSchema,
  upload_url: z.url(),
  method: z.literal("PUT"),
  required_headers: z.record(z.string(), z.string()),
  expires_at: timestampSchema,
  content_length: z.int(),
});

export const fileLinkSchema = z.object({ url: z.url(), expires_at: timestampSchema });

export const storageUsageSchema = z.object({
  limit_bytes: z.int(),
  used_bytes: z.int(),
  per_object_limit_bytes: z.int(),
});

export type AttachedFile = Pick<FileRecord, "id" | "filename" | "content_length" | "content_type">;

export type AttachmentsPart = { type: "attachments"; files: AttachedFile[] };

/** A chunk of a file's text: the unit that the assistant searches and paginates. */
export interface FilePassage {
  /** The passage's location, such as "Page 3". Empty if the file has no such divisions. */
  location: string;
  /** A table's header row, repeated in each passage that continues the table. */
  header?: string;
  text: string;
}

/** The summary of a file's extracted text, small enough for its database row. The full text is in R2. */
export interface FileExtraction {
  passages: number;
  chars: number;
  /** The first passages, enough to fill the file's share of a prompt. */
  initialPassages: FilePassage[];
  /** The PDF pages that are stored as images. */
  picturePages: number[];
  notice?: string;
}
