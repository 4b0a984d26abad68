import type { Project } from "../../../shared/api/projects/schemas.ts";
import type { Task, TaskLink, TaskSummary } from "../../../shared/api/tasks/schemas.ts";
import { escapeMarkdown, formatCount, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import type { ToolOutcome } from "../tool.ts";

// Codes and names are emitted as plain text. The client links those that appear in a response's entity references.

export const formatBulletList = (lines: string[]) => lines.map((line) => `- ${line}`).join("\n");

export const joinParagraphs = (...blocks: (string | false | undefined)[]) => blocks.filter(Boolean).join("\n\n");

export const formatMarkdownSection = (heading: string, lines: string[]) =>
  lines.length > 0 && `**${heading}**\n\n${formatBulletList(lines)}`;

export const MORE_RESULTS_NOTICE = "There are more results than are shown here.";

export const formatTaskLabel = ({ code, title }: Pick<TaskLink, "code" | "title">) =>
  `${code} ${escapeMarkdown(truncateWithEllipsis(title, 160))}`;

export const formatAssignee = ({ assignee }: TaskLink) => (assignee ? escapeMarkdown(assignee.name) : "unassigned");

const formatBlocker = (blocker: TaskLink) => `${formatTaskLabel(blocker)} (${formatAssignee(blocker)})`;

export const formatBlockers = ({ blocked_by }: TaskSummary) =>
  blocked_by.length > 0 && `blocked by ${blocked_by.slice(0, 3).map(formatBlocker).join(", ")}`;

function formatDueStatus({ due_on, resolution }: TaskSummary, today: string | undefined): string | false {
  if (!due_on || resolution) return false;
  if (due_on === today) return "due today";
  return today && due_on < today ? `overdue since ${due_on}` : `due ${due_on}`;
}

export function formatTaskLine(
  task: TaskSummary,
  { today, includeAssignee }: { today?: string; includeAssignee?: boolean } = {},
): string {
  const details = [
    escapeMarkdown(task.status.label),
    task.priority !== "none" && `${task.priority} priority`,
    formatDueStatus(task, today),
    includeAssignee && formatAssignee(task),
    formatBlockers(task),
  ];
  return `${formatTaskLabel(task)}: ${details.filter(Boolean).join(", ")}`;
}

/** Formats user-written `text` as a blockquote, truncated to `maxLength` and with its Markdown escaped. */
export const formatBlockquote = (text: string, maxLength: number) =>
  truncateWithEllipsis(text.trim(), maxLength)
    .split(/\n+/)
    .map((line) => `> ${escapeMarkdown(line).replace(/^\s*#+\s*/, "")}`)
    .join("\n>\n");

export function formatTaskDetails(task: Task): string {
  const details = [
    `Status: ${escapeMarkdown(task.status.label)}`,
    `Project: ${escapeMarkdown(task.project.name)}`,
    `Assignee: ${formatAssignee(task)}`,
    task.priority !== "none" && `Priority: ${task.priority}`,
    task.due_on && `Due: ${task.due_on}`,
    task.labels.length > 0 && `Labels: ${escapeMarkdown(task.labels.join(", "))}`,
    task.blocked_by.length > 0 && `Blocked by: ${task.blocked_by.slice(0, 10).map(formatBlocker).join(", ")}`,
    task.lifecycle !== "active" && `It is ${task.lifecycle}.`,
  ];
  return joinParagraphs(
    `**${formatTaskLabel(task)}**`,
    formatBulletList(details.filter((detail) => typeof detail === "string" && detail !== "") as string[]),
    task.description.trim() && formatBlockquote(task.description, 1200),
  );
}

export function formatProjectLine({
  name,
  key,
  task_counts: { open: openCount, started: startedCount, finished: finishedCount },
}: Project): string {
  return `${escapeMarkdown(name)} (${key}): ${formatCount(openCount, "open Task")}, ${startedCount} of them started; ${finishedCount} finished`;
}

/** Returns the fields of `task` that a model receives in a list result. */
export const toModelTaskSummary = (task: TaskSummary) => ({
  code: task.code,
  title: task.title,
  status: task.status.label,
  assignee: task.assignee?.name ?? null,
  priority: task.priority === "none" ? undefined : task.priority,
  due_on: task.due_on ?? undefined,
  labels: task.labels.length > 0 ? task.labels : undefined,
  blocked_by:
    task.blocked_by.length > 0
      ? task.blocked_by.map(({ code, title, assignee }) => ({ code, title, assignee: assignee?.name ?? null }))
      : undefined,
});

/**
 * Builds the outcome fields shared by all list tools. The answer is `listText`, or `emptyText` if `page` has no items.
 */
export function buildListOutcome(
  noun: string,
  page: { items: unknown[]; has_more: boolean },
  listText: string,
  emptyText: string,
): Omit<ToolOutcome, "result"> {
  return {
    summary: `${formatCount(page.items.length, noun)}${page.has_more ? ", and more" : ""}`,
    answer: page.items.length > 0 ? joinParagraphs(listText, page.has_more && MORE_RESULTS_NOTICE) : emptyText,
    count: page.items.length,
    truncated: page.has_more,
  };
}
