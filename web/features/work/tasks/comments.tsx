import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { TaskComment } from "../../../../shared/api/tasks/schemas.ts";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Avatar,
  Button,
  ConfirmDialog,
  createEnterKeyHandler,
  Form,
  Markdown,
  Menu,
  MenuItem,
  RelativeTime,
  Textarea,
  useDraft,
} from "../../../ui/index.ts";

export function CommentComposer({ taskId }: { taskId: string }) {
  const [body, setBody] = useDraft(`comment:${taskId}`, "");
  const postComment = useWrite("POST W/tasks/{task}/comments", {
    // Preserves any text typed while the request was in flight.
    onSuccess: (_, variables) =>
      setBody((currentBody) =>
        currentBody.startsWith(variables.body) ? currentBody.slice(variables.body.length) : currentBody,
      ),
  });
  function submitComment() {
    if (body.trim() && !postComment.isPending) postComment.mutate({ task: taskId, body });
  }
  return (
    <Form mutation={postComment} onSubmit={submitComment} className="grid-cols-1 gap-2!">
      <Textarea
        aria-label="Comment"
        placeholder="Leave a comment…"
        dir="auto"
        value={body}
        onChange={(event) => setBody(event.target.value)}
        onKeyDown={createEnterKeyHandler(submitComment)}
      />
      <Button type="submit" size="sm" variant="primary" className="justify-self-end" busy={postComment.isPending}>
        Post comment
      </Button>
    </Form>
  );
}

interface CommentCardProps {
  comment: TaskComment;
  editable: boolean;
  canModerate: boolean;
}

export function CommentCard({ comment, editable, canModerate }: CommentCardProps) {
  const isAuthor = useWorkspace().membershipId === comment.author_actor_id;
  const [activeAction, setActiveAction] = useState<"edit" | "delete">();
  const clearAction = () => setActiveAction(undefined);
  const updateComment = useWrite("PATCH W/tasks/{task}/comments/{comment_id}", { onSuccess: clearAction });
  const deleteComment = useWrite("DELETE W/tasks/{task}/comments/{comment_id}");
  const commentParams = { task: comment.task_id, comment_id: comment.id };
  const isByAgent = comment.actor.startsWith("agent");
  return (
    <article
      aria-label={`Comment by ${comment.actor_name}`}
      className="grid grid-cols-1 gap-1 rounded-xl border bg-raised px-3.5 pt-2 pb-3 shadow-card"
    >
      <div className="flex min-h-7 items-center gap-2 text-[13px] text-muted">
        <Avatar name={comment.actor_name} size="sm" square={isByAgent} />
        <span className="min-w-0 flex-1">
          <span className="font-medium text-ink">{comment.actor_name}</span>
          {isByAgent && `, for ${comment.author_name}`}
          {comment.actor.endsWith(":mcp") && ", through a connected app"} · <RelativeTime value={comment.created_at} />
          {comment.edited_at && " · edited"}
        </span>
        {editable && (isAuthor || canModerate) && (
          <Menu label="Comment actions">
            {isAuthor && (
              <MenuItem icon={Pencil} onSelect={() => setActiveAction("edit")}>
                Edit
              </MenuItem>
            )}
            <MenuItem icon={Trash2} danger onSelect={() => setActiveAction("delete")}>
              Delete
            </MenuItem>
          </Menu>
        )}
      </div>
      {activeAction === "edit" ? (
        <Form
          mutation={updateComment}
          submitLabel="Save"
          onCancel={clearAction}
          onSubmit={({ body }: Record<"body", string>) =>
            updateComment.mutate({ ...commentParams, body, expected_revision: comment.revision })
          }
        >
          <Textarea
            autoFocus
            required
            name="body"
            aria-label="Edit the comment"
            dir="auto"
            defaultValue={comment.body}
          />
        </Form>
      ) : (
        <Markdown text={comment.body} />
      )}
      {activeAction === "delete" && (
        <ConfirmDialog
          title="Delete this comment?"
          confirmLabel="Delete"
          onConfirm={() => deleteComment.mutateAsync(commentParams)}
          onClose={clearAction}
        >
          It cannot be restored.
        </ConfirmDialog>
      )}
    </article>
  );
}
