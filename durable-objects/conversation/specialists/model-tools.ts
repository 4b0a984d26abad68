import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { operations } from "../../../shared/api/operations.ts";
import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import type { SpecialistId } from "../../../shared/api/specialists/schemas.ts";
import { taskFieldsSchema } from "../../../shared/api/tasks/schemas.ts";
import type { Analysis, ProposedChange, ProposedDocumentChange } from "./analyzers/analysis.ts";
import type { SpecialistAttempt } from "./attempt.ts";

export interface SpecialistTool<Schema extends z.ZodType = z.ZodType> {
  description: string;
  input: Schema;
  run(attempt: SpecialistAttempt, input: z.output<Schema>): unknown;
}

const defineSpecialistTool = <Schema extends z.ZodType>(definition: SpecialistTool<Schema>) =>
  definition as SpecialistTool;

function updateAnalysis(attempt: SpecialistAttempt, getChanges: (analysis: Analysis) => Partial<Analysis>): void {
  const { analysis } = attempt.getProgress();
  if (analysis) attempt.saveProgress({ analysis: { ...analysis, ...getChanges(analysis) } });
}

function recordProjectIds(attempt: SpecialistAttempt, ...ids: (string | null)[]): void {
  updateAnalysis(attempt, ({ projectIds }) => ({
    projectIds: [...new Set([...projectIds, ...ids.filter((id) => id !== null)])],
  }));
}

function addProposedChange(attempt: SpecialistAttempt, change: ProposedChange): string {
  updateAnalysis(attempt, ({ changes }) => ({ changes: [...changes.filter(({ id }) => id !== change.id), change] }));
  return "Added to the proposal. It is not applied until the member approves it.";
}

export function applyDocumentEdits(content: string, edits: ProposedDocumentChange["edits"]): string {
  return edits.reduce((text, { find, replace }) => {
    if (!find) return `${text.trimEnd()}\n\n${replace}\n`;
    const segments = text.split(find);
    if (segments.length !== 2)
      throw createInvalidRequestError("The text to find must occur exactly once in the Document.");
    return segments.join(replace);
  }, content);
}

const readTools = {
  task_get: defineSpecialistTool({
    description: operations["task.context"].summary,
    input: operations["task.context"].input,
    async run(attempt, input) {
      const context = await attempt.analysisContext.executeRead("task.context", input);
      recordProjectIds(attempt, context.task.project_id);
      return context;
    },
  }),
  document_get: defineSpecialistTool({
    description: operations["document.get"].summary,
    input: operations["document.get"].input,
    async run(attempt, input) {
      const { title, content, project_id } = await attempt.analysisContext.executeRead("document.get", input);
      recordProjectIds(attempt, project_id);
      return { title, content };
    },
  }),
  search: defineSpecialistTool({
    description: operations.search.summary,
    input: operations.search.input.pick({ q: true, resource_type: true }),
    async run(attempt, input) {
      const { items } = await attempt.analysisContext.executeRead("search", { ...input, limit: 10 });
      recordProjectIds(attempt, ...items.map((item) => item.project_id));
      return items.map(({ resource_type, locator, title, snippet }) => ({ resource_type, locator, title, snippet }));
    },
  }),
};

const proposeTaskChangeTool = defineSpecialistTool({
  description: "Propose new values for a Task, in place of any earlier proposal for it. The member reviews it.",
  input: taskFieldsSchema.pick({ title: true, priority: true, status: true }).extend({
    task: operations["task.get"].input.shape.task,
    description: z
      .string()
      .max(specialistLimits.toolResultChars)
      .optional()
      .describe("The whole new text, in Markdown"),
  }),
  async run(attempt, { task, ...fields }) {
    if (Object.keys(fields).length === 0) throw createInvalidRequestError("Give at least one field to change.");
    const { id, revision, project_id } = await attempt.analysisContext.executeRead("task.get", { task });
    if (fields.status) {
      const { match } = await attempt.analysisContext.executeRead("lookup", {
        kind: "status",
        query: fields.status,
        project: project_id,
      });
      if (match !== "exact") throw createInvalidRequestError("That Project has no such status.");
    }
    return addProposedChange(attempt, { kind: "task", id, revision, fields });
  },
});

const proposeDocumentEditTool = defineSpecialistTool({
  description:
    "Propose replacing passages of a Document, in place of any earlier proposal for it. The member reviews it.",
  input: operations["document.get"].input.extend({
    edits: z
      .array(z.object({ find: z.string().max(1000).describe("Occurs exactly once"), replace: z.string().max(2000) }))
      .min(1)
      .max(5),
  }),
  async run(attempt, { document_id, edits }) {
    const { id, revision, content, can_edit } = await attempt.analysisContext.executeRead("document.get", {
      document_id,
    });
    if (!can_edit) throw new RequestError("forbidden", "The member cannot edit that Document.");
    applyDocumentEdits(content, edits);
    return addProposedChange(attempt, { kind: "document", id, revision, edits });
  },
});

/** None of these tools changes shared data or starts another specialist. */
export const toolsBySpecialist: Record<SpecialistId, Record<string, SpecialistTool>> = {
  task_revisor: { ...readTools, propose_task_change: proposeTaskChangeTool },
  backlog_curator: { ...readTools, propose_task_change: proposeTaskChangeTool },
  daily_standup: readTools,
  stalled_work_tracker: readTools,
  documentation_keeper: { ...readTools, propose_document_edit: proposeDocumentEditTool },
};
