import { buildEntityPath } from "../../../shared/api/core/links.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type {
  AnswerSource,
  DiscussPart,
  EntityReference,
  KnowledgeAnswerPart,
} from "../../../shared/api/discuss/parts.ts";
import { dedupeByKey } from "../../../shared/utilities/arrays.ts";
import type { ConversationActor } from "../context.ts";
import { getAvailableReferences, getToolRegistry, type TurnAttempt } from "./attempt.ts";
import { getVisibleCalls } from "./journal.ts";

/** The prefixes that the model is instructed to use when its evidence is conflicting, partial or missing. */
export const evidenceLabels = { conflicting: "Sources conflict:", partial: "Partial evidence:", none: "No evidence:" };

function isEntityMentioned(text: string, { kind, locator, label }: EntityReference): boolean {
  if (kind === "task") return new RegExp(`(?<![\\w-])${RegExp.escape(locator)}(?!\\d)`, "i").test(text);
  return text.replaceAll("\\", "").includes(label);
}

function toEntitySource(conversation: ConversationActor, entity: EntityReference): AnswerSource {
  const label = entity.kind === "task" ? `${entity.locator} ${entity.label}` : entity.label;
  return {
    kind: entity.kind,
    id: entity.entity_id,
    label,
    href: buildEntityPath(conversation.workspaceId, entity),
    evidence: "current",
  };
}

function getEvidenceStatus(text: string, sources: AnswerSource[]): KnowledgeAnswerPart["status"] {
  const labelledStatus = Object.entries(evidenceLabels).find(([, label]) => text.includes(label))?.[0];
  return sources.length === 0 ? "none" : ((labelledStatus as keyof typeof evidenceLabels) ?? "supported");
}

/** Returns the entities whose content was in the prompt, or that a tool result still names after its truncation. */
function listGivenEntities(attempt: TurnAttempt): EntityReference[] {
  const resultEntities = getVisibleCalls(attempt).flatMap(({ outcome, result }) =>
    (outcome?.entities ?? []).filter(
      (entity) => result && (result.text.includes(entity.locator) || isEntityMentioned(result.text, entity)),
    ),
  );
  return [...attempt.promptEntities, ...resultEntities];
}

/** Builds links and sources only from references and tool results, never from what `text` itself claims. */
export function buildEvidenceParts(attempt: TurnAttempt, text: string): DiscussPart[] {
  const outcomes = getVisibleCalls(attempt).flatMap((call) => call.outcome ?? []);
  const returnedEntities = [
    ...getAvailableReferences(attempt),
    ...outcomes.flatMap((outcome) => outcome.entities ?? []),
  ];
  const entities = dedupeByKey(returnedEntities, (entity) => entity.entity_id);
  const mentionedEntities = entities
    .filter((entity) => isEntityMentioned(text, entity))
    .slice(0, discussLimits.sourcesPerAnswer);
  const parts: DiscussPart[] =
    mentionedEntities.length > 0 ? [{ type: "entity_references", references: mentionedEntities }] : [];

  const readCalls = getVisibleCalls(attempt).filter(({ name, outcome }) => {
    const evidence = outcome?.sources ?? outcome?.entities;
    return evidence && !outcome?.next && getToolRegistry(attempt.conversation).get(name)?.effect !== "write";
  });
  if (readCalls.length === 0 && attempt.sources.length === 0 && attempt.promptEntities.length === 0) return parts;
  const givenEntities = attempt.isModelTurn ? listGivenEntities(attempt) : entities;
  const toSource = (entity: EntityReference) => toEntitySource(attempt.conversation, entity);
  const otherSources = [...attempt.sources, ...outcomes.flatMap((outcome) => outcome.sources ?? [])];
  const citedEntities = givenEntities.filter((entity) => isEntityMentioned(text, entity));
  const allSources = [...citedEntities.map(toSource), ...otherSources, ...givenEntities.map(toSource)];
  const sources = dedupeByKey(allSources, (source) => `${source.kind} ${source.id}`).slice(
    0,
    discussLimits.sourcesPerAnswer,
  );
  const isTruncated = outcomes.some((outcome) => outcome.truncated);
  return [
    ...parts,
    { type: "knowledge_answer", status: getEvidenceStatus(text, sources), sources, truncated: isTruncated },
  ];
}
