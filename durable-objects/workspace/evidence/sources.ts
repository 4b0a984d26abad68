import { createInvalidRequestError, requireFound, requireRevision } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import type { EntityReference } from "../../../shared/api/discuss/parts.ts";
import type { EvidenceField, EvidenceItem, EvidenceSource } from "../../../shared/api/evidence/schemas.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { hashSha256 } from "../../../shared/server/platform/crypto.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import { findVisibleProject } from "../access/projects.ts";
import type { WorkspaceContext } from "../context.ts";
import { findVisibleDocument } from "../work/documents/store.ts";
import { findBestPassage, locateQuote } from "../work/passages.ts";
import { findCommentById } from "../work/tasks/comments.ts";
import { findVisibleTask } from "../work/tasks/find.ts";

export type EvidenceEntityRef = Pick<EvidenceSource, "entity_type" | "entity_id">;

/** The fields that evidence needs from a Project, Document, Task or comment. */
interface QuotableEntity {
  id: string;
  revision: number;
  projectId: string | null;
  updatedAt: number;
  authorId: string | null;
  /** Ordered with the longer field first. */
  fields: Partial<Record<EvidenceField, string>>;
  origin: NonNullable<EvidenceItem["origin"]> & EntityReference;
}

function findQuotableEntity(
  context: WorkspaceContext,
  { entity_type: type, entity_id: id }: EvidenceEntityRef,
): QuotableEntity | undefined {
  if (type === "project") {
    const project = findVisibleProject(context, id);
    if (!project) return undefined;
    const { name, description, key } = project;
    const origin = { kind: type, entity_id: id, label: name, locator: key };
    return { ...project, projectId: id, authorId: null, fields: { description, name }, origin };
  }
  if (type === "document") {
    const document = findVisibleDocument(context, id);
    if (!document || document.lifecycle === "trashed") return undefined;
    const { title, content, updatedBy } = document;
    const origin = { kind: type, entity_id: id, label: title, locator: id };
    return { ...document, authorId: updatedBy, fields: { content, title }, origin };
  }
  const comment = type === "comment" ? findCommentById(context, id) : undefined;
  const task = type === "comment" ? comment && findVisibleTask(context, comment.taskId) : findVisibleTask(context, id);
  if (!task || task.lifecycle === "trashed") return undefined;
  const { title, description, code, projectId } = task;
  const origin = { kind: "task", entity_id: task.id, label: title, locator: code } as const;
  if (!comment) return { ...task, authorId: null, fields: { description, title }, origin };
  return {
    ...comment,
    projectId,
    updatedAt: comment.editedAt ?? comment.createdAt,
    fields: { body: comment.body },
    origin,
  };
}

const countCodePoints = (text: string) => [...text].length;

function createEvidenceSource(
  context: WorkspaceContext,
  type: EvidenceEntityRef["entity_type"],
  entity: QuotableEntity,
  field: EvidenceField,
  offset: number,
  quote: string,
): EvidenceSource {
  const start = countCodePoints(String(entity.fields[field]).slice(0, offset));
  return {
    id: createId("src", context.now()),
    entity_type: type,
    entity_id: entity.id,
    revision: entity.revision,
    field,
    project_id: entity.projectId,
    start,
    end: start + countCodePoints(quote),
    fingerprint: hashSha256(quote),
    excluded: false,
  };
}

export function captureQuote(
  context: WorkspaceContext,
  capture: OperationInput<"evidence_collection.create">["sources"][number],
  index: number,
) {
  const { entity_type: type, field, quote } = capture;
  const entity = requireFound(findQuotableEntity(context, capture), `The ${type} of sources.${index}`);
  requireRevision(`The ${type} of sources.${index}`, entity.revision, capture.revision);
  const text = entity.fields[field];
  if (text === undefined)
    throw createInvalidRequestError(
      `sources.${index}.field: A ${type} has ${Object.keys(entity.fields).join(" and ")}.`,
    );
  return createEvidenceSource(context, type, entity, field, locateQuote(text, quote, `sources.${index}.quote`), quote);
}

/**
 * Captures the passage of an entity that best matches `words`. Returns undefined if the caller cannot see the entity.
 */
export function captureRelevantPassage(
  context: WorkspaceContext,
  entityRef: EvidenceEntityRef,
  words: string[],
): EvidenceSource | undefined {
  const entity = findQuotableEntity(context, entityRef);
  if (!entity) return undefined;
  for (const [field, text] of Object.entries(entity.fields) as [EvidenceField, string][]) {
    const passage = findBestPassage(text, words, workLimits.quoteChars);
    if (passage)
      return createEvidenceSource(context, entityRef.entity_type, entity, field, passage.offset, passage.quote);
  }
  return undefined;
}

/** Returns passage text only for a source in the latest version that is included, visible and unchanged. */
export function readEvidenceSource(
  context: WorkspaceContext,
  reference: EvidenceSource,
  isSuperseded: boolean,
): EvidenceItem {
  const entity = findQuotableEntity(context, reference);
  if (!entity) return { reference, state: "unavailable" };
  const { origin } = entity;
  if (isSuperseded) return { reference, origin, state: "superseded" };
  if (reference.excluded) return { reference, origin, state: "excluded" };
  if (entity.revision !== reference.revision) return { reference, origin, state: "changed" };
  const { entity_type: type, field, start, end } = reference;
  const passage = {
    title: origin.label,
    text: [...String(entity.fields[field]).slice(0, 2 * end)].slice(start, end).join(""),
    source_updated_at: formatTimestamp(entity.updatedAt),
    author_actor_id: entity.authorId,
    evidence_class: type === "document" || type === "comment" ? type : ("canonical" as const),
  };
  return { reference, origin, state: "current", passage };
}
