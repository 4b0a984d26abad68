import { count } from "drizzle-orm";
import { createForbiddenError, RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { modelLimits } from "../../../shared/api/models/limits.ts";
import { formatRowTimestamps } from "../../../shared/utilities/time.ts";
import { requireProjectAccess, resolveTargetProjectId } from "../access/scope.ts";
import type { WorkspaceContext } from "../context.ts";
import type { agents, providers, secrets } from "./schema.ts";

// Helpers shared by secrets, providers and Agents. A record with a null `projectId` belongs to the whole Workspace.

interface BaseRecord {
  id: string;
  projectId: string | null;
  createdAt: number;
  updatedAt: number;
}

export const toBaseRecordResponse = (row: BaseRecord) => ({
  id: row.id,
  project_id: row.projectId,
  ...formatRowTimestamps(row),
});

export function createBaseModelRecord(
  context: WorkspaceContext,
  table: typeof secrets | typeof providers | typeof agents,
  prefix: string,
  requestedProjectId: string | null | undefined,
): BaseRecord {
  if ((context.db.select({ rows: count() }).from(table).get()?.rows ?? 0) >= modelLimits.recordsOfAKind) {
    throw new RequestError("limit_reached", `A Workspace holds ${modelLimits.recordsOfAKind} of these at most.`);
  }
  const now = context.now();
  const { projectIds } = context.caller.grant;
  const projectId = requestedProjectId ?? (projectIds ? resolveTargetProjectId(context, undefined) : null);
  return requireEditableRecord(context, { id: createId(prefix, now), projectId, createdAt: now, updatedAt: now });
}

/** Providers are usable in every Project, so only the credential's `projectIds` can hide one. */
const isWithinGrant = ({ caller }: WorkspaceContext, { projectId }: BaseRecord) =>
  projectId === null || (caller.grant.projectIds?.includes(projectId) ?? true);

export function requireUsableRecord<Row extends BaseRecord>(context: WorkspaceContext, row: Row): Row {
  if (!isWithinGrant(context, row)) throw createForbiddenError("This credential is limited to other Projects.");
  return row;
}

/** A Project-scoped credential may use Workspace-level records but not change them. */
export function requireEditableRecord<Row extends BaseRecord>(context: WorkspaceContext, row: Row): Row {
  requireProjectAccess(context, row.projectId);
  return row;
}

export function filterVisibleRecords<Row extends BaseRecord>(
  context: WorkspaceContext,
  rows: Row[],
  projectId: string | undefined,
): Row[] {
  if (projectId) requireProjectAccess(context, projectId);
  return rows.filter((row) => (projectId ? row.projectId === projectId : isWithinGrant(context, row)));
}
