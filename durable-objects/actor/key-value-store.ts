import { eq, sql } from "drizzle-orm";
import { type Actor, definePreparedStatements } from "./actor.ts";
import { keyValues } from "./schema.ts";

const getStatements = definePreparedStatements((db) => ({
  read: db
    .select({ value: keyValues.value })
    .from(keyValues)
    .where(eq(keyValues.key, sql.placeholder("key")))
    .prepare(),
  write: db
    .insert(keyValues)
    .values({ key: sql.placeholder("key"), value: sql.placeholder("value") })
    .onConflictDoUpdate({ target: keyValues.key, set: { value: sql`excluded.value` } })
    .prepare(),
}));

/** Defines one JSON value stored under `key` in the key-value table, for state that needs no table of its own. */
export function defineStoredValue<Value extends NonNullable<unknown>>(key: string) {
  return {
    get: (actor: Actor) => getStatements(actor).read.get({ key })?.value as Value | undefined,
    set: (actor: Actor, value: Value) => void getStatements(actor).write.run({ key, value }),
    delete: (actor: Actor) => void actor.db.delete(keyValues).where(eq(keyValues.key, key)).run(),
  };
}
