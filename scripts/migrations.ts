// Checks that each store's migrations produce the schema in its `schema.ts` and `*.sql` files, and that no released
// migration has changed. With --release, also records the hash of every migration in migrations/released.json.
import { createHash } from "node:crypto";
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { generateSQLiteDrizzleJson, generateSQLiteMigration } from "drizzle-kit/api";
import { getTableName, type Table } from "drizzle-orm";
import { diffSchemas } from "./schema-differences.ts";

const RELEASED_PATH = "migrations/released.json";
const describeObjectStore = (name: string) => [name, ["durable-objects/actor", `durable-objects/${name}`]] as const;
const stores = [
  ["d1", ["shared/server/directory"]] as const,
  ...["workspace", "conversation", "discussion-run", "item-chat"].map(describeObjectStore),
];

async function generateSchemaSql(directories: readonly string[]): Promise<string> {
  const findFiles = (pattern: string) =>
    directories.flatMap((directory) => globSync(`${directory}/**/${pattern}`).sort());
  const tables: Record<string, unknown> = {};
  const withoutRowidNames = new Set<string>();
  for (const file of findFiles("*schema.ts")) {
    const { withoutRowid: withoutRowidTables = [], ...schemaExports } = await import(pathToFileURL(resolve(file)).href);
    for (const [name, value] of Object.entries(schemaExports)) tables[`${file} ${name}`] = value;
    for (const table of withoutRowidTables as Table[]) withoutRowidNames.add(getTableName(table));
  }
  const generatedStatements = await generateSQLiteMigration(
    await generateSQLiteDrizzleJson({}),
    await generateSQLiteDrizzleJson(tables),
  );
  // drizzle cannot express WITHOUT ROWID, FTS5 tables or triggers.
  const statements = generatedStatements.map((statement) =>
    withoutRowidNames.has(/^CREATE TABLE `(\w+)`/.exec(statement)?.[1] ?? "")
      ? statement.replace(/\);\s*$/, ") WITHOUT ROWID;")
      : statement,
  );
  const customStatements = findFiles("*.sql").map((file) => readFileSync(file, "utf8"));
  return [...statements, ...customStatements].join("\n");
}

const readText = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : "");
const hashFile = (path: string) => createHash("sha256").update(readText(path)).digest("hex");
const releasedHashes: Record<string, string> = JSON.parse(readFileSync(RELEASED_PATH, "utf8"));

function findProblems(store: string, expectedSql: string): string[] {
  const paths = globSync(`migrations/${store}/*.sql`).sort();
  const indexPath = `migrations/${store}/index.ts`;
  const unlistedPaths = existsSync(indexPath)
    ? paths.filter((path) => !readText(indexPath).includes(basename(path)))
    : [];
  return [
    ...unlistedPaths.map((path) => `Add ${basename(path)} to the end of the list in ${indexPath}.`),
    ...diffSchemas(paths.map(readText), expectedSql).map(
      (difference) => `A new migration in migrations/${store} must ${difference}`,
    ),
  ];
}

const problems = Object.keys(releasedHashes)
  .filter((path) => hashFile(path) !== releasedHashes[path])
  .map((path) => `${path} was released. Restore it, and add a new migration.`);
for (const [store, directories] of stores) problems.push(...findProblems(store, await generateSchemaSql(directories)));

if (problems.length > 0) {
  console.error(problems.join("\n"));
  process.exitCode = 1;
} else if (process.argv.includes("--release")) {
  const hashEntries = globSync("migrations/*/*.sql")
    .sort()
    .map((path) => [path, hashFile(path)]);
  writeFileSync(RELEASED_PATH, `${JSON.stringify(Object.fromEntries(hashEntries), null, 2)}\n`);
}
