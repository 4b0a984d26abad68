// A Task list is one ordered scan of one index. Each filter contributes a candidate index, and the most selective one
// is used, so that a rare label costs no more than a common one.
import { and, type SQL, sql } from "drizzle-orm";
import type { Actor } from "../../../actor/actor.ts";

/** The number of entries read from each index to estimate its selectivity. */
const PROBE_ROW_COUNT = 50;

export interface TaskSortOrder {
  key: "shelf_key" | "due_key" | "change_key";
  isNewestFirst: boolean;
}

export interface IndexScan {
  index: string;
  /** The condition that the index can seek on, with unqualified column names. */
  seek: SQL | undefined;
  /** True if the index has a different order, so it is usable only when it has few enough rows to sort. */
  isUnordered?: boolean;
}

const isLabelScan = ({ index }: IndexScan) => index.startsWith("task_labels");

const buildFromClause = (scan: IndexScan) =>
  sql.raw(`${isLabelScan(scan) ? "task_labels" : "tasks"} INDEXED BY ${scan.index}`);

export const buildTaskOrderBy = ({ key, isNewestFirst }: TaskSortOrder) =>
  sql.raw(`${key} ${isNewestFirst ? "DESC" : "ASC"}`);

/**
 * Returns the scan whose first `PROBE_ROW_COUNT` entries extend furthest in `order`. A scan with no more entries than
 * that is returned immediately.
 */
export function chooseMostSelectiveScan(
  { db }: Actor,
  order: TaskSortOrder,
  scans: [IndexScan, ...IndexScan[]],
): IndexScan {
  let [bestScan] = scans;
  let furthestKey: string | undefined;
  for (const scan of scans.length > 1 ? scans : []) {
    const [probeRow] = db.all<{
      probeKey: string;
    }>(sql`SELECT ${sql.raw(order.key)} AS probeKey FROM ${buildFromClause(scan)}
      WHERE ${scan.seek ?? sql`true`} ${scan.isUnordered ? sql`` : sql`ORDER BY ${buildTaskOrderBy(order)}`}
      LIMIT 1 OFFSET ${PROBE_ROW_COUNT}`);
    if (!probeRow) return scan;
    const { probeKey } = probeRow;
    if (scan.isUnordered || (furthestKey && (order.isNewestFirst ? probeKey >= furthestKey : probeKey <= furthestKey)))
      continue;
    [bestScan, furthestKey] = [scan, probeKey];
  }
  return bestScan;
}

/** Builds a condition on `tasks` that matches the first `limit` rows of `scan` that pass `filter`. */
export function buildScanPageCondition(
  scan: IndexScan,
  order: TaskSortOrder,
  filter: SQL | undefined,
  limit: number,
): SQL {
  const orderAndLimit = sql`ORDER BY ${buildTaskOrderBy(order)} LIMIT ${limit}`;
  if (!isLabelScan(scan)) {
    return sql`rowid IN (SELECT rowid FROM ${buildFromClause(scan)} WHERE ${and(scan.seek, filter)} ${orderAndLimit})`;
  }
  const matchesFilter = sql`EXISTS (SELECT 1 FROM tasks WHERE id = task_id AND ${filter})`;
  return sql`id IN (SELECT task_id FROM ${buildFromClause(scan)} WHERE ${and(scan.seek, matchesFilter)} ${orderAndLimit})`;
}
