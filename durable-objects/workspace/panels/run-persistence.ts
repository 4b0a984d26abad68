import { eq } from "drizzle-orm";
import { createId } from "../../../shared/api/core/ids.ts";
import type { LabeledParticipantConfig, RunLinks } from "../../../shared/api/panels/rpc.ts";
import type { PanelRun } from "../../../shared/api/panels/schemas.ts";
import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { createDocument, findDocumentById, updateDocument } from "../work/documents/store.ts";
import { createPanelActor, findActorByExternalId } from "./actors.ts";
import { publishDiscussionInvalidation } from "./discussions.ts";
import { createBasePanelRecord, findRowById } from "./records.ts";
import { findPanelRun } from "./runs.ts";
import { actors, type PanelRunRow, panelRuns, traces, transcripts, transcriptTurns } from "./schema.ts";
import { findGenerationTrace, getTraceParentIds } from "./traces.ts";

type ParticipantRefs = Pick<LabeledParticipantConfig, "participantId" | "actorId">[];

/** The row of a shared run, which always has a Project and a discussion. */
type SharedRunRow = PanelRunRow & { projectId: string; discussionId: string };

/** Returns the id of the participant's configured actor, or of its default actor, which is created on its first run. */
function ensureParticipantActor(
  workspace: WorkspaceActor,
  { projectId, discussionId }: SharedRunRow,
  participant: ParticipantRefs[number],
  name: string,
) {
  const externalId = `discussion:${discussionId}:participant:${participant.participantId}`;
  const configuredActor = participant.actorId ? findRowById(workspace, actors, participant.actorId) : undefined;
  return (
    configuredActor ??
    findActorByExternalId(workspace, projectId, externalId) ??
    createPanelActor(workspace, projectId, { name, externalId })
  ).id;
}

function persistTranscript(
  workspace: WorkspaceActor,
  row: SharedRunRow,
  run: PanelRun,
  participants: ParticipantRefs,
): string {
  const { db } = workspace;
  const record = {
    ...createBasePanelRecord(workspace, "conv", row.projectId),
    name: `Discussion: ${run.discussion_name}`,
  };
  const id = row.transcriptId ?? record.id;
  db.insert(transcripts)
    .values({ ...record, id })
    .onConflictDoUpdate({ target: transcripts.id, set: { updatedAt: record.updatedAt } })
    .run();
  db.delete(transcriptTurns).where(eq(transcriptTurns.transcriptId, id)).run();
  const completedTurns = run.turns.filter((turn) => turn.state === "completed");
  for (const [position, { seat: participantIndex, step, round, name, text }] of completedTurns.entries()) {
    const participant = participantIndex === null ? undefined : participants[participantIndex];
    const actorId = participant ? ensureParticipantActor(workspace, row, participant, name) : null;
    const turn = { transcriptId: id, position, actorId, step, round, name, content: text ?? "" };
    db.insert(transcriptTurns)
      .values({ id: createId("doc", workspace.now()), ...turn })
      .run();
  }
  return id;
}

/**
 * A retry overwrites the outcome Document. If someone has edited it since, it is preserved and a new Document is
 * created.
 */
function persistOutcome(workspace: WorkspaceActor, row: SharedRunRow, run: PanelRun, attempt: number): string {
  const authorId = run.started_by?.membership_id ?? "";
  const content = run.outcome ?? "";
  const before = row.documentId ? findDocumentById(workspace, row.documentId) : undefined;
  const buildMetadata = (revision: number) => ({ discussion_id: row.discussionId, run_id: row.id, revision });
  if (before && before.metadata?.revision === before.revision) {
    return updateDocument(workspace, authorId, before, { content, metadata: buildMetadata(before.revision + 1) }).id;
  }
  const filename = row.documentId ? `outcome-${attempt + 1}.txt` : "outcome.txt";
  return createDocument(workspace, authorId, {
    projectId: row.projectId,
    kind: "outcome",
    title: `Discussion outcome: ${run.discussion_name}`,
    path: `/discussions/${row.discussionId}/runs/${row.id}/${filename}`,
    filename,
    tags: { source: "discussion" },
    metadata: buildMetadata(1),
    content,
  }).id;
}

function persistTrace(workspace: WorkspaceActor, row: SharedRunRow, run: PanelRun): string {
  const now = workspace.now();
  const id = row.traceId ?? createId("trace", now);
  const parent = run.initiator_generation_id ? findGenerationTrace(workspace, run.initiator_generation_id) : undefined;
  const result = {
    status: run.error ? ("failed" as const) : ("completed" as const),
    error: run.error,
    completedAt: now,
    steps: run.turns.map(({ name, model, state, error, duration_ms, usage }) => ({
      name,
      model,
      state,
      error,
      duration_ms,
      usage,
      tool_calls: [],
    })),
  };
  workspace.db
    .insert(traces)
    .values({
      id,
      projectId: row.projectId,
      runId: row.id,
      createdAt: Date.parse(run.created_at),
      ...getTraceParentIds(parent),
      ...result,
    })
    .onConflictDoUpdate({ target: traces.id, set: result })
    .run();
  return id;
}

const toRunLinks = (row: Partial<PanelRunRow> = {}): RunLinks => ({
  conversation_id: row.transcriptId ?? null,
  outcome_document_id: row.documentId ?? null,
  trace_id: row.traceId ?? null,
});

export const runPersistenceFeature = defineWorkspaceFeature({
  calls: {
    persistRun(workspace, { run, attempt, participants }) {
      const row = findPanelRun(workspace, run.id) as SharedRunRow | undefined;
      if (!row || (row.persistedAttempt ?? -1) >= attempt) return toRunLinks(row);
      const isCompleted = run.status === "completed";
      const changes = {
        persistedAttempt: attempt,
        traceId: persistTrace(workspace, row, run),
        transcriptId: isCompleted ? persistTranscript(workspace, row, run, participants) : null,
        documentId: isCompleted ? persistOutcome(workspace, row, run, attempt) : null,
      };
      workspace.db.update(panelRuns).set(changes).where(eq(panelRuns.id, row.id)).run();
      return toRunLinks(changes);
    },
  },
  listeners: [
    {
      notice(workspace, { type, data }) {
        if (type !== "discussion_run.finished") return;
        publishDiscussionInvalidation(workspace, {
          id: String(data.discussion_id),
          projectId: String(data.project_id),
        });
      },
    },
  ],
});
