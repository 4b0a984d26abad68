import { and, count, desc, eq, type SQL, sql, sum } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import type { Actor } from "../../actor/actor.ts";
import { buildProjectFilter } from "../access/scope.ts";
import type { WorkspaceContext } from "../context.ts";
import {
  type actors,
  type discussions,
  type discussionTools,
  listTotals,
  type traces,
  type transcripts,
} from "./schema.ts";

type PanelTable = typeof discussions | typeof actors | typeof discussionTools | typeof transcripts | typeof traces;

export interface OffsetPageRequest {
  limit: number;
  offset: number;
}

export function createBasePanelRecord(workspace: Actor, prefix: string, projectId: string) {
  const now = workspace.now();
  return { id: createId(prefix, now), projectId, createdAt: now, updatedAt: now };
}

export const findRowById = <Table extends PanelTable>({ db }: Actor, table: Table, id: string) =>
  db.select().from(table).where(eq(table.id, id)).get() as Table["$inferSelect"] | undefined;

export const countPanelRows = ({ db }: Actor, table: PanelTable, where?: SQL) =>
  db.select({ rows: count() }).from(table).where(where).get()?.rows ?? 0;

export function requireRowCapacity(workspace: Actor, table: PanelTable, limit: number, pluralNoun: string): void {
  if (countPanelRows(workspace, table) < limit) return;
  throw new RequestError("limit_reached", `A Workspace holds ${limit} ${pluralNoun} at most.`);
}

export const listNewestRows = <Table extends PanelTable>(
  { db }: Actor,
  table: Table,
  where: SQL | undefined,
  { limit, offset }: OffsetPageRequest,
) =>
  db
    .select()
    .from(table)
    .where(where)
    .orderBy(desc(table.id))
    .limit(limit)
    .offset(offset)
    .all() as Table["$inferSelect"][];

export function getListTotal(
  context: WorkspaceContext,
  list: (typeof listTotals.$inferSelect)["list"],
  projectId: string | undefined,
) {
  const where = and(
    eq(listTotals.list, list),
    buildProjectFilter(context, sql`nullif(${listTotals.projectId}, '')`, projectId),
  );
  return Number(
    context.db
      .select({ total: sum(listTotals.total) })
      .from(listTotals)
      .where(where)
      .get()?.total ?? 0,
  );
}

export const toOffsetPage = <Item>(data: Item[], total: number, { limit, offset }: OffsetPageRequest) => ({
  data,
  total,
  limit,
  offset,
});
