import type { SearchResult } from "../../../shared/api/search/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { getMemberName } from "../access/members.ts";
import { type AccessContext, findVisibleProject } from "../access/projects.ts";
import type { MemberRow } from "../access/schema.ts";
import type { SearchEntryType } from "../search-index/schema.ts";
import { findVisibleDocument } from "../work/documents/store.ts";
import { findFirstMatchOffset } from "../work/passages.ts";
import { requireStatus, toStatusSummary } from "../work/projects/statuses.ts";
import { findCommentById } from "../work/tasks/comments.ts";
import { findVisibleTask } from "../work/tasks/find.ts";

const LEADING_CONTEXT_CHARS = 60;

function buildSnippet(text: string, words: string[]): string {
  const start = Math.max(0, findFirstMatchOffset(text, words) - LEADING_CONTEXT_CHARS);
  const passage = text.slice(start, start + 2 * workLimits.snippetChars).replace(/\p{Surrogate}/gu, "");
  const trimmedPassage = start > 0 ? `…${passage.replace(/^\S{0,20}\s/, "")}` : passage;
  return truncateWithEllipsis(
    trimmedPassage.replace(/^#+ /gm, "").replace(/\s+/g, " ").trim(),
    workLimits.snippetChars,
  );
}

const nullResultFields = {
  project_id: null,
  task_id: null,
  status_id: null,
  status_label: null,
  status_category: null,
  status_type: null,
};

export const toPersonResult = ({ id, name, email, createdAt }: MemberRow): SearchResult => ({
  ...nullResultFields,
  resource_type: "person",
  resource_id: id,
  title: name,
  snippet: email ?? "",
  locator: id,
  revision: 1,
  updated_at: formatTimestamp(createdAt),
});

/** Loads `hit` under the caller's permissions, so that visibility never depends on the index alone. */
export function loadSearchResult(
  context: AccessContext,
  hit: { type: SearchEntryType; id: string },
  words: string[],
  includeArchived: boolean,
): SearchResult | undefined {
  const buildBaseResult = (row: { revision: number; updatedAt: number }, text: string) => ({
    ...nullResultFields,
    resource_type: hit.type,
    resource_id: hit.id,
    snippet: buildSnippet(text, words),
    revision: row.revision,
    updated_at: formatTimestamp(row.updatedAt),
  });
  if (hit.type === "project") {
    const project = findVisibleProject(context, hit.id);
    if (!project) return undefined;
    const { id, name, key, description } = project;
    return { ...buildBaseResult(project, description), title: name, subtitle: key, locator: key, project_id: id };
  }
  if (hit.type === "document") {
    const document = findVisibleDocument(context, hit.id);
    if (!document) return undefined;
    const { id, title, content, projectId } = document;
    return { ...buildBaseResult(document, content), title, locator: id, project_id: projectId };
  }
  const comment = hit.type === "comment" ? findCommentById(context, hit.id) : undefined;
  const task = findVisibleTask(context, comment?.taskId ?? hit.id);
  if (!task || task.lifecycle === "trashed" || (task.lifecycle === "archived" && !includeArchived)) return undefined;
  const status = toStatusSummary(requireStatus(context, task.statusId));
  return {
    ...(comment
      ? buildBaseResult({ revision: comment.revision, updatedAt: comment.editedAt ?? comment.createdAt }, comment.body)
      : buildBaseResult(task, task.description)),
    title: task.title,
    subtitle: comment ? `${comment.agentName ?? getMemberName(context, comment.authorId)} on ${task.code}` : task.code,
    locator: task.code,
    project_id: task.projectId,
    task_id: task.id,
    status_id: status.id,
    status_label: status.label,
    status_category: status.category,
    status_type: status.status_type,
  };
}
