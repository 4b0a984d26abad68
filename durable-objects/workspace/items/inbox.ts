import { and, desc, eq, isNull, lt, lte, sql } from "drizzle-orm";
import { requireFound } from "../../../shared/api/core/errors.ts";
import { createId, getIdLowerBound } from "../../../shared/api/core/ids.ts";
import type { InboxEntry } from "../../../shared/api/inbox/schemas.ts";
import { itemLimits } from "../../../shared/api/items/limits.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { formatNullableTimestamp, formatTimestamp } from "../../../shared/utilities/time.ts";
import { definePreparedStatements } from "../../actor/actor.ts";
import { toPage } from "../../sql/pagination.ts";
import type { WorkspaceActor, WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { findCommentById } from "../work/tasks/comments.ts";
import { isItemHidden } from "./built-in-apps.ts";
import { inboxEntries as entries, type InboxRow } from "./schema.ts";

const ENTRY_ID_PREFIX = "inb";
/** Sorts after every entry id. */
const MAX_ENTRY_ID = `${ENTRY_ID_PREFIX}~`;

const getStatements = definePreparedStatements((db) => {
  const preparePageQuery = (isUnreadOnly: boolean) =>
    db
      .select()
      .from(entries)
      .where(
        and(
          eq(entries.membershipId, sql.placeholder("membershipId")),
          lt(entries.id, sql.placeholder("before")),
          isUnreadOnly ? isNull(entries.readAt) : undefined,
        ),
      )
      .orderBy(desc(entries.id))
      .limit(sql.placeholder("limit"))
      .prepare();
  return { all: preparePageQuery(false), unread: preparePageQuery(true) };
});

const buildOwnerCondition = (membershipId: string) => eq(entries.membershipId, membershipId);

export const createInboxExcerpt = (text: string) =>
  truncateWithEllipsis(text.replace(/\s+/g, " ").trim(), itemLimits.inboxExcerptChars);

export function addInboxEntry(workspace: WorkspaceActor, entry: Omit<InboxRow, "id" | "createdAt" | "readAt">): void {
  const { membershipId, title, href } = entry;
  const createdAt = workspace.now();
  const id = createId(ENTRY_ID_PREFIX, createdAt);
  const isExpired = lt(entries.id, getIdLowerBound(ENTRY_ID_PREFIX, createdAt - itemLimits.inboxMs));
  workspace.db
    .delete(entries)
    .where(and(buildOwnerCondition(membershipId), isExpired))
    .run();
  workspace.db
    .insert(entries)
    .values({ ...entry, id, createdAt })
    .run();
  publishInvalidation(workspace, "inbox", { membershipId });
  workspace.emitEvent("inbox.added", { membershipId, entryId: id, title, href });
}

/**
 * Returns the entry as a one-element array, or an empty array if the member can no longer see its item or its comment
 * is deleted.
 */
function toVisibleEntries(context: WorkspaceContext, row: InboxRow): InboxEntry[] {
  const { id, kind, title, href, item, sourceId } = row;
  const text = sourceId?.startsWith("cmt_") ? findCommentById(context, sourceId)?.body : row.excerpt;
  if (text === undefined || (item && isItemHidden(context, item))) return [];
  return [
    {
      id,
      kind,
      title,
      href,
      excerpt: createInboxExcerpt(text),
      created_at: formatTimestamp(row.createdAt),
      read_at: formatNullableTimestamp(row.readAt),
    },
  ];
}

function countUnreadEntries(context: WorkspaceContext) {
  const params = { membershipId: context.member.id, before: MAX_ENTRY_ID, limit: itemLimits.inboxUnreadCount };
  const rows = getStatements(context).unread.all(params);
  return { unread_count: rows.flatMap((row) => toVisibleEntries(context, row)).length };
}

function publishReadStateChange(context: WorkspaceContext) {
  publishInvalidation(context, "inbox", { membershipId: context.member.id });
  return countUnreadEntries(context);
}

export const inboxFeature = defineWorkspaceFeature({
  handlers: {
    "inbox.list"(context, { unread, cursor = MAX_ENTRY_ID, limit }) {
      const statement = getStatements(context)[unread ? "unread" : "all"];
      const rows = statement.all({ membershipId: context.member.id, before: cursor, limit: limit + 1 });
      const page = toPage(
        rows,
        limit,
        (row) => row.id,
        (row) => toVisibleEntries(context, row),
      );
      return { ...page, items: page.items.flat() };
    },

    "inbox.count": countUnreadEntries,

    "inbox.mark"(context, { entry_id, read: isRead }) {
      const condition = and(buildOwnerCondition(context.member.id), eq(entries.id, entry_id));
      const readAt = isRead ? context.now() : null;
      requireFound(context.db.update(entries).set({ readAt }).where(condition).returning().get(), "That entry");
      return publishReadStateChange(context);
    },

    "inbox.read_through"(context, { through: lastEntryId }) {
      const condition = and(
        buildOwnerCondition(context.member.id),
        isNull(entries.readAt),
        lte(entries.id, lastEntryId),
      );
      context.db.update(entries).set({ readAt: context.now() }).where(condition).run();
      return publishReadStateChange(context);
    },
  },
  listeners: [
    {
      "member.removed": (workspace, { membershipId }) =>
        workspace.db.delete(entries).where(buildOwnerCondition(membershipId)).run(),
    },
  ],
});
