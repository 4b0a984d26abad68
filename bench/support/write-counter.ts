import { createWrappedBundle } from "./wrapped-bundle.ts";

const WRITE_COUNTER_SOURCE = `
let writeCount = 0;
const withWriteCounter = (Base) => class extends Base {
  constructor(ctx, env) {
    const { storage } = ctx;
    const exec = storage.sql.exec.bind(storage.sql);
    storage.sql.exec = (...query) => {
      const cursor = exec(...query);
      queueMicrotask(() => { writeCount += cursor.rowsWritten; });
      return cursor;
    };
    for (const name of ["setAlarm", "deleteAlarm", "put", "delete"]) {
      const write = storage[name].bind(storage);
      storage[name] = (...args) => (writeCount++, write(...args));
    }
    super(ctx, env);
  }
};
export default {
  fetch: (request, env, ctx) => request.url.endsWith("/api/rows-written") ? Response.json(writeCount) : main.default.fetch(request, env, ctx),
};
`;

/**
 * Copies the bundle to `outputDirectory` and wraps its Durable Object classes to count the rows and alarms that they
 * write. Not used for timed runs.
 */
export function createWriteCountingBundle(sourceDirectory, classNames, outputDirectory) {
  const exportStatements = classNames.map((name) => `export const ${name} = withWriteCounter(main.${name});`);
  return createWrappedBundle(sourceDirectory, outputDirectory, WRITE_COUNTER_SOURCE + exportStatements.join("\n"));
}

export const fetchWriteCount = async (url) => (await fetch(`${url}/api/rows-written`)).json();
