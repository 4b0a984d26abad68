import { specialistLimits } from "../../../../shared/api/specialists/limits.ts";
import type { Task } from "../../../../shared/api/tasks/schemas.ts";
import { toTaskReference } from "../../../../shared/api/work/entity-references.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { truncatePromptText } from "../../../../shared/server/models/tokens.ts";
import { truncateText } from "../../../../shared/utilities/text.ts";
import { formatBlockers, formatTaskLabel } from "../../assistant/formatting.ts";
import { filterNonEmptySections } from "../../assistant/report.ts";
import { TASK_CODE } from "../../commands/name-resolution.ts";
import {
  type AnalysisContext,
  type Analyzer,
  createFindingsSection,
  type SpecialistQuestion,
  splitLowercaseWords,
} from "./analysis.ts";

const CODE_PATTERN = new RegExp(String.raw`\b${TASK_CODE.source}\b`, "i");

const ACCEPTANCE_CRITERIA = /acceptance|done when|definition of done|expected|^[ \t]*[-*] \[[ x]\]/im;
const VAGUE_TERMS = /\b(?:tbd|todo|etc|somehow|maybe|as needed|and so on|asap)\b/gi;
const OPEN_QUESTIONS_HEADING = "## Open questions";
const MIN_DESCRIPTION_WORDS = 12;

async function resolveTaskToReview(context: AnalysisContext): Promise<string | SpecialistQuestion> {
  const taskText =
    context.answer ?? context.request.replace(/^(?:to )?(?:review|revise|check|look at|on|for)?\s*|[.!]$/gi, "");
  const code = CODE_PATTERN.exec(taskText)?.[0];
  const referencedTask = context.references.find((reference) => reference.kind === "task");
  if (referencedTask && !code && !context.answer) return referencedTask.entity_id;
  const query = code ?? truncateText(taskText, workLimits.titleChars).trim();
  const lookupResult = query ? await context.executeRead("lookup", { kind: "task", query }) : undefined;
  const [firstCandidate] = lookupResult?.candidates ?? [];
  if (firstCandidate && lookupResult?.match === "exact") return firstCandidate.id;
  const problem = firstCandidate ? "Several Tasks match. " : context.answer || code ? "I found no such Task. " : "";
  const choices = lookupResult?.candidates.slice(0, 7).map(({ locator, label }) => `${locator} ${label}`) ?? [];
  return { text: `${problem}Which Task should I review? Give its code or its title.`, choices };
}

function findOpenQuestions({ description }: Task): string[] {
  const vagueTerms = new Set(description.match(VAGUE_TERMS)?.map((word) => word.toLowerCase()));
  return [
    splitLowercaseWords(description).length < MIN_DESCRIPTION_WORDS && "What exactly should change, for whom, and why?",
    !ACCEPTANCE_CRITERIA.test(description) && "What are the acceptance criteria?",
    ...[...vagueTerms].map((word) => `What does “${word}” stand for?`),
  ].filter((question) => question !== false);
}

const listPlanningIssues = (task: Task) =>
  [
    !task.assignee && "Nobody is assigned.",
    task.priority === "none" && "It has no priority.",
    !task.due_on &&
      (task.priority === "high" || task.priority === "urgent") &&
      `It is ${task.priority} priority but has no due date.`,
    task.blocked_by.length > 0 && `It is ${formatBlockers(task)}.`,
  ].filter((remark) => remark !== false);

export const analyzeTask: Analyzer = async (context) => {
  const target = await resolveTaskToReview(context);
  if (typeof target !== "string") return { question: target };
  const { task, comments } = await context.executeRead("task.context", { task: target });
  const questions = findOpenQuestions(task);
  const description =
    `${task.description}\n\n${OPEN_QUESTIONS_HEADING}\n\n${questions.map((question) => `- ${question}`).join("\n")}`.trim();
  const shouldPropose =
    questions.length > 0 &&
    !task.description.includes(OPEN_QUESTIONS_HEADING) &&
    description.length <= workLimits.descriptionChars;
  const toReportLines = (texts: string[]) => texts.map((text) => ({ text, entities: [toTaskReference(task)] }));
  const commentLines = comments.map(({ author_name, body }) => `${author_name}: ${body}`);
  return {
    sections: filterNonEmptySections(
      createFindingsSection(`Open questions in ${formatTaskLabel(task)}`, toReportLines(questions)),
      createFindingsSection(`Planning of ${task.code}`, toReportLines(listPlanningIssues(task))),
    ),
    changes: shouldPropose ? [{ kind: "task", id: task.id, revision: task.revision, fields: { description } }] : [],
    projectIds: [task.project_id],
    material: truncatePromptText(
      [`${task.code} ${task.title}`, task.description, ...commentLines].join("\n\n"),
      specialistLimits.toolResultChars,
    ),
  };
};
