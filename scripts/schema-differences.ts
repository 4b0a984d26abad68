import { DatabaseSync } from "node:sqlite";

/**
 * Describes tables column by column, because `ALTER TABLE` produces different SQL text and column order than `CREATE
 * TABLE`.
 */
const DESCRIBE_SCHEMA_SQL = `
  WITH tables AS (SELECT name, wr FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*')
  SELECT 'table ' || name || iif(wr, ' WITHOUT ROWID', '') AS line FROM tables
  UNION ALL SELECT 'column ' || t.name || '.' || c.name || ' ' || c.type || iif(c."notnull", ' NOT NULL', '')
    || coalesce(' DEFAULT ' || c.dflt_value, '') || iif(c.pk, ' (key part ' || c.pk || ')', '')
    FROM tables t, pragma_table_xinfo(t.name) c
  UNION ALL SELECT 'reference from ' || t.name || '.' || k."from" || ' to ' || k."table" || ' ON DELETE ' || k.on_delete
    FROM tables t, pragma_foreign_key_list(t.name) k
  UNION ALL SELECT sql FROM sqlite_schema WHERE sql NOT LIKE 'CREATE TABLE%'`;

function describeSchema(scripts: string[]): Set<string> {
  using db = new DatabaseSync(":memory:");
  for (const script of scripts) db.exec(script);
  const lines = db.prepare(DESCRIBE_SCHEMA_SQL).all();
  return new Set(lines.map(({ line }) => String(line).replaceAll("`", "").replace(/\s+/g, " ")));
}

/** Lists what must be removed from or added to the schema that `migrations` produce, for it to match `expectedSql`. */
export function diffSchemas(migrations: string[], expectedSql: string): string[] {
  const [actual, expected] = [describeSchema(migrations), describeSchema([expectedSql])];
  return [
    ...[...actual.difference(expected)].map((line) => `remove: ${line}`),
    ...[...expected.difference(actual)].map((line) => `add: ${line}`),
  ];
}
