import { specialistLimits } from "../../../../shared/api/specialists/limits.ts";
import type { TaskFields, TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { isTaskStarted } from "../../../../shared/api/tasks/schemas.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";
import { DAY } from "../../../../shared/utilities/time.ts";
import { createFindingLine, filterNonEmptySections } from "../../assistant/report.ts";
import {
  countDaysSince,
  createFindingsSection,
  defineProjectAnalyzer,
  fetchAnalysisTasks,
  getUniqueProjectIds,
  type ProposedChange,
  splitLowercaseWords,
} from "./analysis.ts";

const STALE_DAYS = 90;
const DUE_SOON_MS = 7 * DAY;
const STOP_WORDS = new Set(["a", "an", "the", "to", "of", "for", "in", "on", "and"]);

/** Returns the same key for titles in one Project that differ only in case, punctuation, stop words and word order. */
function getDuplicateKey(task: TaskSummary): string {
  const words = splitLowercaseWords(task.title).filter((word) => !STOP_WORDS.has(word));
  return `${task.project_id} ${words.sort().join(" ") || task.title}`;
}

/** Among Tasks with the same key, the original is a started Task, or else the one with the lowest number. */
function findDuplicates(tasks: TaskSummary[]) {
  const sortedTasks = tasks.toSorted(
    (a, b) => Number(isTaskStarted(b)) - Number(isTaskStarted(a)) || a.task_number - b.task_number,
  );
  return [...Map.groupBy(sortedTasks, getDuplicateKey).values()].flatMap(([original, ...duplicates]) =>
    duplicates.flatMap((duplicate) => (original && !isTaskStarted(duplicate) ? [{ duplicate, original }] : [])),
  );
}

const toTaskChange = ({ id, revision }: TaskSummary, fields: TaskFields): ProposedChange => ({
  kind: "task",
  id,
  revision,
  fields,
});

export const analyzeBacklog = defineProjectAnalyzer(async (context, project) => {
  const [{ tasks, hasMore }, statuses] = await Promise.all([
    fetchAnalysisTasks(context, { view: "open", project }),
    context.executeRead("status.list", {}),
  ]);
  const duplicates = findDuplicates(tasks);
  const backlog = tasks.filter(
    (task) => !isTaskStarted(task) && !duplicates.some(({ duplicate }) => duplicate === task),
  );
  const blockerIds = new Set(tasks.flatMap((task) => task.blocked_by.map(({ id }) => id)));
  const getUrgencyReason = (task: TaskSummary) =>
    (blockerIds.has(task.id) && "blocks other work") ||
    (task.due_on !== null && Date.parse(task.due_on) < context.now + DUE_SOON_MS && `due ${task.due_on}`);

  const staleTasks = backlog.filter((task) => countDaysSince(context, task.updated_at) >= STALE_DAYS);
  const unprioritizedTasks = backlog.filter((task) => task.priority === "none");
  const urgentTasks = unprioritizedTasks.filter(getUrgencyReason);
  const cancellations = duplicates.slice(0, specialistLimits.findings).flatMap(({ duplicate }) => {
    const cancelledStatus = statuses.items.find(
      ({ status_type, project_id }) =>
        status_type === "cancelled" && (project_id ?? duplicate.project_id) === duplicate.project_id,
    );
    return cancelledStatus ? [toTaskChange(duplicate, { status: cancelledStatus.id })] : [];
  });

  const duplicateLines = duplicates.map(({ duplicate, original }) =>
    createFindingLine(duplicate, `same title as ${original.code}`),
  );
  const staleLines = staleTasks.map((task) =>
    createFindingLine(task, `untouched for ${formatCount(countDaysSince(context, task.updated_at), "day")}`),
  );
  const unprioritizedLines = [...new Set([...urgentTasks, ...unprioritizedTasks])].map((task) =>
    createFindingLine(task, getUrgencyReason(task)),
  );
  return {
    sections: filterNonEmptySections(
      createFindingsSection("Likely duplicates", duplicateLines, hasMore),
      createFindingsSection("Stale", staleLines, hasMore),
      createFindingsSection("No priority", unprioritizedLines, hasMore),
    ),
    changes: [
      ...cancellations,
      ...urgentTasks.slice(0, specialistLimits.findings).map((task) => toTaskChange(task, { priority: "high" })),
    ],
    projectIds: getUniqueProjectIds([...backlog, ...duplicates.map(({ duplicate }) => duplicate)]),
  };
});
