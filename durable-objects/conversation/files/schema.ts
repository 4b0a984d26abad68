import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { FileExtraction } from "../../../shared/api/files/schemas.ts";
import { passageKeys } from "../../../shared/server/files/passage-keys.ts";
import { createKeyMapping } from "../../../shared/utilities/key-mapping.ts";
import { defineMappedJsonColumn } from "../json-column.ts";

const extractionKeys = createKeyMapping<Omit<FileExtraction, "initialPassages"> & { initialPassages: object[] }>({
  initialPassages: "opening",
});

const extractionMapping = {
  toStored: (extraction: FileExtraction) =>
    extractionKeys.toStored({ ...extraction, initialPassages: extraction.initialPassages.map(passageKeys.toStored) }),
  fromStored(stored: object): FileExtraction {
    const extraction = extractionKeys.fromStored(stored);
    return { ...extraction, initialPassages: extraction.initialPassages.map(passageKeys.fromStored) };
  },
};

export const conversationFiles = sqliteTable(
  "files",
  {
    id: text("id").primaryKey(),
    filename: text("filename").notNull(),
    bytes: integer("bytes").notNull(),
    sha256: text("sha256").notNull(),
    contentType: text("content_type").notNull(),
    createdAt: integer("created_at").notNull(),
    sentAt: integer("sent_at"),
    /** The id of the latest message that the file was attached to. */
    messageId: text("message_id"),
    /** The extracted content. Null until the upload is complete. */
    extraction: defineMappedJsonColumn("reading", extractionMapping),
  },
  (table) => [index("files_sent").on(table.sentAt)],
);

export type ConversationFileRow = typeof conversationFiles.$inferSelect;
