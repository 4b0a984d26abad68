import { RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { reasoningEfforts } from "../../../shared/api/panels/constants.ts";
import { panelLimits } from "../../../shared/api/panels/limits.ts";
import type { ParticipantConfig, RunConfig } from "../../../shared/api/panels/rpc.ts";
import {
  type DiscussionInput,
  isKnownPlaceholder,
  type Panel,
  PROMPT_PLACEHOLDER_PATTERN,
} from "../../../shared/api/panels/schemas.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import type { Actor } from "../../actor/actor.ts";
import { omitUndefinedFields } from "../../sql/conditions.ts";
import { requireProviderConfig, resolveModel } from "../models/resolve.ts";
import { findRowById } from "./records.ts";
import { actors } from "./schema.ts";

const MAX_WARNINGS = 10;

const createInvalidConfigError = (message: string) => new RequestError("invalid_discussion_config", message);

const isCountInRange = (value: number, max: number) => Number.isInteger(value) && value >= 1 && value <= max;

/** Validates the fields present in `input`. Omitted fields were validated when they were set. */
export function validatePanelInput(workspace: Actor, projectId: string, input: Partial<DiscussionInput>): void {
  const { max_rounds, participants, synthesis } = input;
  if (max_rounds != null && !isCountInRange(max_rounds, panelLimits.rounds)) {
    throw createInvalidConfigError(`max_rounds must be a whole number from 1 to ${panelLimits.rounds}.`);
  }
  if (participants && !isCountInRange(participants.length, panelLimits.participants)) {
    throw createInvalidConfigError(`A discussion has 1 to ${panelLimits.participants} participants.`);
  }
  const participantConfigs = [...(participants ?? []), synthesis ?? {}];
  if (
    participantConfigs.some(
      ({ effort }) => effort != null && !reasoningEfforts.some((supportedEffort) => supportedEffort === effort),
    )
  ) {
    throw createInvalidConfigError(`effort must be one of: ${reasoningEfforts.join(", ")}.`);
  }
  for (const { ai_provider_id } of [input, ...participantConfigs])
    if (ai_provider_id) requireProviderConfig(workspace, ai_provider_id);
  for (const { actor_id } of participants ?? []) {
    if (actor_id && findRowById(workspace, actors, actor_id)?.projectId !== projectId) {
      throw new RequestError("actor_not_found", "That actor was not found in this Project.");
    }
  }
}

const participantDefaults = {
  name: null,
  prompt: null,
  actor_id: null,
  ai_provider_id: null,
  model: null,
  temperature: null,
  effort: null,
};

const panelDefaults = {
  description: null,
  max_rounds: 1,
  model: null,
  synthesis: null,
  tags: {},
  participants: [],
  mode: "sequential",
  blind_review: false,
  limits: {},
};

/** Applies validated `input` to `before`, or to the defaults if `before` is null. */
export function applyPanelInput(workspace: Actor, before: Panel | null, input: Partial<DiscussionInput>): Panel {
  const participants = input.participants
    ?.map((participant, index) => ({
      id: createId("dpt", workspace.now()),
      ...participantDefaults,
      ...omitUndefinedFields(participant),
      position: participant.position ?? index,
    }))
    .sort((a, b) => a.position - b.position);
  const changes = omitUndefinedFields({
    ...input,
    participants,
    max_rounds: input.max_rounds ?? undefined,
    tags: input.tags === null ? {} : input.tags,
    limits: input.limits === null ? {} : input.limits,
  });
  const panel = { ...(before ?? panelDefaults), ...changes } as Panel;
  if (panel.blind_review && panel.participants.length < panelLimits.blindReviewParticipants) {
    throw createInvalidConfigError(`Blind review needs at least ${panelLimits.blindReviewParticipants} participants.`);
  }
  return panel;
}

export function listTemplateWarnings({ participants, synthesis }: Panel): string[] {
  const placeholderMatches = [...participants, synthesis].flatMap((participant) => [
    ...(participant?.prompt ?? "").matchAll(PROMPT_PLACEHOLDER_PATTERN),
  ]);
  const unknownPlaceholders = new Set(
    placeholderMatches.filter(([, name = ""]) => !isKnownPlaceholder(name)).map(([text]) => text),
  );
  return [...unknownPlaceholders]
    .slice(0, MAX_WARNINGS)
    .map((text) => `${truncateWithEllipsis(text, 60)} is not a placeholder, and is sent as written.`);
}

/** Resolves every default and fallback of `panel`. A panel with no participants runs with one default participant. */
export function buildRunConfig(workspace: Actor, panel: Panel): RunConfig {
  const resolveParticipantConfig = (
    overrides: NonNullable<Panel["synthesis"]> & { temperature?: number | null },
  ): ParticipantConfig => ({
    prompt: overrides.prompt ?? null,
    model: resolveModel(workspace, {
      providerId: overrides.ai_provider_id ?? panel.ai_provider_id,
      model: overrides.model ?? panel.model,
    }),
    temperature: overrides.temperature ?? 0,
    effort: overrides.effort ?? undefined,
  });
  const labels = new Set<string>();
  const participants = panel.participants.length > 0 ? panel.participants : [{ ...participantDefaults, id: "default" }];
  const runParticipants = participants.map((participant, index) => {
    const actor = participant.actor_id ? findRowById(workspace, actors, participant.actor_id) : undefined;
    const name = participant.name || actor?.name || `Participant ${index + 1}`;
    let label = name;
    for (let suffix = 2; labels.has(label); suffix++) label = `${name} (${suffix})`;
    labels.add(label);
    return {
      ...resolveParticipantConfig(participant),
      label,
      participantId: participant.id,
      actorId: actor?.id ?? null,
    };
  });
  const hasSynthesis = runParticipants.length > 1 || panel.max_rounds > 1 || panel.synthesis !== null;
  return {
    participants: runParticipants,
    rounds: panel.max_rounds,
    mode: panel.mode,
    blindReview: panel.blind_review,
    limits: panel.limits,
    synthesis: hasSynthesis ? resolveParticipantConfig(panel.synthesis ?? {}) : null,
  };
}
