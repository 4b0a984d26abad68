type LogFields = Record<string, string | number | boolean | null | undefined>;

/** Logs one JSON line. `fields` may hold ids, codes and counts, but never content, names or keys. */
export function logInfo(event: string, fields: LogFields = {}): void {
  console.log(JSON.stringify({ level: "info", event, ...fields }));
}

/**
 * Logs only the type, SQLite code and stack frames of `error`, because its message can contain query values or a
 * provider's response.
 */
export function logError(event: string, error: unknown, fields: LogFields = {}): void {
  const { name, message, stack } = error instanceof Error ? error : new Error();
  const stackTrace = stack?.slice(stack.indexOf(message) + message.length) ?? "";
  const stackFrames = stackTrace.match(/(?<=^ +at ).+/gm)?.slice(0, 8);
  const sqliteCode = /\bSQLITE_[A-Z_]+/.exec(message)?.[0];
  console.error(
    JSON.stringify({ level: "error", event, error: name, sqlite: sqliteCode, frames: stackFrames, ...fields }),
  );
}
