// Filtering a Workspace-wide index would scan every row of the excluded Projects, which can be nearly the whole table.
// Instead, SQLite merges one index range per included Project and reads little more than one page.
import { and, isNull, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { buildInCondition } from "../../../sql/conditions.ts";
import { type AccessContext, listHiddenProjectIds } from "../../access/projects.ts";
import { projects } from "../../access/schema.ts";

/** Lists the caller's visible Projects except `excludedIds`. Returns undefined if that is every Project. */
export function listIncludedProjectIds(context: AccessContext, excludedIds: string[] = []): string[] | undefined {
  const { projectIds } = context.caller.grant;
  const omittedIds = new Set([...listHiddenProjectIds(context), ...excludedIds]);
  if (!projectIds && omittedIds.size === 0) return undefined;
  const candidateIds =
    projectIds ??
    context.db
      .select({ id: projects.id })
      .from(projects)
      .all()
      .map(({ id }) => id);
  return candidateIds.filter((id) => !omittedIds.has(id));
}

interface PageQuery {
  projectId: SQLiteColumn;
  /** An index on the `projectId` column followed by the `order` columns. */
  index: string;
  where: SQL | undefined;
  order: SQL[];
  limit: number;
}

/**
 * Builds a condition that matches a superset of the page's rows. It covers the included Projects and, unless the
 * credential is Project-scoped, rows with no Project.
 */
export function buildProjectPageCondition(
  context: AccessContext,
  query: PageQuery,
  excludedIds: string[] = [],
): SQL | undefined {
  const { projectId, index, where, order, limit } = query;
  const ids = listIncludedProjectIds(context, excludedIds);
  if (!ids) return where;
  const projectConditions = [
    buildInCondition(projectId, ids),
    ...(context.caller.grant.projectIds ? [] : [isNull(projectId)]),
  ];
  const subqueries = projectConditions.map(
    (projectCondition) => sql`SELECT * FROM (SELECT rowid FROM ${projectId.table} INDEXED BY ${sql.raw(index)}
      WHERE ${and(projectCondition, where)} ORDER BY ${sql.join(order, sql`, `)} LIMIT ${limit})`,
  );
  return sql`${projectId.table}.rowid IN (${sql.join(subqueries, sql` UNION ALL `)})`;
}
