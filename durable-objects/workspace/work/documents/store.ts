import { and, eq, getTableColumns, isNull, or, type SQL, sql } from "drizzle-orm";
import { hasRole } from "../../../../shared/api/core/caller.ts";
import { RequestError, requireFound } from "../../../../shared/api/core/errors.ts";
import { createId } from "../../../../shared/api/core/ids.ts";
import type { DocumentSummary } from "../../../../shared/api/documents/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { formatRowTimestamps } from "../../../../shared/utilities/time.ts";
import type { Actor } from "../../../actor/actor.ts";
import { omitUndefinedFields } from "../../../sql/conditions.ts";
import { createRowFinder } from "../../../sql/tables.ts";
import { getMemberName } from "../../access/members.ts";
import {
  type AccessContext,
  buildVisibleProjectCondition,
  findProjectById,
  getProjectRole,
  requireWritableProject,
} from "../../access/projects.ts";
import type { WorkspaceContext } from "../../context.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { removeFromSearchIndex } from "../../search-index/entries.ts";
import { type ReceiptFields, recordReceipt } from "../receipts/store.ts";
import { indexDocument } from "../search-entries.ts";
import { type DocumentRow, documents } from "./schema.ts";

const { content: _, ...summaryColumns } = getTableColumns(documents);
export const documentSummaryColumns = summaryColumns;

/**
 * Returns the Document with the given id. Does not check permissions; use `findVisibleDocument` for a caller's request.
 */
export const findDocumentById = createRowFinder(documents, documents.id);

/** Also finds trashed Documents. */
export function findVisibleDocument(context: AccessContext, id: string): DocumentRow | undefined {
  const document = findDocumentById(context, id);
  if (!document || (document.ownerId && document.ownerId !== context.member.id)) return undefined;
  const isVisible = document.projectId ? getProjectRole(context, document.projectId) : !context.caller.grant.projectIds;
  return isVisible ? document : undefined;
}

export const buildVisibleDocumentCondition = (context: AccessContext): SQL | undefined =>
  and(
    buildVisibleProjectCondition(context, documents.projectId),
    or(isNull(documents.ownerId), eq(sql`+${documents.ownerId}`, context.member.id)),
  );

export const requireVisibleDocument = (context: AccessContext, id: string) =>
  requireFound(findVisibleDocument(context, id), "The Document");

export function requireWritableDocument(context: AccessContext, id: string): DocumentRow {
  const document = requireVisibleDocument(context, id);
  if (document.projectId) requireWritableProject(context, document.projectId);
  return document;
}

/** Requires a writable Document that is neither archived nor trashed. */
export function requireEditableDocument(context: AccessContext, id: string): DocumentRow {
  const document = requireWritableDocument(context, id);
  if (document.lifecycle === "active") return document;
  throw new RequestError("conflict", `“${document.title}” is ${document.lifecycle}. Restore it first.`);
}

export const canEditDocument = (context: AccessContext, { projectId }: DocumentRow) =>
  projectId
    ? getProjectRole(context, projectId) !== "viewer" && findProjectById(context, projectId)?.archivedAt === null
    : hasRole(context.member.role, "member");

export function requireDocumentSize(content: string): void {
  if (Buffer.byteLength(JSON.stringify(content)) <= workLimits.documentBytes) return;
  throw new RequestError("payload_too_large", `A Document may hold ${workLimits.documentBytes} bytes at most.`);
}

function saveDocument(workspace: Actor, fields: Omit<DocumentRow, "size">): DocumentRow {
  const document = { ...fields, size: Buffer.byteLength(fields.content) };
  const { id, projectId, ownerId, path, content } = document;
  const { db } = workspace;
  requireDocumentSize(content);
  const hasSamePath = sql`${documents.path} = ${path} AND ${documents.projectId} IS ${projectId} AND ${documents.id} != ${id}`;
  if (path !== null && db.select({ id: documents.id }).from(documents).where(hasSamePath).get()) {
    throw new RequestError("conflict", "Another Document in this Project has that path.");
  }
  db.insert(documents).values(document).onConflictDoUpdate({ target: documents.id, set: document }).run();
  indexDocument(workspace, document);
  publishInvalidation(workspace, "documents", { id, projectId, membershipId: ownerId });
  return document;
}

type DocumentPatch = Partial<
  Pick<DocumentRow, "title" | "content" | "path" | "filename" | "tags" | "metadata" | "ownerId" | "lifecycle">
>;
type NewDocument = DocumentPatch &
  Pick<DocumentRow, "projectId" | "title" | "content"> &
  Partial<Pick<DocumentRow, "id" | "kind">>;

/**
 * Does not check permissions or record a receipt. If `fields.ownerId` is set, the Document is private to that member.
 */
export function createDocument(workspace: Actor, authorId: string, fields: NewDocument): DocumentRow {
  const now = workspace.now();
  const defaults = { id: createId("doc", now), kind: "page", lifecycle: "active", revision: 1 } as const;
  const nullFields = { ownerId: null, path: null, filename: null, tags: null, metadata: null };
  const { projectId, title, content } = fields;
  const auditFields = { updatedBy: authorId, createdAt: now, updatedAt: now };
  return saveDocument(workspace, {
    ...defaults,
    ...nullFields,
    ...auditFields,
    ...omitUndefinedFields(fields),
    projectId,
    title,
    content,
  });
}

export const updateDocument = (workspace: Actor, editorId: string, before: DocumentRow, patch: DocumentPatch) =>
  saveDocument(workspace, {
    ...before,
    ...omitUndefinedFields(patch),
    revision: before.revision + 1,
    updatedBy: editorId,
    updatedAt: workspace.now(),
  });

export function deleteDocument(
  workspace: Actor,
  { id, projectId, ownerId }: Pick<DocumentRow, "id" | "projectId" | "ownerId">,
): void {
  workspace.db.delete(documents).where(eq(documents.id, id)).run();
  removeFromSearchIndex(workspace, id);
  publishInvalidation(workspace, "documents", { id, projectId, membershipId: ownerId });
}

/** Records the receipt for a change to `document`. The receipt's summary starts with `verb`. */
export function recordDocumentReceipt(
  context: WorkspaceContext,
  document: DocumentRow,
  verb: string,
  entry: Partial<ReceiptFields> & Pick<ReceiptFields, "tool">,
) {
  const { id, title, projectId, revision, ownerId } = document;
  const resourceFields = { resource_type: "document", resource_id: id, project_id: projectId ?? undefined, revision };
  return recordReceipt(
    context,
    { summary: `${verb} the Document “${title}”`, ...resourceFields, ...entry },
    { isPrivate: ownerId !== null },
  );
}

export const toDocumentSummary = (workspace: Actor, document: Omit<DocumentRow, "content">): DocumentSummary => ({
  id: document.id,
  workspace_id: workspace.name,
  project_id: document.projectId,
  kind: document.kind,
  title: document.title,
  path: document.path,
  visibility: document.ownerId ? "private" : document.projectId ? "project" : "workspace",
  size: document.size,
  lifecycle: document.lifecycle,
  revision: document.revision,
  updated_by_name: getMemberName(workspace, document.updatedBy),
  ...formatRowTimestamps(document),
});
