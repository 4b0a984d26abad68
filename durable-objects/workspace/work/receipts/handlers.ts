import { and, desc, eq, isNull, lt, sql } from "drizzle-orm";
import { createNotFoundError, RequestError } from "../../../../shared/api/core/errors.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { buildOptionalCondition } from "../../../sql/conditions.ts";
import { parseNumericCursor, toPage } from "../../../sql/pagination.ts";
import { getProjectRole } from "../../access/projects.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature } from "../../feature.ts";
import { buildProjectPageCondition } from "../projects/project-pagination.ts";
import { findStatus } from "../projects/statuses.ts";
import { resolveProject } from "../projects/store.ts";
import { applyTaskPatch } from "../tasks/changes.ts";
import { requireVisibleTask, requireWritableTask } from "../tasks/find.ts";
import { tasks } from "../tasks/schema.ts";
import { toTaskView } from "../tasks/view.ts";
import { operationReceipts } from "./schema.ts";

function requireOwnReceipt(context: WorkspaceContext, id: string) {
  const row = context.db.select().from(operationReceipts).where(eq(operationReceipts.id, id)).get();
  const isVisible = row?.projectId ? getProjectRole(context, row.projectId) : !context.caller.grant.projectIds;
  if (row?.receipt.initiator_actor_id !== context.member.id || !isVisible) throw createNotFoundError("That receipt");
  return row;
}

export const receiptFeature = defineWorkspaceFeature({
  handlers: {
    "activity.list"(context, { project, task, since, limit, cursor }) {
      const scopeCondition =
        task === undefined
          ? buildOptionalCondition(project, (name) => eq(operationReceipts.projectId, resolveProject(context, name).id))
          : eq(operationReceipts.taskId, requireVisibleTask(context, task).id);
      const cursorCondition = buildOptionalCondition(cursor, (text) =>
        lt(operationReceipts.sequence, parseNumericCursor(text)),
      );
      const order = [desc(operationReceipts.sequence)];
      const where = scopeCondition
        ? and(scopeCondition, isNull(sql`+${operationReceipts.ownerId}`), cursorCondition)
        : buildProjectPageCondition(context, {
            projectId: operationReceipts.projectId,
            index: "receipts_project",
            where: and(isNull(operationReceipts.ownerId), cursorCondition),
            order,
            limit: limit + 1,
          });
      const minCommittedAt = Math.max(context.now() - workLimits.activityMs, since ? Date.parse(since) : 0);
      const rows = context.db
        .select({
          sequence: operationReceipts.sequence,
          committedAt: operationReceipts.committedAt,
          receipt: operationReceipts.receipt,
          task: { id: tasks.id, code: tasks.code, title: tasks.title },
        })
        .from(operationReceipts)
        .leftJoin(tasks, eq(tasks.id, operationReceipts.taskId))
        .where(where)
        .orderBy(...order)
        .limit(limit + 1)
        .all()
        // Filtered here because in SQL this condition would scan all older rows to fill the page.
        .filter((row) => row.committedAt >= minCommittedAt);
      return toPage(
        rows,
        limit,
        (row) => row.sequence,
        (row) => ({ ...row.receipt, task: row.task }),
      );
    },

    "operation.get": (context, { operation_id }) => requireOwnReceipt(context, operation_id).receipt,

    "operation.undo"(context, { operation_id }) {
      const { receipt: originalReceipt, taskId, inverse } = requireOwnReceipt(context, operation_id);
      if (originalReceipt.state === "undone")
        throw new RequestError("conflict", "That change has already been undone.");
      if (!inverse || !taskId) throw new RequestError("conflict", `“${originalReceipt.summary}” cannot be undone.`);
      const before = requireWritableTask(context, taskId);
      if (before.revision !== originalReceipt.revision) {
        throw new RequestError("revision_conflict", `${before.code} has changed since, so that cannot be undone.`, {
          current_revision: before.revision,
        });
      }
      if (inverse.statusId && !findStatus(context, inverse.statusId)) {
        throw new RequestError("conflict", `The status that ${before.code} had no longer exists.`);
      }
      context.db
        .update(operationReceipts)
        .set({ receipt: { ...originalReceipt, state: "undone", reversible: false }, inverse: null })
        .where(eq(operationReceipts.id, operation_id))
        .run();
      const { task, receipt } = applyTaskPatch(context, before, inverse, { tool: "operation_undo", reversible: false });
      return { ...receipt, receipt, task: toTaskView(context, task) };
    },
  },
  listeners: [
    {
      "member.removed": ({ db }, { membershipId }) =>
        void db.delete(operationReceipts).where(eq(operationReceipts.ownerId, membershipId)).run(),
    },
  ],
});
