import { readdirSync, readFileSync } from "node:fs";
import { SqliteStore } from "./sqlite.ts";

export const directoryStore = new SqliteStore();

const migrationsUrl = new URL("../../../migrations/d1/", import.meta.url);
for (const name of readdirSync(migrationsUrl).sort())
  directoryStore.execScript(readFileSync(new URL(name, migrationsUrl), "utf8"));

/** Implements the part of the D1 API that drizzle uses. `sendCall` simulates the round trip of each call. */
export function createFakeD1(sendCall) {
  const createStatement = (sql, values = []) => {
    const execute = () => ({ success: true, meta: {}, results: directoryStore.query(sql, values).objects() });
    return {
      execute,
      bind: (...boundValues) => createStatement(sql, boundValues),
      run: () => sendCall("D1", execute),
      all: () => sendCall("D1", execute),
      raw: () => sendCall("D1", () => directoryStore.query(sql, values).raw),
    };
  };
  return {
    prepare: createStatement,
    batch: (statements) =>
      sendCall("D1", () => directoryStore.transactionSync(() => statements.map((statement) => statement.execute()))),
  };
}

export const bucket = new Map<string, Uint8Array>();

function getR2Object(key) {
  const bytes = bucket.get(key);
  if (!bytes) return null;
  return {
    size: bytes.length,
    bytes: async () => bytes,
    get body() {
      return ReadableStream.from([bytes]);
    },
  };
}

export const createFakeR2 = (sendCall) => ({
  async put(key, body) {
    const bytes = await new Response(body).bytes();
    return sendCall("R2", () => void bucket.set(key, bytes));
  },
  get: (key) => sendCall("R2", () => getR2Object(key)),
  head: (key) => sendCall("R2", () => getR2Object(key)),
  delete: (keys) => sendCall("R2", () => [keys].flat().map((key) => bucket.delete(key))),
  list: ({ prefix }) =>
    sendCall("R2", () => ({
      objects: [...bucket.keys()].filter((key) => key.startsWith(prefix)).map((key) => ({ key })),
      truncated: false,
    })),
});
