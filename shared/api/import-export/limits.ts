import { MIB } from "../files/limits.ts";

export const backlogLimits = {
  /** The file's bytes, its decoded text and its rows are in memory at the same time. */
  fileBytes: 16 * MIB,
  rows: 50_000,
  /** Rows per Workspace transaction. Other requests are served between batches. */
  rowsPerBatch: 50,
  /** The number of non-empty rows that are searched for the header. */
  headerRows: 30,
  /** Distinct status names in one file. A column with more is assumed not to hold statuses. */
  statuses: 100,
  /** Problems listed in one response. Further problems are only counted. */
  problems: 1000,
} as const;

export const exportLimits = {
  /** The size of an imported history file. It is streamed, and most of an export consists of parts that the import ignores. */
  historyBytes: 1024 * MIB,
  /** Imported messages are committed in one transaction, which must finish within an object's 30 s of CPU time. */
  historyMessages: 250_000,
  /** Messages read for an export in one call. */
  historyPage: 200,
  /** The compressed archive is held in memory, so that it can be fully validated before anything is written. */
  archiveBytes: 40 * MIB,
  archiveExpandedBytes: 2048 * MIB,
  /** Records per transaction of an archive import. Other requests are served between batches. */
  archiveBatchRows: 100,
  /** One line of a history or archive file, in UTF-16 code units. It must fit an escaped 2 MB row. */
  lineChars: 4 * MIB,
  /** Rows and characters transferred to or from an object in one RPC call. */
  batchRows: 500,
  batchChars: 2 * MIB,
} as const;
