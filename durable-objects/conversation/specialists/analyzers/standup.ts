import type { TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { isTaskStarted } from "../../../../shared/api/tasks/schemas.ts";
import { formatLocalDate, toZonedDateTime } from "../../../../shared/utilities/local-time.ts";
import { formatTimestamp } from "../../../../shared/utilities/time.ts";
import { formatAssignee, formatBlockers } from "../../assistant/formatting.ts";
import { createFindingLine, filterNonEmptySections } from "../../assistant/report.ts";
import { getLatestOccurrence } from "../../calendar.ts";
import { createFindingsSection, defineProjectAnalyzer, fetchAnalysisTasks, getUniqueProjectIds } from "./analysis.ts";

const buildLinesByAssignee = (tasks: TaskSummary[]) =>
  tasks
    .toSorted((a, b) => formatAssignee(a).localeCompare(formatAssignee(b)))
    .map((task) => createFindingLine(task, formatAssignee(task), task.resolution === null && formatBlockers(task)));

export const analyzeStandup = defineProjectAnalyzer(async (context, project) => {
  const midnight = toZonedDateTime(context.now, context.timezone).startOfDay().epochMilliseconds;
  const lastWorkday = getLatestOccurrence(midnight - 1, { days: context.workweek, time: "00:00" }, context.timezone);
  const [finishedPage, openPage, blockedPage] = await Promise.all([
    fetchAnalysisTasks(context, { view: "finished", project, since: formatTimestamp(lastWorkday) }),
    fetchAnalysisTasks(context, { view: "open", project }),
    fetchAnalysisTasks(context, { view: "blocked", project }),
  ]);
  const completedTasks = finishedPage.tasks.filter((task) => task.resolution === "completed");
  const startedTasks = openPage.tasks.filter((task) => isTaskStarted(task) && task.blocked_by.length === 0);
  return {
    sections: filterNonEmptySections(
      createFindingsSection(
        `Done since ${formatLocalDate(lastWorkday, context.timezone)}`,
        buildLinesByAssignee(completedTasks),
        finishedPage.hasMore,
      ),
      createFindingsSection("In progress", buildLinesByAssignee(startedTasks), openPage.hasMore),
      createFindingsSection("Blocked", buildLinesByAssignee(blockedPage.tasks), blockedPage.hasMore),
    ),
    changes: [],
    projectIds: getUniqueProjectIds([...completedTasks, ...startedTasks, ...blockedPage.tasks]),
  };
});
