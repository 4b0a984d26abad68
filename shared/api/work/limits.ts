import { DAY, HOUR } from "../../utilities/time.ts";

export const workLimits = {
  /** Text is counted in UTF-16 units unless the name says bytes. */
  projectNameChars: 100,
  projectDescriptionChars: 500,
  titleChars: 500,
  descriptionChars: 100_000,
  commentChars: 65_536,
  /** As UTF-8 JSON. A draft returns two such texts, and its idempotency record must fit in a 2 MB row. */
  documentBytes: 900_000,
  labelChars: 100,
  labelsPerTask: 20,
  relationsPerTask: 100,
  /** Applies separately to the Workspace's statuses and to each Project's. */
  statuses: 100,
  /** A started Task that has not changed for this many days counts as stalled. */
  stalledDays: 7,
  activityMs: 90 * DAY,
  /** Candidates returned when a name is ambiguous. */
  candidates: 20,
  /** The search terms of one text. They can be several times its size, and SQLite allows 2 MB per value. */
  indexedBytes: 1_900_000,
  searchWords: 16,
  snippetChars: 240,
  /** The size of the result page that a `result_version` identifies. */
  pinnedResults: 20,

  /** The retention period of proposals, drafts, result sets, selections and evidence collections. */
  privateWorkMs: 30 * DAY,
  approvalMs: 24 * HOUR,
  changeSetOperations: 100,
  /** A ChangeSet with its before-and-after text, as UTF-8 JSON. It shares one 2 MB row with its receipts, which are about as large. */
  changeSetBytes: 950_000,
  resultSetTasks: 1000,
  /** Tasks that one result set scans before it reports partial coverage. */
  resultSetScan: 10_000,
  savedViews: 100,
  evidenceSources: 32,
  evidenceVersions: 100,
  quoteChars: 1800,
  /** Code references and test reports on one Task. */
  recordsPerTask: 200,

  /** Invalidations stored for reconnecting sockets. A socket that is further behind must start from a new baseline. */
  hintsKept: 1000,
} as const;
