import { formatCount } from "../../../../shared/utilities/text.ts";
import { formatAssignee, formatBlockers } from "../../assistant/formatting.ts";
import { createFindingLine, filterNonEmptySections } from "../../assistant/report.ts";
import {
  countDaysSince,
  createFindingsSection,
  defineProjectAnalyzer,
  fetchAnalysisTasks,
  getUniqueProjectIds,
} from "./analysis.ts";

export const analyzeStalledWork = defineProjectAnalyzer(async (context, project) => {
  const [overduePage, stalledPage] = await Promise.all([
    fetchAnalysisTasks(context, { view: "overdue", project }),
    fetchAnalysisTasks(context, { view: "stalled", project }),
  ]);
  const idleTasks = stalledPage.tasks.filter((task) => !overduePage.tasks.some(({ id }) => id === task.id));
  const overdueLines = overduePage.tasks.map((task) =>
    createFindingLine(task, formatAssignee(task), `due ${task.due_on}`, formatBlockers(task)),
  );
  const idleLines = idleTasks.map((task) =>
    createFindingLine(
      task,
      formatAssignee(task),
      `untouched for ${formatCount(countDaysSince(context, task.updated_at), "day")}`,
      formatBlockers(task),
    ),
  );
  return {
    sections: filterNonEmptySections(
      createFindingsSection("Overdue", overdueLines, overduePage.hasMore),
      createFindingsSection("Started, but idle", idleLines, stalledPage.hasMore),
    ),
    changes: [],
    projectIds: getUniqueProjectIds([...overduePage.tasks, ...idleTasks]),
  };
});
