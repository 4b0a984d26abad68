import { and, eq, or, sql } from "drizzle-orm";
import { createInvalidRequestError, RequestError } from "../../../../shared/api/core/errors.ts";
import { createId } from "../../../../shared/api/core/ids.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../../actor/actor.ts";
import { type RelationRow, type TaskRow, taskRelations, tasks } from "./schema.ts";

const taskIdPlaceholder = sql.placeholder("taskId");

const getStatements = definePreparedStatements((db) => ({
  insert: db.insert(taskRelations).values(createPlaceholders(taskRelations)).prepare(),
  listByTask: db
    .select()
    .from(taskRelations)
    .where(or(eq(taskRelations.sourceId, taskIdPlaceholder), eq(taskRelations.targetId, taskIdPlaceholder)))
    .orderBy(sql`+${taskRelations.id}`)
    .prepare(),
  listBlockers: db
    .select({
      id: tasks.id,
      code: tasks.code,
      title: tasks.title,
      statusId: tasks.statusId,
      assigneeId: tasks.assigneeId,
    })
    .from(taskRelations)
    .crossJoin(tasks)
    .where(
      and(
        eq(taskRelations.targetId, taskIdPlaceholder),
        eq(taskRelations.type, "blocks"),
        eq(tasks.id, taskRelations.sourceId),
        sql`+${tasks.listState} = 'open'`,
      ),
    )
    .prepare(),
  setBlocked: db
    .update(tasks)
    .set({ blocked: createPlaceholders(tasks).blocked })
    .where(eq(tasks.id, taskIdPlaceholder))
    .prepare(),
}));

export const listTaskRelations = (workspace: Actor, taskId: string): RelationRow[] =>
  getStatements(workspace).listByTask.all({ taskId });

/** Lists the open Tasks that block `taskId`. */
export const listOpenBlockers = (workspace: Actor, taskId: string) =>
  getStatements(workspace).listBlockers.all({ taskId });

function refreshBlockedFlag(workspace: Actor, taskId: string): void {
  getStatements(workspace).setBlocked.run({ taskId, blocked: listOpenBlockers(workspace, taskId).length > 0 });
}

/** Recomputes `blocked` for the Tasks that `blockerId` blocks. Call it after that Task opens or closes. */
export function refreshBlockedTasks(workspace: Actor, blockerId: string): void {
  for (const { sourceId, targetId, type } of listTaskRelations(workspace, blockerId)) {
    if (type === "blocks" && sourceId === blockerId) refreshBlockedFlag(workspace, targetId);
  }
}

const PATH_EXISTS_QUERY = `WITH RECURSIVE reached(id) AS (
  SELECT ?1 UNION SELECT target_id FROM task_relations JOIN reached ON source_id = reached.id WHERE type = ?3
) SELECT 1 FROM reached WHERE id = ?2 LIMIT 1`;

type RelationEndpoint = Pick<TaskRow, "id" | "code" | "projectId">;

/** Returns the existing relation instead of adding a duplicate. */
export function addRelation(
  workspace: Actor,
  source: RelationEndpoint,
  type: RelationRow["type"],
  target: RelationEndpoint,
): RelationRow {
  if (source.id === target.id) throw createInvalidRequestError("A Task cannot be related to itself.");
  if (source.projectId !== target.projectId)
    throw createInvalidRequestError("Related Tasks must be in the same Project.");
  const sourceRelations = listTaskRelations(workspace, source.id);
  const existingRelation = sourceRelations.find(
    (candidate) =>
      candidate.type === type &&
      (candidate.targetId === target.id || (type === "relates" && candidate.sourceId === target.id)),
  );
  if (existingRelation) return existingRelation;
  if (Math.max(sourceRelations.length, listTaskRelations(workspace, target.id).length) >= workLimits.relationsPerTask) {
    throw new RequestError("limit_reached", `A Task may have ${workLimits.relationsPerTask} relations at most.`);
  }
  if (type !== "relates" && workspace.sql.exec(PATH_EXISTS_QUERY, target.id, source.id, type).toArray().length > 0) {
    throw new RequestError("conflict", `That would make a circle: ${target.code} already leads to ${source.code}.`);
  }
  const relation = { id: createId("rel", workspace.now()), sourceId: source.id, targetId: target.id, type };
  getStatements(workspace).insert.run(relation);
  if (type === "blocks") refreshBlockedFlag(workspace, target.id);
  return relation;
}

export function removeRelation(workspace: Actor, relation: RelationRow): void {
  workspace.db.delete(taskRelations).where(eq(taskRelations.id, relation.id)).run();
  if (relation.type === "blocks") refreshBlockedFlag(workspace, relation.targetId);
}
