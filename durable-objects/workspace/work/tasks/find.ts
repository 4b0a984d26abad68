import { eq, sql } from "drizzle-orm";
import { RequestError, requireFound } from "../../../../shared/api/core/errors.ts";
import { truncateWithEllipsis } from "../../../../shared/utilities/text.ts";
import { type Actor, definePreparedStatements } from "../../../actor/actor.ts";
import { type AccessContext, getProjectRole, requireWritableProject } from "../../access/projects.ts";
import { type TaskRow, tasks } from "./schema.ts";

const getStatements = definePreparedStatements((db) => {
  const prepareLookup = (column: typeof tasks.id | typeof tasks.code | typeof tasks.externalKey) =>
    db
      .select()
      .from(tasks)
      .where(eq(column, sql.placeholder("name")))
      .limit(20)
      .prepare();
  return {
    byId: prepareLookup(tasks.id),
    byCode: prepareLookup(tasks.code),
    byExternalKey: prepareLookup(tasks.externalKey),
  };
});

/** Returns the Task with `id`. Does not check permissions; use `findVisibleTask` for a caller's request. */
export const findTaskById = (workspace: Actor, id: string): TaskRow | undefined =>
  getStatements(workspace).byId.get({ name: id });

/**
 * `name` is an id, a case-insensitive code, or an imported key that exactly one visible Task has. Also finds trashed
 * Tasks.
 */
export function findVisibleTask(context: AccessContext, name: string): TaskRow | undefined {
  const isVisible = (task: TaskRow) => getProjectRole(context, task.projectId) !== undefined;
  const { byId, byCode, byExternalKey } = getStatements(context);
  const task = name.startsWith("task_") ? byId.get({ name }) : byCode.get({ name: name.toUpperCase() });
  if (task && isVisible(task)) return task;
  const importedTasks = [...new Set([name, name.toUpperCase()])]
    .flatMap((key) => byExternalKey.all({ name: key }))
    .filter(isVisible);
  return importedTasks.length === 1 ? importedTasks[0] : undefined;
}

export const requireVisibleTask = (context: AccessContext, name: string) =>
  requireFound(findVisibleTask(context, name), `The Task ${truncateWithEllipsis(name, 100)}`);

export function requireWritableTask(context: AccessContext, name: string): TaskRow {
  const task = requireVisibleTask(context, name);
  requireWritableProject(context, task.projectId);
  return task;
}

/** Requires a writable Task that is neither archived nor trashed. */
export function requireEditableTask(context: AccessContext, name: string): TaskRow {
  const task = requireWritableTask(context, name);
  if (task.lifecycle !== "active")
    throw new RequestError("conflict", `${task.code} is ${task.lifecycle}. Restore it first.`);
  return task;
}
