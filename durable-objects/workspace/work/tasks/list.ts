import { and, eq, getTableColumns, gte, isNull, lte, type SQL, sql } from "drizzle-orm";
import type { OperationInput } from "../../../../shared/api/operations.ts";
import type { TaskView } from "../../../../shared/api/tasks/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { formatLocalDate } from "../../../../shared/utilities/local-time.ts";
import { DAY } from "../../../../shared/utilities/time.ts";
import { buildInCondition, buildOptionalCondition, toSortableNumber } from "../../../sql/conditions.ts";
import { toPage } from "../../../sql/pagination.ts";
import type { WorkspaceContext } from "../../context.ts";
import { resolveMember } from "../name-resolution.ts";
import { listIncludedProjectIds } from "../projects/project-pagination.ts";
import { listProjectStatuses, listVisibleStatuses, resolveStatus } from "../projects/statuses.ts";
import { listArchivedProjectIds, resolveProject } from "../projects/store.ts";
import {
  buildScanPageCondition,
  buildTaskOrderBy,
  chooseMostSelectiveScan,
  type IndexScan,
  type TaskSortOrder,
} from "./index-selection.ts";
import { tasks } from "./schema.ts";
import { toTaskSummary } from "./view.ts";

export const getMemberLocalDate = (context: WorkspaceContext) =>
  formatLocalDate(context.now(), context.member.timezone);

type TaskListInput = OperationInput<"task.list">;

/** The sort key of each index family. A family's name is the SQL name used in its indexes and its key column. */
const sortKeysByFamily = { shelf: "listSortKey", due: "dueKey", change: "changeKey" } as const;

/** Defines a view's Tasks as a `range` of one index `family` and an additional `filter`. */
interface ViewPlan {
  family: keyof typeof sortKeysByFamily;
  isNewestFirst?: boolean;
  range?: SQL;
  filter?: SQL;
  /** A family of partial indexes that contain exactly the Tasks that match `filter`. */
  partialIndex?: "blocked" | "started";
}

function planView(view: TaskView, today: string, now: number): ViewPlan {
  switch (view) {
    case "due":
      return { family: "due", range: sql`due_key IS NOT NULL` };
    case "overdue":
      return { family: "due", range: sql`due_key < ${today}` };
    case "blocked":
      return { family: "shelf", range: sql`shelf = 'open'`, filter: sql`blocked`, partialIndex: "blocked" };
    case "stalled": {
      const range = sql`change_key < ${toSortableNumber(now - workLimits.stalledDays * DAY)}`;
      return { family: "change", range, filter: sql`started AND shelf = 'open'`, partialIndex: "started" };
    }
    case "recent":
      return { family: "change", isNewestFirst: true, filter: eq(tasks.lifecycle, "active") };
    default:
      return { family: "shelf", isNewestFirst: view !== "open", range: sql`shelf = ${view}` };
  }
}

function buildFilterConditions(
  context: WorkspaceContext,
  input: TaskListInput,
  projectId: string | undefined,
  statusId: string | undefined,
) {
  const assigneeId = input.assignee === "none" ? null : input.assignee && resolveMember(context, input.assignee).id;
  // Tasks of an archived Project are listed only when the request specifies that Project.
  const includedProjectIds = projectId ? undefined : listIncludedProjectIds(context, listArchivedProjectIds(context));
  return {
    project: projectId
      ? eq(tasks.projectId, projectId)
      : buildOptionalCondition(includedProjectIds, (ids) => buildInCondition(tasks.projectId, ids)),
    assignee: buildOptionalCondition(assigneeId, (id) =>
      id === null ? isNull(tasks.assigneeId) : eq(tasks.assigneeId, id),
    ),
    priority: buildOptionalCondition(input.priority, (priority) => eq(tasks.priority, priority)),
    status: buildOptionalCondition(statusId, (id) => eq(tasks.statusId, id)),
  };
}

type FilterConditions = ReturnType<typeof buildFilterConditions>;

/** Returns the index scans that each cover every Task in the list. */
function listCandidateScans(
  plan: ViewPlan,
  range: SQL | undefined,
  conditions: FilterConditions,
  label?: string,
): [IndexScan, ...IndexScan[]] {
  const { family, partialIndex, filter } = plan;
  const fullScan = { index: `tasks_${family}`, seek: range };
  const viewScan = partialIndex ? { index: `tasks_${partialIndex}`, seek: and(range, filter) } : fullScan;
  const narrowScan = ({ index, seek }: IndexScan, indexSuffix: string, condition: SQL | undefined) =>
    condition && { index: `${index}_${indexSuffix}`, seek: and(condition, seek) };
  const boardColumnCondition =
    family === "shelf" ? conditions.status && and(conditions.project, conditions.status) : undefined;
  const [firstScan = fullScan, ...otherScans] = [
    narrowScan(viewScan, "assignee", conditions.assignee),
    narrowScan(viewScan, "project", conditions.project),
    partialIndex && viewScan,
    narrowScan(fullScan, "priority", conditions.priority),
    narrowScan(fullScan, conditions.project ? "column" : "status", boardColumnCondition),
    label === undefined
      ? undefined
      : { index: `task_labels_${family}`, seek: and(sql`label = lower(${label})`, range) },
  ].filter((scan) => scan !== undefined);
  return [firstScan, ...otherScans];
}

const { description: _, ...summaryColumns } = getTableColumns(tasks);

export function listTasks(context: WorkspaceContext, input: TaskListInput) {
  const projectId = input.project && resolveProject(context, input.project).id;
  const status = input.status
    ? resolveStatus(projectId ? listProjectStatuses(context, projectId) : listVisibleStatuses(context), input.status)
    : undefined;
  const today = getMemberLocalDate(context);
  const view = input.view ?? (status?.resolution ? "finished" : input.due_by ? "due" : "open");
  const plan = planView(view, today, context.now());
  const { family, isNewestFirst = false } = plan;
  const order: TaskSortOrder = { key: `${family}_key`, isNewestFirst };
  const key = sql.raw(order.key);
  const sinceKey = input.since && toSortableNumber(Date.parse(input.since));
  const range = and(
    plan.range,
    buildOptionalCondition(input.cursor, (cursor) =>
      isNewestFirst ? sql`${key} < ${cursor}` : sql`${key} > ${cursor}`,
    ),
    family === "due" ? buildOptionalCondition(input.due_by, (date) => sql`due_key < ${`${date}~`}`) : undefined,
    isNewestFirst ? buildOptionalCondition(sinceKey, (time) => sql`${key} >= ${time}`) : undefined,
  );
  const conditions = buildFilterConditions(context, input, projectId, status?.id);
  const changedSinceCondition = isNewestFirst
    ? undefined
    : buildOptionalCondition(sinceKey, (time) => gte(tasks.changeKey, time));
  const scans = listCandidateScans(plan, range, conditions, input.label);
  if (changedSinceCondition) scans.push({ index: "tasks_change", seek: changedSinceCondition, isUnordered: true });
  const filter = and(
    range,
    plan.filter,
    changedSinceCondition,
    ...Object.values(conditions),
    buildOptionalCondition(
      input.label,
      (label) => sql`${label} COLLATE NOCASE IN (SELECT value FROM json_each(${tasks.labels}))`,
    ),
    buildOptionalCondition(input.due_by, (date) => lte(tasks.dueOn, date)),
  );
  const pageCondition = buildScanPageCondition(
    chooseMostSelectiveScan(context, order, scans),
    order,
    filter,
    input.limit + 1,
  );
  const rows = context.db
    .select(summaryColumns)
    .from(tasks)
    .where(pageCondition)
    .orderBy(buildTaskOrderBy(order))
    .all();
  return {
    ...toPage(
      rows,
      input.limit,
      (row) => row[sortKeysByFamily[family]],
      (row) => toTaskSummary(context, row),
    ),
    today,
  };
}
