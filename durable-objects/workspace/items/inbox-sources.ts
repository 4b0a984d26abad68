import { and, eq } from "drizzle-orm";
import type { Caller } from "../../../shared/api/core/caller.ts";
import { webPaths } from "../../../shared/api/core/links.ts";
import type { InboxKind } from "../../../shared/api/inbox/schemas.ts";
import { extractAppId } from "../../../shared/api/items/ids.ts";
import { itemLimits } from "../../../shared/api/items/limits.ts";
import { findMentionedPeople } from "../../../shared/api/items/mentions.ts";
import type { InboxRecipient, WorkspaceItemsCalls } from "../../../shared/api/items/rpc.ts";
import type { ResourceRef } from "../../../shared/api/items/schemas.ts";
import { isBuiltInApp } from "../../../shared/server/items/built-in.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { findActiveMember, getMemberName, listActiveMembers } from "../access/members.ts";
import { canSeeProject } from "../access/projects.ts";
import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { findTaskById } from "../work/tasks/find.ts";
import { addInboxEntry, createInboxExcerpt } from "./inbox.ts";
import { inboxEntries as entries } from "./schema.ts";

type PostedMessage = Parameters<WorkspaceItemsCalls["listItemMessageRecipients"]>[0];

const verbsByKind = {
  mention: "mentioned you in",
  reply: "replied to you in",
  comment: "commented on",
  assignment: "assigned you",
} as Record<InboxKind, string>;

const formatEntryTitle = (actorName: string, kind: InboxKind, subject: string) =>
  `${actorName} ${verbsByKind[kind]} ${truncateWithEllipsis(subject, 120)}`;

const findItemTask = (workspace: WorkspaceActor, item: ResourceRef) =>
  item.type === "tasks.task" ? findTaskById(workspace, item.id) : undefined;

function findActivePerson(workspace: WorkspaceActor, id: string | null | undefined) {
  const member = id ? findActiveMember(workspace, id) : undefined;
  return member?.kind === "person" ? member : undefined;
}

/** Lists each recipient once. A mention takes precedence over a reply, and a reply over a comment. */
function listRecipients(
  workspace: WorkspaceActor,
  { item, body, authorId, repliedToId }: PostedMessage,
): InboxRecipient[] {
  const mentionedMembers = body.includes("@") ? findMentionedPeople(body, listActiveMembers(workspace)) : [];
  const kindsByMemberId = new Map<string | null | undefined, InboxKind>([
    [findItemTask(workspace, item)?.assigneeId, "comment"],
    [repliedToId, "reply"],
    ...mentionedMembers.slice(0, itemLimits.mentionsPerMessage).map(({ id }) => [id, "mention"] as const),
  ]);
  kindsByMemberId.delete(authorId);
  return [...kindsByMemberId].flatMap(([id, kind]) =>
    id && findActivePerson(workspace, id) ? [{ membershipId: id, kind }] : [],
  );
}

/** Adds an Inbox entry for each of `recipients` who can see the Task. */
function addTaskInboxEntries(
  workspace: WorkspaceActor,
  caller: Caller,
  taskId: string,
  recipients: InboxRecipient[],
  sourceId: string | null,
) {
  const task = recipients.length > 0 ? findTaskById(workspace, taskId) : undefined;
  if (!task) return;
  const actorName = getMemberName(workspace, caller.membershipId);
  const commonFields = {
    sourceId,
    item: { type: "tasks.task", id: taskId },
    excerpt: "",
    href: webPaths.task(workspace.name, task.code),
  };
  for (const { membershipId, kind } of recipients) {
    const member = findActivePerson(workspace, membershipId);

    if (!member || !canSeeProject(workspace, member, task.projectId)) continue;
    addInboxEntry(workspace, {
      ...commonFields,
      membershipId,
      kind,
      title: formatEntryTitle(actorName, kind, `${task.code} ${task.title}`),
    });
  }
}

const syncItemMessage: WorkspaceCallHandlers["syncItemMessage"] = (workspace, { messageId, summary, recipients }) => {
  const matchesMessage = eq(entries.sourceId, messageId);
  const existingEntries = workspace.db
    .select({ membershipId: entries.membershipId })
    .from(entries)
    .where(matchesMessage)
    .all();
  // Access to an external app's item cannot be checked when the Inbox is read, so no excerpt of it is stored.
  const excerpt = summary && isBuiltInApp(extractAppId(summary.item.type)) ? createInboxExcerpt(summary.body) : "";
  for (const { membershipId } of existingEntries) {
    const condition = and(matchesMessage, eq(entries.membershipId, membershipId));
    const isStillRecipient = recipients.some((recipient) => recipient.membershipId === membershipId);
    if (isStillRecipient) workspace.db.update(entries).set({ excerpt }).where(condition).run();
    else workspace.db.delete(entries).where(condition).run();
    publishInvalidation(workspace, "inbox", { membershipId });
  }
  if (!summary) return null;
  const { item, href, authorName } = summary;
  const subject = [findItemTask(workspace, item)?.code, summary.title].join(" ").trim();
  for (const { membershipId, kind } of recipients) {
    if (
      existingEntries.some((entry) => entry.membershipId === membershipId) ||
      !findActivePerson(workspace, membershipId)
    )
      continue;
    addInboxEntry(workspace, {
      membershipId,
      kind,
      sourceId: messageId,
      item,
      excerpt,
      href,
      title: formatEntryTitle(authorName, kind, subject),
    });
  }
  return null;
};

/** Handles the events and calls that create Inbox entries. */
export const inboxSourcesFeature = defineWorkspaceFeature({
  calls: {
    listItemMessageRecipients: disableAutoTransaction<WorkspaceCallHandlers["listItemMessageRecipients"]>(
      (workspace, message) => listRecipients(workspace, message),
    ),
    syncItemMessage,
  },
  listeners: [
    {
      "comment.created"(workspace, { caller, commentId, taskId, body }) {
        const message = {
          item: { type: "tasks.task", id: taskId },
          body,
          authorId: caller.membershipId,
          repliedToId: null,
        };
        addTaskInboxEntries(workspace, caller, taskId, listRecipients(workspace, message), commentId);
      },

      "task.changed"(workspace, { caller, task, before, after: { assigneeId } }) {
        if (!assigneeId || assigneeId === before?.assigneeId || assigneeId === caller.membershipId) return;
        addTaskInboxEntries(workspace, caller, task.id, [{ membershipId: assigneeId, kind: "assignment" }], null);
      },

      "credits.exhausted"(workspace, { billingManagerIds }) {
        for (const membershipId of billingManagerIds) {
          addInboxEntry(workspace, {
            membershipId,
            kind: "credits_exhausted",
            title: "This Workspace has run out of credits",
            excerpt: "Discuss and panels are paused until credits are added.",
            href: webPaths.settings(workspace.name, "billing"),
            sourceId: null,
            item: null,
          });
        }
      },
    },
  ],
});
