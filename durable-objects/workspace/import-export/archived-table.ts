import { getTableColumns, getTableName, type SQLWrapper } from "drizzle-orm";
import { getTableConfig, type SQLiteColumn, type SQLiteTable } from "drizzle-orm/sqlite-core";
import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { parseInput } from "../../../shared/api/core/input.ts";
import type { RowCursor, RowPage } from "../../../shared/api/import-export/rpc.ts";
import { createKeyMapping } from "../../../shared/utilities/key-mapping.ts";
import type { WorkspaceContext } from "../context.ts";
import { listRowsAfter } from "./keyset-pagination.ts";

export interface ArchivedTable {
  name: string;
  exportRows(context: WorkspaceContext, after: RowCursor): RowPage<unknown>;
  importRows(context: WorkspaceContext, rows: unknown[]): void;
}

interface ArchivedTableOptions<Row> {
  /** Defaults to the primary key. */
  sortKey?: SQLWrapper;
  /** Set a lower value for tables with large rows. */
  rowsPerCall?: number;
  /** Rows for which this returns false are neither exported nor imported. */
  isShared?(row: Row): boolean;
  /** The archive's key for each column whose property name differs from it. The archive format must not change. */
  storedKeys?: Partial<Record<keyof Row, string>>;
  /** Schemas for columns that need stricter validation than their SQL type gives. */
  columns?: Partial<Record<keyof Row, z.ZodType>>;
  /** Defaults to calling `insertRow`, which returns whether the row was new. May be called twice with the same row. */
  restore?(context: WorkspaceContext, row: Row, insertRow: (row: Row) => boolean): void;
}

function buildColumnSchema({ dataType, enumValues, notNull }: SQLiteColumn): z.ZodType {
  const schemasByDataType: Record<string, z.ZodType> = { string: z.string(), number: z.number(), boolean: z.boolean() };
  const columnSchema = enumValues?.length
    ? z.enum(enumValues)
    : (schemasByDataType[dataType] ?? z.union([z.array(z.unknown()), z.looseObject({})]));
  return notNull ? columnSchema : columnSchema.nullable();
}

/**
 * Defines the row-by-row export and import of `table`. An archive is untrusted input, so each imported row is validated
 * against the table's columns.
 */
export function defineArchivedTable<Table extends SQLiteTable>(
  table: Table,
  options: ArchivedTableOptions<Table["$inferSelect"]> = {},
): ArchivedTable {
  type Row = Table["$inferSelect"];
  const { sortKey, rowsPerCall = 100, isShared = () => true, restore } = options;
  const name = getTableName(table);
  const keyMapping = createKeyMapping<Row>(options.storedKeys ?? {});

  function parseRows(rows: unknown[]): Row[] {
    const columns = Object.entries(getTableColumns(table as SQLiteTable)).map(([key, column]) => [
      key,
      buildColumnSchema(column),
    ]);
    // Validates under the archive's keys, so that an error message names the key that the file contains.
    const shape = keyMapping.toStored({ ...Object.fromEntries(columns), ...options.columns }) as z.ZodRawShape;
    try {
      return parseInput(z.array(z.object(shape)), rows).map(keyMapping.fromStored);
    } catch (error) {
      throw error instanceof RequestError
        ? createInvalidRequestError(`The archive's ${name} are damaged: ${error.message}`)
        : error;
    }
  }

  return {
    name,
    exportRows(context, after) {
      const { columns, primaryKeys } = getTableConfig(table);
      const keyColumns = sortKey ? [sortKey] : (primaryKeys[0]?.columns ?? columns.filter((column) => column.primary));
      const { rows, next } = listRowsAfter(context, table, keyColumns, after, rowsPerCall);
      return { rows: rows.filter(isShared).map(keyMapping.toStored), next };
    },
    importRows(context, rows) {
      const insertRow = (row: Row) =>
        context.db
          .insert(table as SQLiteTable)
          .values(row)
          .onConflictDoNothing()
          .returning()
          .all().length > 0;
      for (const row of parseRows(rows).filter(isShared)) {
        if (restore) restore(context, row, insertRow);
        else insertRow(row);
      }
    },
  };
}
