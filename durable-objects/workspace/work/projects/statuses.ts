import { eq, isNull, or, sql } from "drizzle-orm";
import { createInvalidRequestError, RequestError, requireFound } from "../../../../shared/api/core/errors.ts";
import { createId } from "../../../../shared/api/core/ids.ts";
import { extractSearchWords } from "../../../../shared/api/core/search-text.ts";
import {
  type StatusCategory,
  type StatusSummary,
  statusCategories,
  type TaskResolution,
  type TaskStatus,
} from "../../../../shared/api/projects/schemas.ts";
import type { LookupCandidate } from "../../../../shared/api/search/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { truncateWithEllipsis } from "../../../../shared/utilities/text.ts";
import { type Actor, definePreparedStatements } from "../../../actor/actor.ts";
import { createRowFinder } from "../../../sql/tables.ts";
import { type AccessContext, buildVisibleProjectCondition } from "../../access/projects.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { isSameName, requireSingleMatch } from "../name-resolution.ts";
import { type StatusRow, statuses } from "./schema.ts";

const getStatements = definePreparedStatements((db) => ({
  listForProject: db
    .select()
    .from(statuses)
    .where(or(isNull(statuses.projectId), eq(statuses.projectId, sql.placeholder("projectId"))))
    .prepare(),
}));

export const isStartedCategory = (category: StatusCategory) => category === "in_progress" || category === "in_review";

const sortByWorkflowOrder = (rows: StatusRow[]) =>
  rows.sort(
    (a, b) => statusCategories.indexOf(a.category) - statusCategories.indexOf(b.category) || a.position - b.position,
  );

export const findStatus = createRowFinder(statuses, statuses.id);

export const requireStatus = (workspace: Actor, id: string) => requireFound(findStatus(workspace, id), "The status");

/** Lists the Workspace-level statuses and those of `projectId`, in workflow order. */
export const listProjectStatuses = (workspace: Actor, projectId: string | null) =>
  sortByWorkflowOrder(getStatements(workspace).listForProject.all({ projectId }));

export function listVisibleStatuses(context: AccessContext): StatusRow[] {
  const visibilityCondition = buildVisibleProjectCondition(context, statuses.projectId);
  const where = visibilityCondition && or(isNull(statuses.projectId), visibilityCondition);
  return sortByWorkflowOrder(context.db.select().from(statuses).where(where).all());
}

export const toStatusCandidate = ({ id, label, category }: StatusRow): LookupCandidate => ({
  id,
  label,
  locator: id,
  hint: category.replace("_", " "),
});

/** Normalizes "to do", "To-Do" and "todo" to one label, and likewise both spellings of "cancelled". */
const normalizeLabel = (label: string) => extractSearchWords(label).join("").replace("canceled", "cancelled") || label;

/** Synonyms of the default labels. A status whose actual label matches takes precedence. */
const labelSynonyms = new Map([
  ["complete", "done"],
  ["completed", "done"],
  ["finished", "done"],
  ["doing", "inprogress"],
  ["review", "inreview"],
]);

export function findStatusesByName(availableStatuses: StatusRow[], name: string): StatusRow[] {
  const exactMatches = availableStatuses.filter((status) => status.id === name || isSameName(status.label, name));
  const filterByLabel = (label?: string) =>
    availableStatuses.filter((status) => normalizeLabel(status.label) === label);
  const matches = exactMatches.length > 0 ? exactMatches : filterByLabel(normalizeLabel(name));
  return matches.length > 0 ? matches : filterByLabel(labelSynonyms.get(normalizeLabel(name)));
}

export function resolveStatus(availableStatuses: StatusRow[], name: string): StatusRow {
  const matches = findStatusesByName(availableStatuses, name);
  if (matches.length > 0) return requireSingleMatch("status", name, matches, toStatusCandidate);
  const labels = truncateWithEllipsis(availableStatuses.map((status) => status.label).join(", "), 300);
  throw new RequestError(
    "invalid_request",
    `There is no status “${truncateWithEllipsis(name, 100)}”. The statuses are ${labels}.`,
    {
      candidates: availableStatuses.slice(0, workLimits.candidates).map(toStatusCandidate),
    },
  );
}

/** Returns the default status of a new Task. */
export function getInitialStatus(workspace: Actor, projectId: string): StatusRow {
  const projectStatuses = listProjectStatuses(workspace, projectId);
  return requireFound(projectStatuses.find((status) => status.category === "todo") ?? projectStatuses[0], "A status");
}

/** Throws if any Project would have two statuses with the same label. */
export function requireUniqueStatusLabel(
  workspace: Actor,
  status: Pick<StatusRow, "id" | "projectId" | "label">,
): void {
  const statusesInScope = status.projectId
    ? listProjectStatuses(workspace, status.projectId)
    : workspace.db.select().from(statuses).all();
  if (
    statusesInScope.some((otherStatus) => otherStatus.id !== status.id && isSameName(otherStatus.label, status.label))
  ) {
    throw new RequestError("conflict", `There is already a status called ${status.label}.`);
  }
}

interface NewStatus {
  projectId: string | null;
  label: string;
  category: StatusCategory;
  resolution?: TaskResolution | null;
}

export function createStatus(workspace: Actor, { projectId, label, category, resolution }: NewStatus): StatusRow {
  if (resolution && category !== "done")
    throw createInvalidRequestError("resolution: Only a status of the category done has one.");
  const existingStatuses = listProjectStatuses(workspace, projectId);
  if (existingStatuses.filter((otherStatus) => otherStatus.projectId === projectId).length >= workLimits.statuses) {
    throw new RequestError("limit_reached", `There may be ${workLimits.statuses} statuses here at most.`);
  }
  const status: StatusRow = {
    id: createId("sts", workspace.now()),
    projectId,
    label,
    category,
    resolution: category === "done" ? (resolution ?? "completed") : null,
    position: Math.max(0, ...existingStatuses.map((otherStatus) => otherStatus.position)) + 100,
    revision: 1,
  };
  requireUniqueStatusLabel(workspace, status);
  workspace.db.insert(statuses).values(status).run();
  publishInvalidation(workspace, "statuses", { projectId });
  return status;
}

export function createDefaultStatuses(workspace: Actor): void {
  const defaults: Omit<NewStatus, "projectId">[] = [
    { label: "Backlog", category: "backlog" },
    { label: "Todo", category: "todo" },
    { label: "In Progress", category: "in_progress" },
    { label: "In Review", category: "in_review" },
    { label: "Done", category: "done" },
    { label: "Cancelled", category: "done", resolution: "cancelled" },
  ];
  for (const status of defaults) createStatus(workspace, { ...status, projectId: null });
}

export const toStatusSummary = ({ id, label, category, resolution }: StatusRow): StatusSummary => ({
  id,
  label,
  category,
  status_type: resolution ?? (isStartedCategory(category) ? "started" : category === "todo" ? "unstarted" : "backlog"),
});

export const toStatusView = (status: StatusRow): TaskStatus => ({
  ...toStatusSummary(status),
  project_id: status.projectId,
  position: status.position,
  revision: status.revision,
});
