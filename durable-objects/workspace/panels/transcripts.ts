import { and, desc, eq, inArray, sql } from "drizzle-orm";
import { requireFound } from "../../../shared/api/core/errors.ts";
import { formatRowTimestamps } from "../../../shared/utilities/time.ts";
import { buildOptionalCondition } from "../../sql/conditions.ts";
import { buildProjectFilter, requireReadableRow, requireWritableRow } from "../access/scope.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { type DocumentRow, documents } from "../work/documents/schema.ts";
import { documentSummaryColumns, findDocumentById } from "../work/documents/store.ts";
import { buildTranscriptActorCondition, toActorResponse } from "./actors.ts";
import { countPanelRows, findRowById, getListTotal, listNewestRows, toOffsetPage } from "./records.ts";
import { actors, transcripts, transcriptTurns } from "./schema.ts";

const toConversationResponse = (row: typeof transcripts.$inferSelect) => ({
  id: row.id,
  project_id: row.projectId,
  actor_id: null,
  name: row.name,
  status: "open" as const,
  tags: {},
  ...formatRowTimestamps(row),
});

type DocumentListRow = Pick<DocumentRow, "id" | "projectId" | "title" | "size" | "createdAt" | "updatedAt"> &
  Partial<DocumentRow>;

const toDocumentResponse = (row: DocumentListRow) => ({
  id: row.id,
  file_id: null,
  project_id: row.projectId,
  title: row.title,
  path: row.path ?? undefined,
  filename: row.filename ?? `${row.id}.md`,
  size: row.size,
  status: "ready" as const,
  tags: row.tags ?? {},
  metadata: row.metadata ?? null,
  ...formatRowTimestamps(row),
});

const requireReadableTranscript = (context: WorkspaceContext, id: string) =>
  requireReadableRow(context, findRowById(context, transcripts, id), "The conversation");

/** Reads a transcript turn in the shape of a document. Turns are not stored as Workspace Documents. */
function readTurnAsDocument(context: WorkspaceContext, id: string) {
  const turn = requireFound(
    context.db.select().from(transcriptTurns).where(eq(transcriptTurns.id, id)).get(),
    "The Document",
  );
  const transcript = requireReadableTranscript(context, turn.transcriptId);
  return { ...transcript, id, title: turn.name, size: Buffer.byteLength(turn.content), content: turn.content };
}

export const transcriptFeature = defineWorkspaceFeature({
  handlers: {
    "transcript.list"(context, { project_id, actor_id, ...page }) {
      const selectActorTranscriptIds = (id: string) =>
        context.db
          .select({ id: transcriptTurns.transcriptId })
          .from(transcriptTurns)
          .where(eq(transcriptTurns.actorId, id));
      const filter = buildOptionalCondition(actor_id, (id) => inArray(transcripts.id, selectActorTranscriptIds(id)));
      const where = and(buildProjectFilter(context, transcripts.projectId, project_id), filter);
      const total = filter
        ? countPanelRows(context, transcripts, where)
        : getListTotal(context, "transcripts", project_id);
      return toOffsetPage(listNewestRows(context, transcripts, where, page).map(toConversationResponse), total, page);
    },

    "transcript.get": (context, { conversation_id }) =>
      toConversationResponse(requireReadableTranscript(context, conversation_id)),

    "transcript.message.list"(context, { conversation_id, ...page }) {
      const turns = context.db
        .select()
        .from(transcriptTurns)
        .where(eq(transcriptTurns.transcriptId, requireReadableTranscript(context, conversation_id).id))
        .orderBy(transcriptTurns.position)
        .all();
      const messages = turns.slice(page.offset, page.offset + page.limit).map((turn) => ({
        role: "assistant" as const,
        document_id: turn.id,
        actor_id: turn.actorId,
        agent_id: null,
        position: turn.position,
        content: turn.content,
        metadata: { step: turn.step, round: turn.round, name: turn.name },
      }));
      return toOffsetPage(messages, turns.length, page);
    },

    "transcript.actor.list": (context, { conversation_id }) =>
      context.db
        .select()
        .from(actors)
        .where(buildTranscriptActorCondition(context, requireReadableTranscript(context, conversation_id).id))
        .all()
        .map(toActorResponse),

    "transcript.delete"(context, { conversation_id }) {
      const { id } = requireWritableRow(
        context,
        findRowById(context, transcripts, conversation_id),
        "The conversation",
      );
      context.db.delete(transcriptTurns).where(eq(transcriptTurns.transcriptId, id)).run();
      context.db.delete(transcripts).where(eq(transcripts.id, id)).run();
      return null;
    },

    "panel_document.list"(context, { project_id, ...page }) {
      const rows = context.db
        .select(documentSummaryColumns)
        .from(documents)
        .where(
          and(
            sql`owner_id IS NULL AND lifecycle = 'active'`,
            buildProjectFilter(context, documents.projectId, project_id),
          ),
        )
        .orderBy(desc(documents.id))
        .limit(page.limit)
        .offset(page.offset)
        .all();
      return toOffsetPage(rows.map(toDocumentResponse), getListTotal(context, "documents", project_id), page);
    },

    "panel_document.get"(context, { document_id }) {
      const row = findDocumentById(context, document_id);
      const isShared = row && row.ownerId === null && row.lifecycle !== "trashed";
      const document = isShared
        ? requireReadableRow(context, row, "The Document")
        : readTurnAsDocument(context, document_id);
      return { ...toDocumentResponse(document), content: document.content };
    },
  },
});
