import { and, eq, inArray } from "drizzle-orm";
import { RequestError } from "../../../shared/api/core/errors.ts";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import { formatRowTimestamps } from "../../../shared/utilities/time.ts";
import type { Actor as DurableActor } from "../../actor/actor.ts";
import { buildOptionalCondition, omitUndefinedFields } from "../../sql/conditions.ts";
import { buildProjectFilter, requireReadableRow, requireWritableRow, resolveTargetProjectId } from "../access/scope.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { requireAgent } from "../models/agents.ts";
import {
  countPanelRows,
  createBasePanelRecord,
  findRowById,
  listNewestRows,
  requireRowCapacity,
  toOffsetPage,
} from "./records.ts";
import { type ActorRow, actors, transcriptTurns } from "./schema.ts";

export const toActorResponse = (row: ActorRow) => ({
  id: row.id,
  project_id: row.projectId,
  name: row.name,
  external_id: row.externalId,
  instructions: row.instructions,
  agent_id: row.agentId,
  chat_id: null,
  memory_id: null,
  tags: row.tags,
  ...formatRowTimestamps(row),
});

export const findActorByExternalId = ({ db }: DurableActor, projectId: string, externalId: string) =>
  db
    .select()
    .from(actors)
    .where(and(eq(actors.externalId, externalId), eq(actors.projectId, projectId)))
    .get();

export const createPanelActor = (
  workspace: DurableActor,
  projectId: string,
  fields: Pick<ActorRow, "name"> & Partial<ActorRow>,
) =>
  workspace.db
    .insert(actors)
    .values({ ...fields, ...createBasePanelRecord(workspace, "actor", projectId), tags: fields.tags ?? {} })
    .returning()
    .get();

export const buildTranscriptActorCondition = ({ db }: DurableActor, transcriptId: string) =>
  inArray(
    actors.id,
    db
      .select({ id: transcriptTurns.actorId })
      .from(transcriptTurns)
      .where(eq(transcriptTurns.transcriptId, transcriptId)),
  );

export const actorFeature = defineWorkspaceFeature({
  handlers: {
    "actor.ensure"(context, { project_id, external_id: externalId, agent_id: agentId, ...fields }) {
      const projectId = resolveTargetProjectId(context, project_id);
      const existingActor = externalId && findActorByExternalId(context, projectId, externalId);
      if (existingActor) return { actor: toActorResponse(existingActor), created: false };
      requireRowCapacity(context, actors, panelLimits.actors, "actors");
      if (agentId) requireAgent(context, agentId);
      return {
        actor: toActorResponse(createPanelActor(context, projectId, { ...fields, externalId, agentId })),
        created: true,
      };
    },

    "actor.list"(context, { project_id, external_id, conversation_id, ...page }) {
      const where = and(
        buildProjectFilter(context, actors.projectId, project_id),
        buildOptionalCondition(external_id, (id) => eq(actors.externalId, id)),
        buildOptionalCondition(conversation_id, (id) => buildTranscriptActorCondition(context, id)),
      );
      return toOffsetPage(
        listNewestRows(context, actors, where, page).map(toActorResponse),
        countPanelRows(context, actors, where),
        page,
      );
    },

    "actor.get": (context, { actor_id }) =>
      toActorResponse(requireReadableRow(context, findRowById(context, actors, actor_id), "The actor")),

    "actor.update"(context, { actor_id, external_id: externalId, agent_id: agentId, ...fields }) {
      const before = requireWritableRow(context, findRowById(context, actors, actor_id), "The actor");
      const existingActor = externalId && findActorByExternalId(context, before.projectId, externalId);
      if (existingActor && existingActor.id !== before.id)
        throw new RequestError("conflict", "Another actor has that external_id.");
      if (agentId) requireAgent(context, agentId);
      const changes = { ...omitUndefinedFields({ ...fields, externalId, agentId }), updatedAt: context.now() };
      return toActorResponse(context.db.update(actors).set(changes).where(eq(actors.id, before.id)).returning().get());
    },

    "actor.delete"(context, { actor_id }) {
      const { db } = context;
      requireWritableRow(context, findRowById(context, actors, actor_id), "The actor");
      if (
        db
          .select({ id: transcriptTurns.id })
          .from(transcriptTurns)
          .where(eq(transcriptTurns.actorId, actor_id))
          .limit(1)
          .get()
      ) {
        throw new RequestError("actor_has_messages", "This actor speaks in a conversation. Delete that first.");
      }
      db.delete(actors).where(eq(actors.id, actor_id)).run();
      return null;
    },
  },
});
