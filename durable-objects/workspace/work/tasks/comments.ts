import { and, asc, desc, eq, gt, lt, max, sql } from "drizzle-orm";
import { createId } from "../../../../shared/api/core/ids.ts";
import type { TaskComment } from "../../../../shared/api/tasks/schemas.ts";
import { formatNullableTimestamp, formatTimestamp } from "../../../../shared/utilities/time.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../../actor/actor.ts";
import { buildOptionalCondition } from "../../../sql/conditions.ts";
import { parseNumericCursor, toPage } from "../../../sql/pagination.ts";
import { createRowFinder } from "../../../sql/tables.ts";
import { getMemberName } from "../../access/members.ts";
import { indexComment } from "../search-entries.ts";
import { type CommentRow, type TaskRow, taskComments } from "./schema.ts";

const getStatements = definePreparedStatements((db) => ({
  insert: db.insert(taskComments).values(createPlaceholders(taskComments)).prepare(),

  findLastNumber: db
    .select({ number: max(taskComments.number) })
    .from(taskComments)
    .where(eq(taskComments.taskId, sql.placeholder("taskId")))
    .prepare(),
}));

const findCommentRow = createRowFinder(taskComments, taskComments.id);

/** Returns the comment with `id`, or undefined if it is deleted. Does not check permissions. */
export function findCommentById(workspace: Actor, id: string): CommentRow | undefined {
  const comment = findCommentRow(workspace, id);
  return comment?.deletedAt === null ? comment : undefined;
}

export function toCommentView(workspace: Actor, comment: CommentRow): TaskComment {
  const authorName = getMemberName(workspace, comment.authorId);
  return {
    id: comment.id,
    task_id: comment.taskId,
    number: comment.number,
    body: comment.body,
    author_actor_id: comment.authorId,
    author_name: authorName,
    actor: comment.actor,
    actor_name: comment.agentName ?? authorName,
    revision: comment.revision,
    created_at: formatTimestamp(comment.createdAt),
    edited_at: formatNullableTimestamp(comment.editedAt),
    deleted_at: formatNullableTimestamp(comment.deletedAt),
  };
}

export function listComments(
  workspace: Actor,
  taskId: string,
  order: "oldest" | "newest",
  limit: number,
  cursor?: string,
) {
  const [compareToCursor, sortDirection] = order === "oldest" ? [gt, asc] : [lt, desc];
  const rows = workspace.db
    .select()
    .from(taskComments)
    .where(
      and(
        eq(taskComments.taskId, taskId),
        buildOptionalCondition(cursor, (text) => compareToCursor(taskComments.number, parseNumericCursor(text))),
      ),
    )
    .orderBy(sortDirection(taskComments.number))
    .limit(limit + 1)
    .all();
  return toPage(
    rows,
    limit,
    (row) => row.number,
    (row) => toCommentView(workspace, row),
  );
}

type NewComment = Pick<CommentRow, "authorId" | "body"> &
  Partial<Pick<CommentRow, "actor" | "agentName" | "createdAt">>;

/** Does not check permissions, record a receipt or publish an invalidation. */
export function insertComment(workspace: Actor, task: TaskRow, fields: NewComment): CommentRow {
  const now = workspace.now();
  const comment: CommentRow = {
    id: createId("cmt", now),
    taskId: task.id,
    number: (getStatements(workspace).findLastNumber.get({ taskId: task.id })?.number ?? 0) + 1,
    actor: "user",
    agentName: null,
    revision: 1,
    createdAt: now,
    editedAt: null,
    deletedAt: null,
    ...fields,
  };
  getStatements(workspace).insert.run(comment);
  indexComment(workspace, comment, task.projectId);
  return comment;
}
