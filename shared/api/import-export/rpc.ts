import type { Caller } from "../core/caller.ts";
import type { DiscussMessage } from "../discuss/schemas.ts";
import type {
  ArchivedMember,
  BacklogStatus,
  ImportBatchResult,
  ImportedLink,
  ImportedRow,
  ImportProblem,
  TaskImport,
} from "./schemas.ts";

/** One step of a backlog import. If `importId` is null, the step is a dry run and writes nothing. */
export interface BacklogImportStep {
  caller: Caller;
  projectId: string;
  importId: string | null;
}

/** The key of the last row read. Null means the start when passed as `after`, and the end when returned as `next`. */
export type RowCursor = (string | number)[] | null;

export interface RowPage<Row> {
  rows: Row[];
  next: RowCursor;
}

export interface ImportedMessage {
  line: number;
  role: "user" | "assistant";
  content: string;
  createdAt: number;
}

export interface WorkspaceImportExportCalls {
  /** Rejects a caller who may not write to the Project. */
  listBacklogStatuses(input: { caller: Caller; projectId: string }): BacklogStatus[];
  beginBacklogImport(input: BacklogImportStep & { filename: string; rows: number; skipped: number }): null;
  importRows(input: BacklogImportStep & { rows: ImportedRow[] }): ImportBatchResult;
  importLinks(input: BacklogImportStep & { links: ImportedLink[] }): ImportProblem[];
  endBacklogImport(input: BacklogImportStep): null;
  /** Reverts the next batch of an import. The undo is complete when the returned state is `undone`. */
  undoBacklogImport(input: { caller: Caller; importId: string }): TaskImport;
  /** Returns the Tasks in the next batch that `caller` may read, each as the cells of `taskExportColumns`. */
  exportTaskRows(input: { caller: Caller; projectId?: string; after: RowCursor }): RowPage<string[]>;

  describeArchive(input: { caller: Caller }): { name: string; members: ArchivedMember[]; tables: string[] };
  dumpTable(input: { caller: Caller; table: string; after: RowCursor }): RowPage<unknown>;
  /**
   * Rejects a Workspace that contains work, unless an import of the same archive was interrupted. Returns a map from
   * archived member ids to ids in this Workspace.
   */
  beginArchiveImport(input: { caller: Caller; archiveId: string; members: ArchivedMember[] }): Record<string, string>;
  loadTable(input: { caller: Caller; table: string; rows: unknown[] }): null;
  endArchiveImport(input: null): null;
}

export interface ConversationImportExportCalls {
  listHistoryAfter(input: { sequence: number }): DiscussMessage[];
  /** Stages `messages`, which stay invisible until `commitHistory` or `discardStagedHistory`. */
  stageHistory(input: { importId: string; messages: ImportedMessage[] }): null;
  commitHistory(input: { importId: string; count: number }): null;
  /** Adds the next batch of imported messages to the search index. Returns whether any remain. */
  indexHistory(input: null): boolean;
  discardStagedHistory(input: { importId: string }): null;
}
