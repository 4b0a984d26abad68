import { createInvalidRequestError } from "../../shared/api/core/errors.ts";

const createInvalidCursorError = () =>
  createInvalidRequestError("cursor: Pass the next_cursor of the page before, unchanged.");

/** Parses a `cursor` that encodes a non-negative integer. Throws `invalid_request` for any other value. */
export function parseNumericCursor(cursor: string): number {
  if (!/^\d{1,15}$/.test(cursor)) throw createInvalidCursorError();
  return Number(cursor);
}

/**
 * Splits up to `limit + 1` fetched rows into a page. `lastRow` is the page's last row if more rows follow, and
 * otherwise undefined.
 */
export const splitPage = <Row>(rows: Row[], limit: number) => ({
  rows: rows.slice(0, limit),
  lastRow: rows.length > limit ? rows[limit - 1] : undefined,
});

/** Builds a page response from up to `limit + 1` fetched rows. */
export function toPage<Row, Item>(
  fetchedRows: Row[],
  limit: number,
  getCursor: (row: Row) => string | number | null,
  toItem: (row: Row) => Item,
) {
  const { rows, lastRow } = splitPage(fetchedRows, limit);
  return {
    items: rows.map(toItem),
    next_cursor: lastRow === undefined ? null : String(getCursor(lastRow)),
    has_more: lastRow !== undefined,
  };
}
