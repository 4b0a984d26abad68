import type { EntityKind, EntityReference } from "../../../shared/api/discuss/parts.ts";
import type { ResolvedEntity } from "../../../shared/api/discuss/rpc.ts";
import type { EntityRef } from "../../../shared/api/discuss/schemas.ts";
import {
  toDocumentReference,
  toProjectReference,
  toTaskReference,
} from "../../../shared/api/work/entity-references.ts";
import { findActiveMember } from "../access/members.ts";
import type { WorkspaceContext } from "../context.ts";
import { findAgent, getAgentName } from "../models/agents.ts";
import { findVisibleDocument } from "../work/documents/store.ts";
import { findProjectsByName } from "../work/projects/store.ts";
import { findVisibleTask } from "../work/tasks/find.ts";

const findersByKind: Record<
  EntityKind,
  (context: WorkspaceContext, id: string) => Omit<EntityReference, "kind"> | undefined
> = {
  task(context, id) {
    const task = findVisibleTask(context, id);
    return task && task.lifecycle !== "trashed" ? toTaskReference(task) : undefined;
  },
  project(context, id) {
    const project = findProjectsByName(context, id).find(
      (candidate) => candidate.id === id || candidate.key === id.toUpperCase(),
    );
    return project && { ...toProjectReference(project), revision: project.revision };
  },
  document(context, id) {
    const document = findVisibleDocument(context, id);
    return document && document.lifecycle !== "trashed" ? toDocumentReference(document) : undefined;
  },
  user(context, id) {
    const member = findActiveMember(context, id);
    return member && { entity_id: id, label: member.name, locator: id };
  },
  agent(context, id) {
    const agent = findAgent(context, id);
    return agent && { entity_id: id, label: getAgentName(agent), locator: id };
  },
};

/** A reference can be an id, a code, a key, a suggestion's `uri` or a URL of a page in this Workspace. */
function extractLocator(context: WorkspaceContext, { kind, id }: EntityRef): string {
  const linkMatch = /\/w\/([^/]+)\/(\w+)s\/([^/?#]+)/.exec(id);
  if (linkMatch) return linkMatch[1] === context.name && linkMatch[2] === kind ? String(linkMatch[3]) : id;
  return id.replace(`assign:${kind}/`, "");
}

export function findReference(context: WorkspaceContext, ref: EntityRef): EntityReference | undefined {
  const entity = findersByKind[ref.kind](context, extractLocator(context, ref));
  return entity && { ...entity, kind: ref.kind };
}

/**
 * Resolves `refs` under the caller's current permissions. Hidden and missing entities are both reported as unavailable.
 */
export const resolveReferences = (context: WorkspaceContext, refs: EntityRef[]): ResolvedEntity[] =>
  refs.map((ref) => findReference(context, ref) ?? { kind: ref.kind, entity_id: ref.id, unavailable: true });
