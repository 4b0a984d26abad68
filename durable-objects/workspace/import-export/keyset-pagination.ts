import { getTableColumns, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { RowCursor, RowPage } from "../../../shared/api/import-export/rpc.ts";
import type { Actor } from "../../actor/actor.ts";

export const INSERTION_ORDER = sql`rowid`;

const toSqlList = (values: unknown[]): SQL =>
  sql.join(
    values.map((value) => sql`${value}`),
    sql`, `,
  );

/** Returns up to `limit` rows of `table` that follow the key `after`. `keyColumns` must be unique and indexed. */
export function listRowsAfter<Table extends SQLiteTable>(
  { db }: Actor,
  table: Table,
  keyColumns: SQLWrapper[],
  after: RowCursor,
  limit: number,
) {
  const results = db
    .select({ key: sql<string>`json_array(${toSqlList(keyColumns)})`, row: getTableColumns(table as SQLiteTable) })
    .from(table as SQLiteTable)
    .where(after ? sql`(${toSqlList(keyColumns)}) > (${toSqlList(after)})` : undefined)
    .orderBy(toSqlList(keyColumns))
    .limit(limit)
    .all();
  const nextKey = JSON.parse(results[limit - 1]?.key ?? "null");
  return { rows: results.map(({ row }) => row), next: nextKey } as RowPage<Table["$inferSelect"]>;
}
