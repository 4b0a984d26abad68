import { z } from "zod";
import type { Task, TaskSummary } from "../../../shared/api/tasks/schemas.ts";
import { isTaskStarted } from "../../../shared/api/tasks/schemas.ts";
import { toProjectReference } from "../../../shared/api/work/entity-references.ts";
import { escapeMarkdown, formatCount } from "../../../shared/utilities/text.ts";
import {
  formatBlockquote,
  formatMarkdownSection,
  formatProjectLine,
  formatTaskLabel,
  formatTaskLine,
  joinParagraphs,
  MORE_RESULTS_NOTICE,
} from "../assistant/formatting.ts";
import { toEntitiesWithBlockers } from "../assistant/reads.ts";
import { formatSearchHit, toSearchHitEntity } from "../assistant/search.ts";
import { executeWorkspaceOperation, type OperationContext } from "../assistant/workspace.ts";
import { defineTool, type ToolOutcome } from "../tool.ts";

const MAX_RECOMMENDED_TASKS = 10;

/** Lists the member's open Tasks in recommended order. Other members' Tasks appear only as blockers. */
async function buildDayOverview(context: OperationContext): Promise<ToolOutcome> {
  const [duePage, openPage] = await Promise.all([
    executeWorkspaceOperation(context, "task.list", { assignee: "me", view: "due", limit: MAX_RECOMMENDED_TASKS }),
    executeWorkspaceOperation(context, "task.list", { assignee: "me", view: "open", limit: 50 }),
  ]);
  const { today } = openPage;
  const dueTasks = duePage.items.filter((task) => (task.due_on ?? "") <= today);
  const remainingTasks = openPage.items.filter((task) => !dueTasks.some(({ id }) => id === task.id));

  const recommendedTasks = [
    ...dueTasks,
    ...remainingTasks.filter(isTaskStarted),
    ...remainingTasks.filter((task) => !isTaskStarted(task)),
  ].slice(0, MAX_RECOMMENDED_TASKS);
  const isTruncated = openPage.has_more || dueTasks.length + remainingTasks.length > recommendedTasks.length;

  const getHeading = (task: TaskSummary) =>
    task.blocked_by.length > 0
      ? "Blocked"
      : dueTasks.includes(task)
        ? "Due now"
        : isTaskStarted(task)
          ? "Under way"
          : "Up next";
  const groups = Map.groupBy(recommendedTasks, getHeading);
  const sections = ["Due now", "Under way", "Up next", "Blocked"].map((heading) =>
    formatMarkdownSection(
      heading,
      (groups.get(heading as ReturnType<typeof getHeading>) ?? []).map((task) => formatTaskLine(task, { today })),
    ),
  );
  const firstUnblockedTask = recommendedTasks.find((task) => task.blocked_by.length === 0);
  const introduction = firstUnblockedTask
    ? `Start with ${formatTaskLabel(firstUnblockedTask)}.`
    : "Everything listed here is blocked.";
  return {
    result: null,
    summary: formatCount(recommendedTasks.length, "Task"),
    answer:
      recommendedTasks.length > 0
        ? joinParagraphs(introduction, ...sections, isTruncated && MORE_RESULTS_NOTICE)
        : "No open Tasks are assigned to you.",
    count: recommendedTasks.length,
    truncated: isTruncated,
    entities: toEntitiesWithBlockers(recommendedTasks),
  };
}

export const myWorkTool = defineTool({
  name: "my_work",
  label: "List your Tasks",
  effect: "read",
  input: z.object({}),
  run: buildDayOverview,
});

export const projectGetTool = defineTool({
  name: "project_get",
  label: "Read Project",
  effect: "read",
  input: z.object({ project: z.string() }),
  async run(turn, { input }) {
    const [project, openPage, blockedPage] = await Promise.all([
      executeWorkspaceOperation(turn, "project.get", input),
      executeWorkspaceOperation(turn, "task.list", { ...input, limit: 8 }),
      executeWorkspaceOperation(turn, "task.list", { ...input, view: "blocked", limit: 5 }),
    ]);
    const unblockedTasks = openPage.items.filter((task) => task.blocked_by.length === 0);
    const formatTaskLines = (tasks: TaskSummary[]) =>
      tasks.map((task) => formatTaskLine(task, { today: openPage.today, includeAssignee: true }));
    const isTruncated = openPage.has_more || blockedPage.has_more;
    return {
      result: null,
      summary: `Read ${project.name}`,
      answer: joinParagraphs(
        `${formatProjectLine(project)}.`,
        project.description && formatBlockquote(project.description, 600),
        formatMarkdownSection("Most urgent", formatTaskLines(unblockedTasks)),
        formatMarkdownSection("Blocked", formatTaskLines(blockedPage.items)),
        isTruncated && MORE_RESULTS_NOTICE,
      ),
      truncated: isTruncated,
      entities: [toProjectReference(project), ...toEntitiesWithBlockers([...unblockedTasks, ...blockedPage.items])],
    };
  },
});

function findTaskGaps(task: Task): string[] {
  const description = task.description.trim();
  const hasAcceptanceCriteria = /accept|done when|criteria|expected|\[[ x]\]/i.test(description);
  return [
    !description && "It has no description.",
    !hasAcceptanceCriteria && "I see no acceptance criteria: what must be true for it to be done?",
    !task.assignee && "No one is assigned.",
    !task.due_on && "It has no due date.",
    task.priority === "none" && "It has no priority.",
  ].filter((gap) => gap !== false);
}

export const taskClarifyTool = defineTool({
  name: "task_clarify",
  label: "Check a Task's requirements",
  effect: "read",
  input: z.object({ task: z.string() }),
  async run(turn, { input }) {
    const task = await executeWorkspaceOperation(turn, "task.get", input);
    const query = `${task.code} ${task.title}`.slice(0, 200).toWellFormed();
    const { items } = await executeWorkspaceOperation(turn, "search", {
      q: query,
      match: "any",
      resource_type: "document",
      limit: 3,
    });
    const gaps = findTaskGaps(task);
    return {
      result: null,
      summary: `${formatCount(gaps.length, "gap")} in ${task.code}`,
      answer: joinParagraphs(
        `I checked the fields of ${formatTaskLabel(task)} (${escapeMarkdown(task.status.label)}), and changed nothing.`,
        formatMarkdownSection("Missing", gaps) ||
          "Its description, criteria, assignee, due date and priority are all there.",
        formatMarkdownSection("Documents that may help", items.map(formatSearchHit)) || "I found no Document about it.",
      ),
      entities: [...toEntitiesWithBlockers([task]), ...items.map(toSearchHitEntity)],
    };
  },
});
