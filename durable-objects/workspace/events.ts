import type { Caller } from "../../shared/api/core/caller.ts";
import type { WorkspaceNotification } from "../../shared/api/core/rpc.ts";

export interface TaskState {
  statusId: string;
  assigneeId: string | null;
  resolution: "completed" | "cancelled" | null;
  dueOn: string | null;
}

/** Events that features emit to each other. Listeners run in the transaction of the change. */
export interface WorkspaceEvents {
  "workspace.created": { ownerId: string; sampleData: boolean };
  "member.joined": { membershipId: string };
  /** The member's role, name or timezone changed. */
  "member.changed": { membershipId: string };
  /** Each feature must delete the member's private data. */
  "member.removed": { membershipId: string };
  "billing.changed": null;
  "credits.exhausted": { billingManagerIds: string[] };
  /** Some members may have lost access to the Project. */
  "project.narrowed": { projectId: string };
  /**
   * A listener throws a `RequestError` to abort the deletion. With `force`, each feature deletes its data in the
   * Project.
   */
  "project.deleting": { projectId: string; force: boolean };
  /**
   * A listener throws a `RequestError` to abort the deletion. With `force`, each feature deletes the dependent records.
   */
  "provider.deleting": { providerId: string; force: boolean };
  "agent.deleting": { agentId: string; force: boolean };
  "task.changed": {
    caller: Caller;
    change: "created" | "updated" | "archived" | "trashed" | "restored";
    task: { id: string; code: string; title: string; projectId: string; revision: number };
    before: TaskState | null;
    after: TaskState;
  };
  "document.published": { documentId: string; projectId: string | null; formerOwnerId: string };
  "comment.created": { caller: Caller; commentId: string; taskId: string; body: string };
  "inbox.added": { membershipId: string; entryId: string; title: string; href: string };
  notice: WorkspaceNotification;
}
