import { and, eq, lte } from "drizzle-orm";
import { backlogLimits } from "../../../shared/api/import-export/limits.ts";
import type { Actor } from "../../actor/actor.ts";
import { listComments } from "../work/tasks/comments.ts";
import { findTaskById } from "../work/tasks/find.ts";
import { removeRelation } from "../work/tasks/relations.ts";
import { type TaskRow, taskRelations } from "../work/tasks/schema.ts";
import { updateTask } from "../work/tasks/store.ts";
import { getImportStatements, hashFieldValue, importChangeKeyMapping } from "./backlog-rows.ts";
import { type ImportChange, importChanges } from "./schema.ts";

/** Returns false, and changes nothing, if the Task was edited or commented on after the import. */
function revertImportChange(workspace: Actor, subjectId: string, change: ImportChange): boolean {
  if (change.type === "linked") {
    const relation = workspace.db.select().from(taskRelations).where(eq(taskRelations.id, subjectId)).get();
    if (relation) removeRelation(workspace, relation);
    return true;
  }
  const task = findTaskById(workspace, subjectId);
  if (!task) return true;
  if (Object.entries(change.writtenHashes).some(([name, hash]) => hashFieldValue(task[name as keyof TaskRow]) !== hash))
    return false;
  const row = { projectId: task.projectId, identity: change.identity };
  if (change.type === "updated") {
    updateTask(workspace, task, change.before);
    getImportStatements(workspace).upsertMapping.run({ ...row, taskId: task.id, fieldHashes: change.previousHashes });
    return true;
  }
  if (listComments(workspace, task.id, "oldest", 1).items.length > 0) return false;
  // The Task is trashed instead of deleted because another Durable Object may hold its item discussion.
  updateTask(workspace, task, { lifecycle: "trashed", externalKey: null, pendingAssignee: null });
  getImportStatements(workspace).deleteMapping.run(row);
  return true;
}

export function undoImportBatch(workspace: Actor, importId: string): { retainedCount: number; isDone: boolean } {
  const { db } = workspace;
  const matchesImport = eq(importChanges.importId, importId);
  const batchSize = backlogLimits.rowsPerBatch;
  const batch = db
    .select()
    .from(importChanges)
    .where(matchesImport)
    .orderBy(importChanges.subjectId)
    .limit(batchSize)
    .all();
  const retainedCount = batch.filter(
    ({ subjectId, change }) => !revertImportChange(workspace, subjectId, importChangeKeyMapping.fromStored(change)),
  ).length;
  db.delete(importChanges)
    .where(and(matchesImport, lte(importChanges.subjectId, batch.at(-1)?.subjectId ?? "")))
    .run();
  return { retainedCount, isDone: batch.length < batchSize };
}
