// A harness is the environment that a scenario runs in: `{createTeam, fetch, sql(binding, objectName, statement)}`. A
// scenario's `seedData(harness, size)` returns its `actions` by name, and the `objects` that store the seeded data.
import { gunzipSync, gzipSync } from "node:zlib";

/** Returns a deterministic id for `index`, in the format of a real id. */
export const buildId = (prefix, index) => `${prefix}_${String(index).padStart(26, "0")}`;

/**
 * Exports the Workspace of `template`, imports it into a new Workspace, and returns the new owner. Each function in
 * `sections` maps that section's exported records to the records to import, which is much faster than creating them one
 * request at a time.
 */
export async function importExpandedWorkspace(harness, template, sections) {
  const headers = { Authorization: `Bearer ${template.token}` };
  const exportResponse = await harness.fetch(`/api/v1/workspaces/${template.workspaceId}/export`, { headers });
  const text = String(gunzipSync(await exportResponse.bytes()));
  const [header, ...lines] = text.trim().split("\n").slice(0, -1);
  const linesBySection = Map.groupBy(
    lines.map((line) => JSON.parse(line)),
    (line) => line.section,
  );
  const expandedLines = [...linesBySection].flatMap(([section, sectionLines]) => {
    const records = sectionLines.map((line) => line.record);
    return (sections[section]?.(records) ?? records).map((record) => JSON.stringify({ section, record }));
  });
  const owner = await harness.createTeam();
  const archive = [header, ...expandedLines, JSON.stringify({ records: expandedLines.length })].join("\n");
  await owner.requestOk("POST W/import", gzipSync(archive, { level: 1 }));
  return owner;
}

/**
 * Inserts `count` copies of the row that matches `where`. `columnOverrides` maps columns to SQL expressions over `n`,
 * which counts from 1.
 */
export async function copyRow(runSql, table, where, count, columnOverrides) {
  const [row] = await runSql(`SELECT * FROM ${table} WHERE ${where}`);
  const columns = Object.keys(row);
  await runSql(`WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
    INSERT INTO ${table} (${columns}) SELECT ${columns.map((column) => columnOverrides[column] ?? column)}
    FROM (SELECT * FROM ${table} WHERE ${where} LIMIT 1), numbers`);
}

/** Returns the SQL expression equivalent to `buildId(prefix, n)`. */
export const buildIdSql = (prefix) => `printf('${prefix}_%026d', n)`;
