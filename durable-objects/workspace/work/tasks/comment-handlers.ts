import { eq } from "drizzle-orm";
import { createForbiddenError, createNotFoundError, requireRevision } from "../../../../shared/api/core/errors.ts";
import { getProjectRole } from "../../access/projects.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature } from "../../feature.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { recordReceipt } from "../receipts/store.ts";
import { indexComment } from "../search-entries.ts";
import { findCommentById, insertComment, listComments, toCommentView } from "./comments.ts";
import { requireEditableTask, requireVisibleTask } from "./find.ts";
import { type CommentRow, type TaskRow, taskComments } from "./schema.ts";
import { toTaskSummary } from "./view.ts";

function finalizeCommentChange(
  context: WorkspaceContext,
  task: TaskRow,
  comment: CommentRow,
  tool: string,
  summary: string,
) {
  publishInvalidation(context, "comments", { id: task.id, projectId: task.projectId });
  const resourceFields = {
    resource_type: "comment",
    resource_id: comment.id,
    project_id: task.projectId,
    revision: comment.revision,
  };
  return {
    ...toCommentView(context, comment),
    receipt: recordReceipt(context, { tool, summary, ...resourceFields }, { taskId: task.id }),
  };
}

/** Adds a comment as the caller and records its receipt. The caller must have checked that `task` is editable. */
function createComment(context: WorkspaceContext, task: TaskRow, body: string) {
  const { caller, member } = context;
  const kind = caller.agent ? "agent" : member.kind === "service" ? "service" : "user";
  const actor = caller.surface === "mcp" ? `${kind}:mcp` : kind;
  const comment = insertComment(context, task, {
    authorId: member.id,
    actor,
    agentName: caller.agent?.name ?? null,
    body,
  });
  context.emitEvent("comment.created", { caller, commentId: comment.id, taskId: task.id, body });
  return finalizeCommentChange(context, task, comment, "task_comment_create", `Commented on ${task.code}`);
}

function requireTaskComment(context: WorkspaceContext, name: string, id: string) {
  const task = requireEditableTask(context, name);
  const comment = findCommentById(context, id);
  if (comment?.taskId !== task.id) throw createNotFoundError("The comment");
  return { task, comment, isAuthor: comment.authorId === context.member.id };
}

function updateComment(
  context: WorkspaceContext,
  task: TaskRow,
  before: CommentRow,
  patch: Partial<CommentRow>,
): CommentRow {
  const comment = { ...before, ...patch, revision: before.revision + 1 };
  context.db.update(taskComments).set(comment).where(eq(taskComments.id, comment.id)).run();
  indexComment(context, comment, task.projectId);
  return comment;
}

export const commentFeature = defineWorkspaceFeature({
  handlers: {
    "task.comment.list": (context, { task, order, limit, cursor }) =>
      listComments(context, requireVisibleTask(context, task).id, order, limit, cursor),

    "task.comment.create"(context, { task: name, body }) {
      const task = requireEditableTask(context, name);
      return { ...createComment(context, task, body), task: toTaskSummary(context, task) };
    },

    "task.comment.update"(context, { task: name, comment_id, body, expected_revision }) {
      const { task, comment, isAuthor } = requireTaskComment(context, name, comment_id);
      if (!isAuthor) throw createForbiddenError("Only its author can edit a comment.");
      requireRevision("The comment", comment.revision, expected_revision);
      const editedComment = updateComment(context, task, comment, { body, editedAt: context.now() });
      return finalizeCommentChange(
        context,
        task,
        editedComment,
        "task_comment_update",
        `Edited a comment on ${task.code}`,
      );
    },

    "task.comment.delete"(context, { task: name, comment_id }) {
      const { task, comment, isAuthor } = requireTaskComment(context, name, comment_id);
      if (!isAuthor && getProjectRole(context, task.projectId) !== "manager") {
        throw createForbiddenError("Only its author or a manager of the Project can delete a comment.");
      }
      const deletedComment = updateComment(context, task, comment, { body: "", deletedAt: context.now() });
      return finalizeCommentChange(
        context,
        task,
        deletedComment,
        "task_comment_delete",
        `Deleted a comment on ${task.code}`,
      );
    },
  },
});
