import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import type { Send } from "../../../../shared/client/index.ts";
import type { DiscussDraft } from "../../../shell/discuss-draft.ts";

type Reference = DiscussDraft["references"][number];

export function toSendBody({ text, references, attachmentIds, context, pins }: DiscussDraft): Send {
  return {
    content: text.trim().toWellFormed(),
    context: context?.value,
    entity_references: references.map(({ kind, id }) => ({ kind, id })),
    attachment_ids: attachmentIds,
    parts: pins.map(({ part }) => part),
  };
}

/**
 * Appends `newReference`. A request uses one Agent, so a new Agent replaces the previous one. Returns null if
 * `referencesPerMessage` would be exceeded.
 */
export function addReference(references: Reference[], newReference: Reference): Reference[] | null {
  const remainingReferences = references.filter(
    ({ kind, id }) => id !== newReference.id && !(kind === "agent" && newReference.kind === "agent"),
  );
  return remainingReferences.length < discussLimits.referencesPerMessage
    ? [...remainingReferences, newReference]
    : null;
}
