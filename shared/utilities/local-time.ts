export const toZonedDateTime = (epochMs: number, timezone: string) =>
  Temporal.Instant.fromEpochMilliseconds(epochMs).toZonedDateTimeISO(timezone);

/** Returns the date of `epochMs` in `timezone` as YYYY-MM-DD. */
export const formatLocalDate = (epochMs: number, timezone: string) =>
  toZonedDateTime(epochMs, timezone).toPlainDate().toString();
