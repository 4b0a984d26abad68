import type { EntityReference } from "../../../../shared/api/discuss/parts.ts";
import type { OperationArguments, OperationNameByOwner, OperationOutput } from "../../../../shared/api/operations.ts";
import { specialistLimits } from "../../../../shared/api/specialists/limits.ts";
import type { TaskFields, TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { DAY } from "../../../../shared/utilities/time.ts";
import type { ReportLine, ReportSection } from "../../assistant/report.ts";

/** The input of a specialist run. */
export interface SpecialistAssignment {
  request: string;
  /** The entities that the member's message references or was sent from. */
  references: EntityReference[];
  timezone: string;
  /** For a triggered run, the changed Tasks to which the run is limited. */
  taskIds?: string[];
}

/** The input and Workspace access that an analyzer receives. */
export interface AnalysisContext extends SpecialistAssignment {
  /** The member's answer, if the analyzer asked a question. */
  answer: string | undefined;
  now: number;
  workweek: number[];
  executeRead<Name extends OperationNameByOwner<"workspace">>(
    name: Name,
    args: OperationArguments<Name>,
  ): Promise<OperationOutput<Name>>;
}

export type ProposedTaskChange = { kind: "task"; id: string; revision: number; fields: TaskFields };

/** An empty `find` appends to the Document. Edits are stored instead of the full text, which can be very long. */
export type ProposedDocumentChange = {
  kind: "document";
  id: string;
  revision: number;
  edits: { find: string; replace: string }[];
};

export type ProposedChange = ProposedTaskChange | ProposedDocumentChange;

/** An analyzer's findings. They are the whole result when no model is connected. */
export interface Analysis {
  sections: ReportSection[];
  changes: ProposedChange[];
  /** Every Project that was read, so that a later loss of access can be detected. */
  projectIds: string[];
  /** Additional text for the model to read with the findings. */
  material?: string;
}

export interface SpecialistQuestion {
  text: string;
  choices: string[];
}

export type Analyzer = (context: AnalysisContext) => Promise<Analysis | { question: SpecialistQuestion }>;

export const countDaysSince = (context: AnalysisContext, time: string) =>
  Math.floor((context.now - Date.parse(time)) / DAY);

export const getUniqueProjectIds = (tasks: TaskSummary[]) => [...new Set(tasks.map((task) => task.project_id))];

export const createFindingsSection = (heading: string, lines: ReportLine[], hasMore = false): ReportSection => ({
  heading,
  lines: lines.slice(0, specialistLimits.findings),
  more: hasMore || lines.length > specialistLimits.findings,
});

export const splitLowercaseWords = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Returns the id of the Project that the request names (as in "for Website" or "in ASG") or was sent from, undefined
 * for all Projects, or a question if the name is ambiguous.
 */
async function resolveProject(
  context: AnalysisContext,
): Promise<string | undefined | { question: SpecialistQuestion }> {
  const projectName =
    context.answer ??
    /\b(?:for|in|on|of) (?:the )?(?:project )?(.+?)(?: project| backlog)?[.!]?$/i.exec(context.request)?.[1];
  const referencedProjectId = context.references.find((reference) => reference.kind === "project")?.entity_id;
  if (!projectName) return referencedProjectId;
  const { match, candidates } = await context.executeRead("lookup", {
    kind: "project",
    query: projectName.slice(0, 100),
  });
  if (match === "exact") return candidates[0]?.id;
  // "For me" and "for today" are not Project names; "for project Apollo" is, so a failed lookup asks the member.
  if (match === "missing" && !context.answer && !/\bproject\b/i.test(context.request)) return referencedProjectId;
  const choices = candidates.map((candidate) => candidate.locator);
  return { question: { text: "Which Project should I look at? Give its key or its full name.", choices } };
}

/** Defines an analyzer that runs `analyze` on one Project, or on all Projects that the specialist can read. */
export const defineProjectAnalyzer =
  (analyze: (context: AnalysisContext, project: string | undefined) => Promise<Analysis>): Analyzer =>
  async (context) => {
    const project = await resolveProject(context);
    return typeof project === "object" ? project : analyze(context, project);
  };

export async function fetchAnalysisTasks(context: AnalysisContext, query: OperationArguments<"task.list">) {
  const tasks: TaskSummary[] = [];
  let cursor: string | undefined;
  for (let remainingPages = specialistLimits.tasksRead / 100; remainingPages > 0; remainingPages--) {
    const page = await context.executeRead("task.list", { ...query, limit: 100, cursor });
    tasks.push(...page.items.filter(({ id }) => context.taskIds?.includes(id) ?? true));
    cursor = page.next_cursor ?? undefined;
    if (!cursor) break;
  }
  return { tasks, hasMore: cursor !== undefined };
}
