import { z } from "zod";
import { type TaskSummary, taskPriorities, taskViews } from "../../../shared/api/tasks/schemas.ts";
import {
  toDocumentReference,
  toProjectReference,
  toTaskReference,
} from "../../../shared/api/work/entity-references.ts";
import { formatLocalDate } from "../../../shared/utilities/local-time.ts";
import { escapeMarkdown, truncateText, truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { defineTool } from "../tool.ts";
import { formatEvidenceLine, toCodeEvidenceOutcome } from "./evidence.ts";
import {
  buildListOutcome,
  formatBlockquote,
  formatBulletList,
  formatMarkdownSection,
  formatProjectLine,
  formatTaskDetails,
  formatTaskLine,
  joinParagraphs,
  toModelTaskSummary,
} from "./formatting.ts";
import { executeWorkspaceOperation } from "./workspace.ts";

const LIST_PAGE_SIZE = 15;
const DOCUMENT_PAGE_CHARS = 12_000;

export const taskReferenceSchema = z.string().min(1).max(500).describe("Code, such as ASG-12");
const nameSchema = z.string().min(1).max(200);

export const toEntitiesWithBlockers = (tasks: TaskSummary[]) =>
  [...tasks, ...tasks.flatMap((task) => task.blocked_by)].map(toTaskReference);

export const taskGetTool = defineTool({
  name: "task_get",
  label: "Read Task",
  description: "Read a Task with its latest comments and relations.",
  effect: "read",
  input: z.object({ task: taskReferenceSchema }),
  async run(turn, { input }) {
    const [{ task, comments, relations, more_comments }, { references }] = await Promise.all([
      executeWorkspaceOperation(turn, "task.context", input),
      executeWorkspaceOperation(turn, "task.evidence.list", input),
    ]);
    const visibleComments = comments.filter((comment) => !comment.deleted_at);
    const latestComments = visibleComments.toSorted((a, b) => b.number - a.number).slice(0, 3);
    return {
      result: {
        ...toModelTaskSummary(task),
        project: task.project.key,
        lifecycle: task.lifecycle,
        relations: relations.map(({ type, other: relatedTask, source_task_id }) =>
          source_task_id === task.id
            ? `${task.code} ${type} ${relatedTask.code}`
            : `${relatedTask.code} ${type} ${task.code}`,
        ),
        evidence: references.length > 0 ? references : undefined,
        more_comments,
        description: task.description,
        comments: visibleComments.map(({ author_name, created_at, body }) => ({
          by: author_name,
          at: created_at,
          body,
        })),
      },
      ...toCodeEvidenceOutcome(references),
      summary: `Read ${task.code}`,
      answer: joinParagraphs(
        formatTaskDetails(task),
        formatMarkdownSection("Evidence", references.map(formatEvidenceLine)),
        formatMarkdownSection(
          "Latest comments",
          latestComments.map(({ author_name, body }) =>
            escapeMarkdown(`${author_name}: ${truncateWithEllipsis(body, 240)}`),
          ),
        ),
      ),
      entities: [
        ...toEntitiesWithBlockers([task]),
        toProjectReference(task.project),
        ...relations.map(({ other: relatedTask }) => toTaskReference(relatedTask)),
      ],
      tasks: [
        { task_id: task.id, task_code: task.code, title: task.title, observed_revision: task.revision, reason: "read" },
      ],
    };
  },
});

export const taskListTool = defineTool({
  name: "task_list",
  label: "List Tasks",
  description: "List Tasks with their blockers. The default view is open, most urgent first.",
  effect: "read",
  input: z.object({
    view: z.enum(taskViews).optional(),
    assignee: nameSchema.optional().describe('A name, "me" or "none"'),
    project: nameSchema.optional(),
    status: nameSchema.optional(),
    priority: z.enum(taskPriorities).optional(),
    due_by: z.iso.date().optional(),
    cursor: z.string().optional(),
  }),
  async run(turn, { input }) {
    const page = await executeWorkspaceOperation(turn, "task.list", { ...input, limit: LIST_PAGE_SIZE });
    const lines = page.items.map((task) =>
      formatTaskLine(task, { today: page.today, includeAssignee: input.assignee !== "me" }),
    );
    return {
      ...buildListOutcome("Task", page, formatBulletList(lines), "No Tasks match that."),
      result: {
        has_more: page.has_more,
        cursor: page.next_cursor ?? undefined,
        tasks: page.items.map(toModelTaskSummary),
      },
      entities: toEntitiesWithBlockers(page.items),
    };
  },
});

export const projectListTool = defineTool({
  name: "project_list",
  label: "List Projects",
  description: "List Projects with their Task counts.",
  effect: "read",
  input: z.object({ cursor: z.string().optional() }),
  async run(turn, { input }) {
    const page = await executeWorkspaceOperation(turn, "project.list", { ...input, limit: 20 });
    const projects = page.items.map(({ key, name, description, task_counts }) => ({
      key,
      name,
      description: truncateWithEllipsis(description, 400),
      tasks: task_counts,
    }));
    return {
      ...buildListOutcome(
        "Project",
        page,
        formatBulletList(page.items.map(formatProjectLine)),
        "There are no Projects that you can see yet.",
      ),
      result: { has_more: page.has_more, cursor: page.next_cursor ?? undefined, projects },
      entities: page.items.map(toProjectReference),
    };
  },
});

export const documentGetTool = defineTool({
  name: "document_get",
  label: "Read Document",
  description: "Read a Document. Pass next_offset as offset to read on.",
  effect: "read",
  input: z.object({ document_id: nameSchema, offset: z.number().min(0).optional() }),
  async run(turn, { input: { document_id, offset = 0 } }) {
    const document = await executeWorkspaceOperation(turn, "document.get", { document_id });
    const content = truncateText(document.content.slice(offset), DOCUMENT_PAGE_CHARS).toWellFormed();
    const endOffset = offset + content.length;
    const isTruncated = endOffset < document.content.length;
    return {
      result: {
        id: document.id,
        title: document.title,
        revision: document.revision,
        content,
        ...(isTruncated && { cut_here: true, next_offset: endOffset }),
      },
      summary: `Read ${document.title}`,
      answer: joinParagraphs(`**${escapeMarkdown(document.title)}**`, formatBlockquote(content, 1500)),
      entities: [toDocumentReference(document)],
      truncated: isTruncated,
    };
  },
});

export const documentListTool = defineTool({
  name: "document_list",
  label: "List Documents",
  description: "List the latest Documents.",
  effect: "read",
  input: z.object({}),
  async run(turn) {
    const page = await executeWorkspaceOperation(turn, "document.list", { limit: LIST_PAGE_SIZE });
    const titles = formatBulletList(page.items.map(({ title }) => escapeMarkdown(title)));
    return {
      ...buildListOutcome("Document", page, titles, "There are no Documents that you can see yet."),
      result: { has_more: page.has_more, documents: page.items.map(({ id, title }) => ({ id, title })) },
      entities: page.items.map(toDocumentReference),
    };
  },
});

export const activityListTool = defineTool({
  name: "activity_list",
  label: "Read activity",
  description: "List recent changes, newest first.",
  effect: "read",
  input: z.object({ project: nameSchema.optional(), task: nameSchema.optional() }),
  async run(turn, { input }) {
    const page = await executeWorkspaceOperation(turn, "activity.list", { ...input, limit: LIST_PAGE_SIZE });

    const changes = page.items.map((change) => ({
      on: formatLocalDate(Date.parse(change.committed_at), turn.timezone),
      by: change.initiator_name,
      what: change.summary,
    }));
    const lines = changes.map((change) => escapeMarkdown(`${change.what} (${change.by}, ${change.on})`));
    return {
      ...buildListOutcome("change", page, formatBulletList(lines), "Nothing has changed recently."),
      result: { has_more: page.has_more, changes },
      entities: page.items.flatMap(({ task }) => (task ? [toTaskReference(task)] : [])),
    };
  },
});
