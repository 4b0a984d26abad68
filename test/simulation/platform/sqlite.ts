import { DatabaseSync } from "node:sqlite";

/** An in-memory SQLite database with the interface of Durable Object storage. */
export class SqliteStore {
  #db = new DatabaseSync(":memory:");
  #statements = new Map();

  /** Returns the rows as arrays (`raw`), and a function that converts them to objects (`objects`). */
  query(sql: string, values = []) {
    const { statement, columns } = this.#statements.getOrInsertComputed(sql, () => {
      const statement = this.#db.prepare(sql, { returnArrays: true });
      return { statement, columns: statement.columns().map(({ name }) => name) };
    });
    const rawRows = statement.all(...values);
    const toObjects = () => rawRows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
    return { raw: rawRows, objects: toObjects };
  }

  queryRows = (sql: string, ...values) => this.query(sql, values).objects();

  queryValue = (sql: string, ...values) => this.query(sql, values).raw[0]?.[0];

  exec = (sql: string, ...values) => {
    const { raw, objects } = this.query(sql, values);
    return {
      raw: () => raw.values(),
      toArray: objects,
      one: () => objects()[0],
      next: () => objects().values().next(),
      [Symbol.iterator]: () => objects().values(),
    };
  };

  transactionSync = (work) => {
    this.query("SAVEPOINT work");
    try {
      return work();
    } catch (error) {
      this.query("ROLLBACK TO work");
      throw error;
    } finally {
      this.query("RELEASE work");
    }
  };

  execScript = (sql: string) => this.#db.exec(sql);

  /** Rolling back to a savepoint is much faster than migrating and seeding a new store for each history. */
  createSavepoint = () => this.execScript("SAVEPOINT mark");

  rollBackToSavepoint = () => this.execScript("ROLLBACK TO mark");
}
