// Prepares, previews and applies one item of a ChangeSet.
import {
  createInvalidRequestError,
  RequestError,
  requireFound,
  requireRevision,
} from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import type { Receipt } from "../../../shared/api/core/receipts.ts";
import type { ChangePreview, ChangeSet, ProposedOperation } from "../../../shared/api/proposals/schemas.ts";
import type { TaskFields } from "../../../shared/api/tasks/schemas.ts";
import { requireWritableProject } from "../access/projects.ts";
import type { WorkspaceContext } from "../context.ts";
import { findReference } from "../search/references.ts";
import { recordDocumentReceipt, requireEditableDocument, updateDocument } from "../work/documents/store.ts";
import { getInitialStatus, listProjectStatuses, requireStatus } from "../work/projects/statuses.ts";
import { resolveProject } from "../work/projects/store.ts";
import { applyTaskPatch, createTask, diffTaskPatch, toTaskPatch } from "../work/tasks/changes.ts";
import { requireEditableTask } from "../work/tasks/find.ts";
import { type FormattedTaskFields, formatTaskFields } from "../work/tasks/formatting.ts";
import type { TaskPatch } from "../work/tasks/schema.ts";
import { documentDraftStore } from "./drafts.ts";

type TaskOperation = Exclude<ProposedOperation, { tool: "document_patch_apply" }>;

/** A proposed operation with all names resolved to ids and all revisions explicit. */
export interface ChangeSetItem {
  id: string;
  operation: ProposedOperation;
  target: NonNullable<ChangePreview["target"]>;
  /** The target's revision when the item was proposed. Undefined for a new Task. */
  baseRevision?: number;
  summary: string;
  changes: ChangePreview["changes"];
}

function toTaskFields({
  title,
  description,
  status_id,
  assignee_actor_id,
  priority,
  due_on,
  labels,
}: TaskOperation): TaskFields {
  return { title, description, status: status_id, assignee: assignee_actor_id, priority, due_on, labels };
}

function withResolvedIds<Operation extends TaskOperation>(
  context: WorkspaceContext,
  operation: Operation,
  projectId: string,
  patch: TaskPatch,
): Operation {
  return {
    ...operation,
    project_id: projectId,
    status_id: patch.statusId,
    status_revision: patch.statusId
      ? (operation.status_revision ?? requireStatus(context, patch.statusId).revision)
      : undefined,
    assignee_actor_id: patch.assigneeId,
  };
}

const listFieldChanges = (before: FormattedTaskFields, after: FormattedTaskFields) =>
  Object.entries(after).map(([field, value]) => ({ field, before: before[field] || null, after: value || null }));

function prepareTaskCreation(
  context: WorkspaceContext,
  operation: Extract<TaskOperation, { tool: "task_create" }>,
): Omit<ChangeSetItem, "id"> {
  const { id, key, name } = requireWritableProject(context, resolveProject(context, operation.project_id).id);
  const patch = { statusId: getInitialStatus(context, id).id, ...toTaskPatch(context, id, toTaskFields(operation)) };
  return {
    operation: withResolvedIds(context, operation, id, patch),
    target: { kind: "project", id, locator: key, label: name },
    summary: `Create “${operation.title}” in ${name}`,
    changes: listFieldChanges({}, formatTaskFields(context, patch)).filter((change) => change.after !== null),
  };
}

function prepareTaskUpdate(
  context: WorkspaceContext,
  operation: Exclude<TaskOperation, { tool: "task_create" }>,
): Omit<ChangeSetItem, "id"> {
  const task = requireEditableTask(context, operation.task_id);
  const patch = toTaskPatch(context, task.projectId, toTaskFields(operation));
  const isCompletion = operation.tool === "task_complete";
  if (isCompletion) {
    const completedStatuses = listProjectStatuses(context, task.projectId).filter(
      (status) => status.resolution === "completed",
    );
    patch.statusId ??= requireFound(completedStatuses[0], "A status for completed Tasks").id;
    if (!completedStatuses.some(({ id }) => id === patch.statusId))
      throw createInvalidRequestError("task_complete needs a status that completes a Task.");
  }
  if (Object.keys(patch).length === 0) throw createInvalidRequestError(`Say what to change on ${task.code}.`);
  const { before, after } = diffTaskPatch(task, patch);
  const baseRevision = operation.expected_revision ?? task.revision;
  return {
    operation: {
      ...withResolvedIds(context, operation, task.projectId, patch),
      task_id: task.id,
      expected_revision: baseRevision,
    },
    target: { kind: "task", id: task.id, locator: task.code, label: task.title },
    baseRevision,
    summary: `${isCompletion ? "Complete" : "Change"} ${task.code}`,
    changes: listFieldChanges(formatTaskFields(context, before), formatTaskFields(context, after)),
  };
}

function prepareDocumentPatch(
  context: WorkspaceContext,
  operation: Exclude<ProposedOperation, TaskOperation>,
): Omit<ChangeSetItem, "id"> {
  const draft = documentDraftStore.get(context, operation.draft_id, operation.draft_version);
  const { id, title } = requireEditableDocument(context, draft.data.document_id);
  return {
    operation: { ...operation, draft_version: draft.version },
    target: { kind: "document", id, locator: id, label: title },
    baseRevision: draft.data.base_revision,
    summary: `Edit the Document “${title}”`,
    changes: [],
  };
}

const operationNamesByTool = {
  task_create: "task.create",
  task_update: "task.update",
  task_complete: "task.update",
  document_patch_apply: "document_patch.create",
} as const;

/** Prevents an Agent from using a ChangeSet to bypass its allowed operations. */
function requireAllowedOperation({ caller }: WorkspaceContext, { tool }: ProposedOperation): void {
  if (caller.grant.operations?.includes(operationNamesByTool[tool]) === false) {
    throw new RequestError("insufficient_scope", `This credential may not use ${operationNamesByTool[tool]}.`);
  }
}

export function prepareChangeSetItem(context: WorkspaceContext, operation: ProposedOperation): ChangeSetItem {
  requireAllowedOperation(context, operation);
  const id = createId("op", context.now());
  if (operation.tool === "document_patch_apply") return { id, ...prepareDocumentPatch(context, operation) };
  if (operation.tool === "task_create") return { id, ...prepareTaskCreation(context, operation) };
  return { id, ...prepareTaskUpdate(context, operation) };
}

/** Omits all details if the member can no longer see the target. */
export function toChangeSetItemView(
  context: WorkspaceContext,
  item: ChangeSetItem,
  isCommitted: boolean,
): ChangeSet["operations"][number] {
  const { id: operation_id, operation, target, baseRevision, summary, changes } = item;
  const currentTarget = findReference(context, target);
  if (!currentTarget) {
    const preview: ChangePreview = {
      state: "unavailable",
      summary: "A change to something that is no longer available",
      changes: [],
    };
    return { operation_id, tool: operation.tool, excluded: operation.excluded, preview };
  }
  const hasTargetChanged = !isCommitted && baseRevision !== undefined && baseRevision !== currentTarget.revision;
  return {
    ...operation,
    operation_id,
    preview: { state: hasTargetChanged ? "changed" : "current", summary, target, changes },
  };
}

/** Applies the item under the member's current permissions. The receipt's id is the item's `id`. */
export function applyChangeSetItem(parentContext: WorkspaceContext, { id, operation }: ChangeSetItem): Receipt {
  requireAllowedOperation(parentContext, operation);
  const context = { ...parentContext, operationId: id };
  const entry = { tool: operation.tool, requirement_refs: operation.requirement_refs };
  if (operation.tool === "document_patch_apply") {
    const draft = documentDraftStore.get(context, operation.draft_id, operation.draft_version);
    const before = requireEditableDocument(context, draft.data.document_id);
    if (before.revision !== draft.data.base_revision) throw createStaleTargetError(`“${before.title}”`);
    const document = updateDocument(context, context.member.id, before, { content: draft.data.draft_content });
    documentDraftStore.updateInPlace(context, draft, { applied_revision: document.revision });
    return recordDocumentReceipt(context, document, "Edited", { ...entry, expected_revision: before.revision });
  }
  if (operation.status_id) {
    requireRevision("The status", requireStatus(context, operation.status_id).revision, operation.status_revision);
  }
  if (operation.tool === "task_create") {
    return createTask(context, operation.project_id, { ...toTaskFields(operation), title: operation.title }, entry)
      .receipt;
  }
  const task = requireEditableTask(context, operation.task_id);
  if (task.revision !== operation.expected_revision) throw createStaleTargetError(task.code);
  const patch = toTaskPatch(context, task.projectId, toTaskFields(operation));
  return applyTaskPatch(context, task, patch, { ...entry, expected_revision: task.revision }).receipt;
}

const createStaleTargetError = (subject: string) =>
  new RequestError("revision_conflict", `${subject} has changed since this was proposed.`);
