import { and, desc, eq, gte, ne, sql } from "drizzle-orm";
import { normalizeSearchText } from "../../../shared/api/core/search-text.ts";
import type {
  HydratedTaskPage,
  ResultSetTarget,
  TaskQuery,
  TaskResultSet,
} from "../../../shared/api/selections/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { hashCanonicalJson } from "../../../shared/server/platform/crypto.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { getLastEventSequence } from "../../actor/event-log.ts";
import { buildInCondition, buildOptionalCondition, toSortableNumber } from "../../sql/conditions.ts";
import { buildVisibleProjectCondition, listHiddenProjectIds } from "../access/projects.ts";
import type { WorkspaceContext } from "../context.ts";
import { createPrivateStore } from "../private-records/store.ts";
import { resolveMember } from "../work/name-resolution.ts";
import { listVisibleStatuses } from "../work/projects/statuses.ts";
import { resolveProject } from "../work/projects/store.ts";
import { findVisibleTask } from "../work/tasks/find.ts";
import { tasks } from "../work/tasks/schema.ts";

const HYDRATION_PAGE_SIZE = 100;

export type ResultSetData = Pick<TaskResultSet, "query" | "coverage" | "targets">;
export const resultSetStore = createPrivateStore<ResultSetData>({
  kind: "task_result_set",
  prefix: "trs",
  noun: "The result set",
});

export type SelectionData = { result_set_id: string; result_set_version: number; targets: ResultSetTarget[] };
export const selectionStore = createPrivateStore<SelectionData>({
  kind: "task_selection",
  prefix: "sel",
  noun: "The selection",
});

function buildQueryCondition(context: WorkspaceContext, query: TaskQuery) {
  const listStatusIds = (categories: string[]) =>
    listVisibleStatuses(context).flatMap(({ id, category }) => (categories.includes(category) ? id : []));
  const buildProjectCondition = (names: string[]) => {
    const ids = names.map((name) => resolveProject(context, name).id);
    return ids.length === 1 ? eq(tasks.projectId, String(ids[0])) : buildInCondition(sql`+${tasks.projectId}`, ids);
  };
  return and(
    buildVisibleProjectCondition(context, tasks.projectId),
    query.include_archived ? ne(tasks.lifecycle, "trashed") : eq(tasks.lifecycle, "active"),
    buildOptionalCondition(query.project_ids, buildProjectCondition),
    buildOptionalCondition(query.status_categories, (categories) =>
      buildInCondition(sql`+${tasks.statusId}`, listStatusIds(categories)),
    ),
    buildOptionalCondition(query.assignee_actor_id, (name) => eq(tasks.assigneeId, resolveMember(context, name).id)),
    buildOptionalCondition(
      query.state,
      (state) => ({ open: sql`resolution IS NULL`, resolved: sql`resolution IS NOT NULL`, all: undefined })[state],
    ),
    buildOptionalCondition(query.resolution, (resolution) => eq(tasks.resolution, resolution)),
    buildOptionalCondition(query.updated_since, (time) => gte(tasks.changeKey, toSortableNumber(Date.parse(time)))),
  );
}

/** Returns the Tasks that match `query`. `coverage` reports whether the result is complete. */
export function runTaskQuery(context: WorkspaceContext, query: TaskQuery): ResultSetData {
  const terms = (query.filter_terms ?? []).map(normalizeSearchText);
  const scanLimit = terms.length > 0 ? workLimits.resultSetScan : workLimits.resultSetTasks;
  const rows = context.db
    .select({
      task_id: tasks.id,
      project_id: tasks.projectId,
      observed_revision: tasks.revision,
      code: tasks.code,
      title: tasks.title,
    })
    .from(tasks)
    .where(buildQueryCondition(context, query))
    .orderBy(desc(tasks.changeKey))
    .limit(scanLimit + 1)
    .all();
  const matches = rows.filter(({ code, title }) =>
    terms.every((term) => normalizeSearchText(`${code}\n${title}`).includes(term)),
  );
  const returnedRows = matches.slice(0, workLimits.resultSetTasks);
  if (query.order === "title") returnedRows.sort((a, b) => a.title.localeCompare(b.title));
  const limit_reason =
    matches.length > returnedRows.length ? "more_pages" : rows.length > scanLimit ? "scan_limit" : undefined;
  return {
    query,
    targets: returnedRows.map(({ code, title, ...target }) => target),
    coverage: {
      query_digest: hashCanonicalJson(query),
      collection_version: getLastEventSequence(context),
      visibility_revision: hashCanonicalJson([context.member.id, listHiddenProjectIds(context)]),
      observed_at: formatTimestamp(context.now()),
      returned_count: returnedRows.length,
      coverage: limit_reason ? "partial" : "complete",
      limit_reason,
    },
  };
}

export function findTargetTask(context: WorkspaceContext, { task_id }: ResultSetTarget) {
  const task = findVisibleTask(context, task_id);
  return task?.lifecycle === "trashed" ? undefined : task;
}

export function hydrateTargets(
  context: WorkspaceContext,
  targets: ResultSetTarget[],
  offset: number,
): HydratedTaskPage {
  const end = offset + HYDRATION_PAGE_SIZE;
  const items = targets.slice(offset, end).map((target): HydratedTaskPage["items"][number] => {
    const task = findTargetTask(context, target);
    if (!task) return { ...target, state: "unavailable" };
    return {
      ...target,
      state: task.revision === target.observed_revision ? "current" : "changed",
      current_revision: task.revision,
      preview: {
        id: task.id,
        project_id: task.projectId,
        task_number: task.number,
        task_code: task.code,
        title: task.title,
        status_id: task.statusId,
        assignee_actor_id: task.assigneeId,
        lifecycle: task.lifecycle,
      },
    };
  });
  return { items, next_offset: end < targets.length ? end : undefined };
}
