import { findGrantError } from "../../../shared/api/core/permission.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { EntityKind, EntityReference } from "../../../shared/api/discuss/parts.ts";
import type { Admission, ResolvedEntity } from "../../../shared/api/discuss/rpc.ts";
import type { EntityRef } from "../../../shared/api/discuss/schemas.ts";
import { operations } from "../../../shared/api/operations.ts";
import { calculateFairShare, truncatePromptText } from "../../../shared/server/models/tokens.ts";
import { dedupeByKey } from "../../../shared/utilities/arrays.ts";
import type { WorkspaceContext } from "../context.ts";
import { findReference } from "../search/references.ts";
import { findVisibleDocument } from "../work/documents/store.ts";
import { listComments } from "../work/tasks/comments.ts";
import { findVisibleTask } from "../work/tasks/find.ts";
import { formatTaskLine } from "./pins.ts";

const MAX_COMMENTS = 5;

/** Returns false if the caller's grant excludes the operation that reads an entity of `kind`. */
function isReadGranted({ caller }: WorkspaceContext, kind: EntityKind): boolean {
  const name = kind === "task" ? "task.context" : kind === "document" ? "document.get" : undefined;
  return !name || !findGrantError(name, operations[name], caller);
}

export const canReadEntity = (context: WorkspaceContext, ref: EntityRef) =>
  isReadGranted(context, ref.kind) && findReference(context, ref) !== undefined;

function readTask(context: WorkspaceContext, id: string): string | undefined {
  const task = findVisibleTask(context, id);
  if (!task) return undefined;
  const { items: comments, has_more } = listComments(context, task.id, "newest", MAX_COMMENTS);
  const commentLines = comments
    .filter((comment) => comment.deleted_at === null)
    .map(({ author_name, created_at, body }) => `Comment by ${author_name}, ${created_at}:\n${body}`);
  return [formatTaskLine(context, task), task.description, ...commentLines, has_more && "There are older comments."]
    .filter(Boolean)
    .join("\n\n");
}

function readContent(context: WorkspaceContext, { kind, entity_id: id }: EntityReference): string | undefined {
  if (kind === "task") return readTask(context, id);
  if (kind === "document") return findVisibleDocument(context, id)?.content;
  return undefined;
}

/** Reads the Tasks and Documents among `references` that the caller may read, within `discussLimits.referenceChars`. */
export function readReferenceContent(context: WorkspaceContext, references: ResolvedEntity[]): Admission["material"] {
  const material = dedupeByKey(references, (reference) => reference.entity_id).flatMap((entity) => {
    if ("unavailable" in entity || !isReadGranted(context, entity.kind)) return [];
    const text = readContent(context, entity);
    return text === undefined
      ? []
      : { title: `${entity.kind} ${entity.locator}: ${entity.label}`, text, entities: [entity] };
  });
  const lengths = material.map(({ text }) => text.length);
  const maxLength = calculateFairShare(lengths, discussLimits.referenceChars);
  return material.map((item) => ({ ...item, text: truncatePromptText(item.text, maxLength) }));
}
