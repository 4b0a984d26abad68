import { eq } from "drizzle-orm";
import {
  createForbiddenError,
  createNotFoundError,
  RequestError,
  requireRevision,
} from "../../../../shared/api/core/errors.ts";
import { requireRole } from "../../../../shared/api/core/permission.ts";
import { omitUndefinedFields } from "../../../sql/conditions.ts";
import { getProjectRole, requireManagedProject } from "../../access/projects.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature } from "../../feature.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { recordReceipt } from "../receipts/store.ts";
import { tasks } from "../tasks/schema.ts";
import { type StatusRow, statuses, taskCounts } from "./schema.ts";
import {
  createDefaultStatuses,
  createStatus,
  listProjectStatuses,
  listVisibleStatuses,
  requireStatus,
  requireUniqueStatusLabel,
  toStatusView,
} from "./statuses.ts";
import { resolveProject } from "./store.ts";

function requireStatusPermission(context: WorkspaceContext, projectId: string | null): void {
  if (projectId) requireManagedProject(context, projectId);
  else if (context.caller.grant.projectIds)
    throw createForbiddenError("This credential is limited to certain Projects.");
  else requireRole(context.member.role, "admin");
}

function requireManagedStatus(context: WorkspaceContext, id: string): StatusRow {
  const status = requireStatus(context, id);
  if (status.projectId && !getProjectRole(context, status.projectId)) throw createNotFoundError("The status");
  requireStatusPermission(context, status.projectId);
  return status;
}

const recordStatusReceipt = (
  context: WorkspaceContext,
  { id, projectId, revision }: StatusRow,
  tool: string,
  summary: string,
) =>
  recordReceipt(context, {
    tool,
    summary,
    resource_type: "status",
    resource_id: id,
    project_id: projectId ?? undefined,
    revision,
  });

export const statusFeature = defineWorkspaceFeature({
  handlers: {
    "status.list"(context, { project }) {
      if (project === undefined) return { items: listVisibleStatuses(context).map(toStatusView) };
      const { id } = resolveProject(context, project);
      const rows = context.db.select().from(taskCounts).where(eq(taskCounts.projectId, id)).all();
      const countsByStatusId = new Map(rows.map((row) => [row.statusId, row.count]));
      return {
        items: listProjectStatuses(context, id).map((status) => ({
          ...toStatusView(status),
          task_count: countsByStatusId.get(status.id) ?? 0,
        })),
      };
    },

    "status.create"(context, { project, ...fields }) {
      const projectId = project === undefined ? null : resolveProject(context, project).id;
      requireStatusPermission(context, projectId);
      const status = createStatus(context, { ...fields, projectId });
      return {
        ...toStatusView(status),
        receipt: recordStatusReceipt(context, status, "status_create", `Added the status ${status.label}`),
      };
    },

    "status.update"(context, { status_id, expected_revision, ...fields }) {
      const before = requireManagedStatus(context, status_id);
      requireRevision(before.label, before.revision, expected_revision);
      const status = { ...before, ...omitUndefinedFields(fields), revision: before.revision + 1 };
      requireUniqueStatusLabel(context, status);
      context.db.update(statuses).set(status).where(eq(statuses.id, status.id)).run();
      publishInvalidation(context, "statuses", { projectId: status.projectId });
      return {
        ...toStatusView(status),
        receipt: recordStatusReceipt(context, status, "status_update", `Changed the status ${status.label}`),
      };
    },

    "status.delete"(context, { status_id }) {
      const status = requireManagedStatus(context, status_id);
      if (context.db.select({ id: tasks.id }).from(tasks).where(eq(tasks.statusId, status.id)).limit(1).get()) {
        throw new RequestError(
          "conflict",
          `Tasks still have the status ${status.label}, perhaps archived or trashed ones.`,
        );
      }
      const hasSameResolution = (otherStatus: StatusRow) =>
        otherStatus.id !== status.id && otherStatus.resolution === status.resolution;
      if (status.projectId === null && !listProjectStatuses(context, null).some(hasSameResolution)) {
        throw new RequestError(
          "conflict",
          `${status.label} is the last status for ${status.resolution ?? "open"} Tasks.`,
        );
      }
      context.db.delete(statuses).where(eq(statuses.id, status.id)).run();
      publishInvalidation(context, "statuses", { projectId: status.projectId });
      return { receipt: recordStatusReceipt(context, status, "status_delete", `Deleted the status ${status.label}`) };
    },
  },
  listeners: [{ "workspace.created": createDefaultStatuses }],
});
