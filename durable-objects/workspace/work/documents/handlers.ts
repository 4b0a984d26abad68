import { and, desc, eq, sql } from "drizzle-orm";
import { createForbiddenError, RequestError, requireRevision } from "../../../../shared/api/core/errors.ts";
import { requireRole } from "../../../../shared/api/core/permission.ts";
import type { OperationInput } from "../../../../shared/api/operations.ts";
import type { LifecycleState } from "../../../../shared/api/tasks/schemas.ts";
import { buildOptionalCondition } from "../../../sql/conditions.ts";
import { parseNumericCursor, toPage } from "../../../sql/pagination.ts";
import { requireManagedProject, requireWritableProject } from "../../access/projects.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature } from "../../feature.ts";
import { buildProjectPageCondition } from "../projects/project-pagination.ts";
import { listArchivedProjectIds, resolveProject } from "../projects/store.ts";
import { type DocumentRow, documents } from "./schema.ts";
import {
  buildVisibleDocumentCondition,
  canEditDocument,
  createDocument,
  deleteDocument,
  documentSummaryColumns,
  recordDocumentReceipt,
  requireEditableDocument,
  requireVisibleDocument,
  requireWritableDocument,
  toDocumentSummary,
  updateDocument,
} from "./store.ts";

const buildDocumentResponse = (context: WorkspaceContext, document: DocumentRow, verb: string, tool: string) => ({
  ...toDocumentSummary(context, document),
  receipt: recordDocumentReceipt(context, document, verb, { tool }),
});

const createLifecycleHandler =
  (lifecycle: LifecycleState, verb: string, tool: string) =>
  (context: WorkspaceContext, { document_id, expected_revision }: OperationInput<"document.archive">) => {
    const before = requireWritableDocument(context, document_id);
    requireRevision("The Document", before.revision, expected_revision);
    return buildDocumentResponse(
      context,
      updateDocument(context, context.member.id, before, { lifecycle }),
      verb,
      tool,
    );
  };

function buildCursorCondition(cursor: string) {
  const [time = "", id = ""] = cursor.split(".");
  return sql`(${documents.updatedAt}, ${documents.id}) < (${parseNumericCursor(time)}, ${id})`;
}

export const documentFeature = defineWorkspaceFeature({
  handlers: {
    "document.list"(context, { project, kind, lifecycle, limit, cursor }) {
      const filter = and(
        eq(documents.kind, kind),
        eq(documents.lifecycle, lifecycle),
        buildVisibleDocumentCondition(context),
        buildOptionalCondition(cursor, buildCursorCondition),
      );
      const order = [desc(documents.updatedAt), desc(documents.id)];
      const pageQuery = {
        projectId: documents.projectId,
        index: "documents_project",
        where: filter,
        order,
        limit: limit + 1,
      };
      const where = project
        ? and(eq(documents.projectId, resolveProject(context, project).id), filter)
        : buildProjectPageCondition(context, pageQuery, listArchivedProjectIds(context));
      const rows = context.db
        .select(documentSummaryColumns)
        .from(documents)
        .where(where)
        .orderBy(...order)
        .limit(limit + 1)
        .all();
      return toPage(
        rows,
        limit,
        (row) => `${row.updatedAt}.${row.id}`,
        (row) => toDocumentSummary(context, row),
      );
    },

    "document.get"(context, { document_id }) {
      const document = requireVisibleDocument(context, document_id);
      return {
        ...toDocumentSummary(context, document),
        content: document.content,
        can_edit: canEditDocument(context, document),
      };
    },

    "document.create"(context, { title, content, project_id, private: isPrivate }) {
      const { caller, member } = context;
      const projectId = project_id ? requireWritableProject(context, resolveProject(context, project_id).id).id : null;
      if (!projectId && caller.grant.projectIds)
        throw createForbiddenError("This credential is limited to certain Projects. Name one.");
      const document = createDocument(context, member.id, {
        projectId,
        title,
        content,
        ownerId: isPrivate ? member.id : null,
      });
      return buildDocumentResponse(context, document, "Created", "document_create");
    },

    "document.update"(context, { document_id, title, content, private: isPrivate, expected_revision }) {
      const before = requireEditableDocument(context, document_id);
      requireRevision("The Document", before.revision, expected_revision);
      const ownerId = isPrivate === false ? null : before.ownerId;
      const document = updateDocument(context, context.member.id, before, { title, content, ownerId });
      if (before.ownerId && !ownerId) {
        const event = { documentId: before.id, projectId: before.projectId, formerOwnerId: before.ownerId };
        context.emitEvent("document.published", event);
      }
      return buildDocumentResponse(
        context,
        document,
        ownerId === before.ownerId ? "Edited" : "Published",
        "document_update",
      );
    },

    "document.archive": createLifecycleHandler("archived", "Archived", "document_archive"),
    "document.trash": createLifecycleHandler("trashed", "Trashed", "document_trash"),
    "document.restore": createLifecycleHandler("active", "Restored", "document_restore"),

    "document.delete"(context, { document_id }) {
      const document = requireWritableDocument(context, document_id);
      if (!document.ownerId && document.projectId) requireManagedProject(context, document.projectId);
      else if (!document.ownerId) requireRole(context.member.role, "admin");
      if (document.lifecycle !== "trashed") throw new RequestError("conflict", "Move the Document to the trash first.");
      deleteDocument(context, document);
      return { receipt: recordDocumentReceipt(context, document, "Deleted", { tool: "document_delete" }) };
    },
  },
  listeners: [
    {
      "member.removed"(workspace, { membershipId }) {
        const privateDocuments = workspace.db
          .select(documentSummaryColumns)
          .from(documents)
          .where(eq(documents.ownerId, membershipId));
        for (const document of privateDocuments.all()) deleteDocument(workspace, document);
      },
    },
  ],
});
