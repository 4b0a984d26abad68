import { eq, type SQL, type SQLWrapper } from "drizzle-orm";
import { createForbiddenError, createInvalidRequestError, requireFound } from "../../../shared/api/core/errors.ts";
import type { WorkspaceContext } from "../context.ts";
import { buildVisibleProjectCondition, getProjectRole, requireWritableProject } from "./projects.ts";

// The Discussions API returns 403 for an unknown or inaccessible Project. Colloquy's other APIs return 404.

/** A null `projectId` means the whole Workspace, which a Project-scoped credential cannot access. */
export function requireProjectAccess(context: WorkspaceContext, projectId: string | null): void {
  const hasAccess = projectId === null ? !context.caller.grant.projectIds : getProjectRole(context, projectId);
  if (!hasAccess) throw createForbiddenError("You have no access to that Project.");
}

export function requireProjectWriteAccess(context: WorkspaceContext, projectId: string): void {
  requireProjectAccess(context, projectId);
  requireWritableProject(context, projectId);
}

export function requireReadableRow<Row extends { projectId: string | null }>(
  context: WorkspaceContext,
  row: Row | undefined,
  subject: string,
) {
  requireProjectAccess(context, requireFound(row, subject).projectId);
  return row as Row;
}

export function requireWritableRow<Row extends { projectId: string }>(
  context: WorkspaceContext,
  row: Row | undefined,
  subject: string,
) {
  requireProjectWriteAccess(context, requireFound(row, subject).projectId);
  return row as Row;
}

/** Returns `requestedProjectId`, or the credential's only Project if it is undefined. Requires write access. */
export function resolveTargetProjectId(context: WorkspaceContext, requestedProjectId: string | undefined): string {
  const { projectIds = [] } = context.caller.grant;
  const projectId = requestedProjectId ?? (projectIds.length === 1 ? projectIds[0] : undefined);
  if (!projectId)
    throw createInvalidRequestError("project_id: Required, unless the credential is limited to one Project");
  requireProjectWriteAccess(context, projectId);
  return projectId;
}

/** Builds a condition on `column` that matches `requestedProjectId`, or every visible Project if it is undefined. */
export function buildProjectFilter(
  context: WorkspaceContext,
  column: SQLWrapper,
  requestedProjectId: string | undefined,
): SQL | undefined {
  if (requestedProjectId === undefined) return buildVisibleProjectCondition(context, column);
  requireProjectAccess(context, requestedProjectId);
  return eq(column, requestedProjectId);
}
