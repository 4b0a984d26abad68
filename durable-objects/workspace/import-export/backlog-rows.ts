import { and, eq, sql } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import type {
  ImportBatchResult,
  ImportedFields,
  ImportedLink,
  ImportedRow,
  ImportProblem,
} from "../../../shared/api/import-export/schemas.ts";
import { hashSha256 } from "../../../shared/server/platform/crypto.ts";
import { createKeyMapping } from "../../../shared/utilities/key-mapping.ts";
import { createPlaceholders, definePreparedStatements } from "../../actor/actor.ts";
import { omitUndefinedFields } from "../../sql/conditions.ts";
import type { ProjectRow } from "../access/schema.ts";
import type { WorkspaceContext } from "../context.ts";
import { diffTaskPatch } from "../work/tasks/changes.ts";
import { findTaskById, findVisibleTask } from "../work/tasks/find.ts";
import { addRelation, listTaskRelations } from "../work/tasks/relations.ts";
import type { TaskPatch, TaskRow } from "../work/tasks/schema.ts";
import { insertTask, updateTask } from "../work/tasks/store.ts";
import { createAssigneeResolver } from "./assignees.ts";
import { type FieldHashes, type ImportChange, importChanges, importedTasks } from "./schema.ts";

/** The context of a backlog import. `importId` is null for a dry run. */
export interface BacklogImportContext extends WorkspaceContext {
  project: ProjectRow;
  importId: string | null;
}

export const getImportStatements = definePreparedStatements((db) => {
  const { projectId, identity } = createPlaceholders(importedTasks);
  const matchesIdentity = and(eq(importedTasks.projectId, projectId), eq(importedTasks.identity, identity));
  return {
    findMapping: db.select().from(importedTasks).where(matchesIdentity).prepare(),
    deleteMapping: db.delete(importedTasks).where(matchesIdentity).prepare(),
    upsertMapping: db
      .insert(importedTasks)
      .values(createPlaceholders(importedTasks))
      .onConflictDoUpdate({
        target: [importedTasks.projectId, importedTasks.identity],
        set: { taskId: sql`excluded.task_id`, fieldHashes: sql`excluded.prints` },
      })
      .prepare(),
    insertChange: db.insert(importChanges).values(createPlaceholders(importChanges)).onConflictDoNothing().prepare(),
  };
});

/** Returns short values unhashed, which is faster. */
export function hashFieldValue(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length <= 16 ? text : hashSha256(text).slice(0, 16);
}

const hashFields = (values: object): FieldHashes =>
  Object.fromEntries(Object.entries(omitUndefinedFields(values)).map(([name, value]) => [name, hashFieldValue(value)]));

/**
 * Omits `assigneeId` while `pendingAssignee` is set, because an assignment made when that person joins is not an edit.
 */
const hashWrittenFields = ({ title, description, statusId, priority, dueOn, labels, lifecycle, ...task }: TaskRow) => {
  const assigneeId = task.pendingAssignee === null ? task.assigneeId : undefined;
  return hashFields({ title, description, statusId, priority, dueOn, labels, lifecycle, assigneeId });
};

export const importChangeKeyMapping = createKeyMapping<
  ImportChange & { writtenHashes?: FieldHashes; previousHashes?: FieldHashes }
>({ writtenHashes: "wrote", previousHashes: "printsBefore" });

function logImportChange(context: BacklogImportContext, subjectId: string, change: ImportChange): void {
  getImportStatements(context).insertChange.run({
    importId: context.importId,
    subjectId,
    change: importChangeKeyMapping.toStored(change),
  });
}

function findImportedTask(
  context: BacklogImportContext,
  { identity, taskId }: Pick<ImportedRow, "identity" | "taskId">,
) {
  const mapping = getImportStatements(context).findMapping.get({ projectId: context.project.id, identity });
  const [importedTask, exportedTask] = [mapping?.taskId, taskId].map((id) =>
    id ? findTaskById(context, id) : undefined,
  );
  const task = exportedTask?.projectId === context.project.id ? exportedTask : importedTask;
  return task && { task, fieldHashes: (task.id === mapping?.taskId && mapping.fieldHashes) || {} };
}

/** A repeated import writes only the fields that changed in the file, which preserves edits made in the Workspace. */
export function importBacklogRows(context: BacklogImportContext, rows: ImportedRow[]): ImportBatchResult {
  const projectId = context.project.id;
  const resolveAssignee = createAssigneeResolver(context);
  const outcome = { created: 0, updated: 0, waiting: new Set<string>() };

  function toPatch({ assignee, archived, ...fields }: Partial<ImportedFields>): TaskPatch {
    const lifecycle = archived === undefined ? undefined : archived ? "archived" : "active";
    const assignment = assignee && resolveAssignee(projectId, assignee);
    if (assignment?.pendingAssignee) outcome.waiting.add(assignment.pendingAssignee);
    return omitUndefinedFields({ ...fields, ...assignment, lifecycle });
  }

  function createTaskFromRow({ identity, oldKey, fields }: ImportedRow): void {
    const patch = { ...toPatch(fields), title: fields.title, externalKey: oldKey ?? null };
    outcome.created++;
    if (!context.importId) return;
    const task = insertTask(context, context.project, patch);
    getImportStatements(context).upsertMapping.run({
      projectId,
      identity,
      taskId: task.id,
      fieldHashes: hashFields(fields),
    });
    logImportChange(context, task.id, { type: "created", identity, writtenHashes: hashWrittenFields(task) });
  }

  function updateTaskFromRow({ identity, fields }: ImportedRow, task: TaskRow, previousHashes: FieldHashes): void {
    const hashes = { ...previousHashes, ...hashFields(fields) };
    const isFieldChanged = (name: string) =>
      hashes[name] !== previousHashes[name] || (name === "assignee" && task.pendingAssignee);
    const changedFields = Object.entries(fields).filter(([name]) => isFieldChanged(name));
    const { before, after } = diffTaskPatch(task, toPatch(Object.fromEntries(changedFields)));
    const hasChanges = Object.keys(after).length > 0;
    if (hasChanges) outcome.updated++;
    if (!context.importId || changedFields.length === 0) return;
    getImportStatements(context).upsertMapping.run({ projectId, identity, taskId: task.id, fieldHashes: hashes });
    if (!hasChanges) return;
    updateTask(context, task, after);
    const undoData = { before: { ...before, completedAt: task.completedAt }, previousHashes };
    logImportChange(context, task.id, { type: "updated", identity, writtenHashes: hashFields(after), ...undoData });
  }

  for (const row of rows) {
    const previousImport = findImportedTask(context, row);
    if (!previousImport) createTaskFromRow(row);
    else if (previousImport.task.lifecycle !== "trashed")
      updateTaskFromRow(row, previousImport.task, previousImport.fieldHashes);
  }
  return { ...outcome, waiting: [...outcome.waiting] };
}

/**
 * Creates the relation and returns an error message if that fails. A name that is not in the file may be a key from a
 * previous import.
 */
function importLink(
  context: BacklogImportContext,
  { identity, field, other: reference }: ImportedLink,
): string | undefined {
  const key = reference.identity ?? `key ${reference.name.toLowerCase()}`;
  const linkedTask =
    findImportedTask(context, { identity: key })?.task ??
    (reference.identity ? undefined : findVisibleTask(context, reference.name));
  if (!linkedTask && !reference.identity) return `No Task has the key or title "${reference.name}".`;
  const rowTask = findImportedTask(context, { identity })?.task;
  if (!context.importId || !linkedTask || !rowTask) return undefined;
  const [source, target] = field === "blocks" ? [rowTask, linkedTask] : [linkedTask, rowTask];
  const existingRelations = listTaskRelations(context, source.id);
  try {
    const { id } = addRelation(context, source, "blocks", target);
    if (!existingRelations.some((relation) => relation.id === id)) logImportChange(context, id, { type: "linked" });
    return undefined;
  } catch (error) {
    if (error instanceof RequestError) return error.message;
    throw error;
  }
}

export const importBacklogLinks = (context: BacklogImportContext, links: ImportedLink[]): ImportProblem[] =>
  links.flatMap((link) => {
    const message = importLink(context, link);
    return message ? { row: link.row, column: link.column, message, row_skipped: false } : [];
  });
