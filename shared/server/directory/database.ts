import { drizzle } from "drizzle-orm/d1";
import { memoizeByObject } from "../../utilities/memoize.ts";
import type { Env } from "../platform/env.ts";

export type DirectoryDatabase = ReturnType<typeof getDirectoryDatabase>;

export const getDirectoryDatabase = (env: Pick<Env, "DIRECTORY">) => drizzle(env.DIRECTORY);

/** Builds drizzle statements once per isolate, because building a statement costs more than running it in D1. */
export function defineDirectoryStatements<Statements>(buildStatements: (db: DirectoryDatabase) => Statements) {
  const getStatements = memoizeByObject((binding: D1Database) =>
    buildStatements(getDirectoryDatabase({ DIRECTORY: binding })),
  );
  return (env: Pick<Env, "DIRECTORY">) => getStatements(env.DIRECTORY);
}
