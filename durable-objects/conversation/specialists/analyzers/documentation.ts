import type { SearchResult } from "../../../../shared/api/search/schemas.ts";
import { specialistLimits } from "../../../../shared/api/specialists/limits.ts";
import type { TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { toDocumentReference, toTaskReference } from "../../../../shared/api/work/entity-references.ts";
import { truncateText } from "../../../../shared/utilities/text.ts";
import { DAY, formatTimestamp } from "../../../../shared/utilities/time.ts";
import { filterNonEmptySections, formatTitle } from "../../assistant/report.ts";
import {
  type AnalysisContext,
  createFindingsSection,
  defineProjectAnalyzer,
  fetchAnalysisTasks,
  getUniqueProjectIds,
  type ProposedChange,
} from "./analysis.ts";

const LOOKBACK_MS = 14 * DAY;
const MAX_DOCUMENTS = 10;

/**
 * Returns the Documents that contain the code of `task` or every word of its title, and were last edited before it was
 * completed.
 */
async function findOutdatedDocuments(context: AnalysisContext, task: TaskSummary): Promise<SearchResult[]> {
  const queries = [task.code, truncateText(task.title, 200)].filter((query) => query.trim().length >= 2);
  const pages = await Promise.all(
    queries.map((query) => context.executeRead("search", { q: query, resource_type: "document", limit: 5 })),
  );
  return pages.flatMap((page) => page.items).filter((document) => document.updated_at < (task.completed_at ?? ""));
}

const formatCompletionNote = (task: TaskSummary) =>
  `> ${task.code} (${formatTitle(task.title)}) was completed on ${task.completed_at?.slice(0, 10)}.`;

export const analyzeDocumentation = defineProjectAnalyzer(async (context, project) => {
  const since = formatTimestamp(context.now - LOOKBACK_MS);
  const finishedPage = await fetchAnalysisTasks(context, { view: "finished", project, since });
  const completedTasks = finishedPage.tasks.filter(({ resolution }) => resolution === "completed");
  const outdatedDocuments = new Map<string, { document: SearchResult; tasks: Set<TaskSummary> }>();
  for (const task of completedTasks.slice(0, specialistLimits.findings)) {
    for (const document of await findOutdatedDocuments(context, task)) {
      const tasks = outdatedDocuments.get(document.resource_id)?.tasks ?? new Set();
      outdatedDocuments.set(document.resource_id, { document, tasks: tasks.add(task) });
    }
  }

  const findings = [...outdatedDocuments.values()].slice(0, MAX_DOCUMENTS).map(({ document, tasks }) => ({
    id: document.resource_id,
    document,
    tasks: [...tasks],
  }));
  const lines = findings.map(({ id, document, tasks }) => ({
    text: `${formatTitle(document.title)}: last edited before ${tasks.map((task) => task.code).join(", ")} finished`,
    entities: [toDocumentReference({ ...document, id }), ...tasks.map(toTaskReference)],
  }));
  return {
    sections: filterNonEmptySections(
      createFindingsSection(
        "Documents that may be outdated",
        lines,
        completedTasks.length > specialistLimits.findings || outdatedDocuments.size > MAX_DOCUMENTS,
      ),
    ),
    changes: findings.map(
      ({ id, document, tasks }): ProposedChange => ({
        kind: "document",
        id,
        revision: document.revision,
        edits: [{ find: "", replace: tasks.map(formatCompletionNote).join("\n") }],
      }),
    ),
    projectIds: findings.flatMap(({ document, tasks }) => [
      ...getUniqueProjectIds(tasks),
      ...(document.project_id ? [document.project_id] : []),
    ]),
  };
});
