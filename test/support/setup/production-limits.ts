import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";

// Cloudflare rejects rows over 2 MB, but local workerd accepts 4 MiB. The tests share an isolate with the Worker, so
// these patches make every Durable Object and D1 reject such a write as production would.

const MAX_ROW_BYTES = 2_000_000;

const getByteLength = (value) => (typeof value === "string" ? Buffer.byteLength(value) : (value?.byteLength ?? 8));

function assertRowFits(statement, values) {
  const sizes = values.map(getByteLength);
  // An upsert binds its row twice, and a bulk insert binds many rows.
  const isOneRow = /^\s*(insert|update)/i.test(statement) && !/\), ?\(|on conflict|json_each/i.test(statement);
  const bytes = isOneRow ? sizes.reduce((sum, size) => sum + size, 0) : Math.max(0, ...sizes);
  if (bytes > MAX_ROW_BYTES) throw new Error(`${bytes} bytes in ${statement.slice(0, 40)}: SQLITE_TOOBIG`);
}

const sqlStorage = await runInDurableObject(env.ITEM_CHAT.getByName("any"), (_, { storage }) =>
  Object.getPrototypeOf(storage.sql),
);
const { exec } = sqlStorage;
sqlStorage.exec = function (statement, ...values) {
  assertRowFits(statement, values);
  return exec.call(this, statement, ...values);
};

const d1Statement = Object.getPrototypeOf(env.DIRECTORY.prepare("SELECT 1"));
const { bind } = d1Statement;
d1Statement.bind = function (...values) {
  assertRowFits(this.statement, values);
  return bind.apply(this, values);
};
