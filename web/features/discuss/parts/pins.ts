import type { MessagePart } from "../../../../shared/api/discuss/parts.ts";
import type { SendPart } from "../../../../shared/api/discuss/schemas.ts";
import type { DiscussDraft } from "../../../shell/discuss-draft.ts";

/** Converts a sent message's part to a draft pin that can be sent again. Returns undefined for other part types. */
export function toDraftPin(storedPart: MessagePart): DiscussDraft["pins"][number] | undefined {
  const part = storedPart as SendPart;
  switch (part.type) {
    case "evidence_collection":
      return { label: `Evidence · Version ${part.version}`, part };
    case "search_result":
      return { label: `Search results for “${part.query}”`, part };
    case "task_selection":
      return { label: "Selected Tasks", part: { type: part.type, selection_id: part.selection_id } };
    default:
      return undefined;
  }
}
