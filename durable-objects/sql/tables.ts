import { and, eq, lt, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { type Actor, definePreparedStatements } from "../actor/actor.ts";

/** Returns a function that reads one row of `table` by the unique `column`, using a prepared statement. */
export function createRowFinder<Table extends SQLiteTable>(table: Table, column: SQLiteColumn) {
  const getStatement = definePreparedStatements((db) =>
    db
      .select()
      .from(table as SQLiteTable)
      .where(eq(column, sql.placeholder("value")))
      .prepare(),
  );
  return (actor: Actor, value: string | number) =>
    getStatement(actor).get({ value }) as Table["$inferSelect"] | undefined;
}

/**
 * Returns a function that deletes the two oldest rows of `table` if their `timeColumn` is before `cutoffTime`. Calling
 * it on every insert makes a periodic cleanup unnecessary.
 */
export function createRowPruner(table: SQLiteTable, timeColumn: SQLiteColumn) {
  const isOldest = sql`rowid IN (SELECT rowid FROM ${table} ORDER BY rowid LIMIT 2)`;
  const getStatement = definePreparedStatements((db) =>
    db
      .delete(table)
      .where(and(isOldest, lt(timeColumn, sql.placeholder("before"))))
      .prepare(),
  );
  return (actor: Actor, cutoffTime: number) => void getStatement(actor).run({ before: cutoffTime });
}
