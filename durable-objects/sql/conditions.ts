import { isNull, not, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";

/**
 * Matches rows whose `column` is in `values`. Binds `values` as one JSON parameter, because a statement takes at most
 * 100 parameters.
 */
export const buildInCondition = (column: SQLWrapper, values: readonly string[]): SQL =>
  sql`${column} IN (SELECT value FROM json_each(${JSON.stringify(values)}))`;

/** Matches rows whose `column` is null or not in `values`. Returns undefined if `values` is empty. */
export const buildNotInCondition = (column: SQLWrapper, values: readonly string[]): SQL | undefined =>
  values.length > 0 ? or(isNull(column), not(buildInCondition(column, values))) : undefined;

/** Returns `buildCondition(value)`, or undefined if `value` is undefined. */
export const buildOptionalCondition = <Value>(
  value: Value | undefined,
  buildCondition: (value: Value) => SQL | undefined,
) => (value === undefined ? undefined : buildCondition(value));

export const omitUndefinedFields = <Patch extends object>(patch: Patch) =>
  Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined)) as Partial<Patch>;

/** Pads `value` with zeros, so that text order matches numeric order. A negative `value` becomes 0. */
export const toSortableNumber = (value: number) => String(Math.max(0, value)).padStart(14, "0");
