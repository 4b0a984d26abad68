import { runInDurableObject } from "cloudflare:test";

/** Patches `storage` to add to `rowCounts`, and returns a function that removes the patch. */
function instrumentStorage(storage, rowCounts) {
  const [exec, setAlarm] = [storage.sql.exec.bind(storage.sql), storage.setAlarm.bind(storage)];
  storage.sql.exec = (...query) => {
    const cursor = exec(...query);
    // The counts are final in the next microtask, because no cursor is held across an await.
    queueMicrotask(() => {
      rowCounts.read += cursor.rowsRead;
      rowCounts.written += cursor.rowsWritten;
    });
    return cursor;
  };
  storage.setAlarm = (time) => {
    rowCounts.written++;
    return setAlarm(time);
  };
  return () => delete storage.sql.exec && delete storage.setAlarm;
}

/**
 * Counts the rows that `stubs` read and write while `work` runs. Setting an alarm counts as one row written, as in
 * Cloudflare's billing.
 */
export async function countObjectRows(stubs, work) {
  const rowCounts = { read: 0, written: 0 };
  const restoreCallbacks = [];
  for (const stub of stubs)
    await runInDurableObject(
      stub,
      (_, { storage }) => void restoreCallbacks.push(instrumentStorage(storage, rowCounts)),
    );
  await work();
  for (const restore of restoreCallbacks) restore();
  return { ...rowCounts };
}
