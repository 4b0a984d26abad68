import type { ComponentType } from "react";
import type { MessagePart } from "../../../../shared/api/discuss/parts.ts";
import type { DiscussMessage } from "../../../../shared/api/discuss/schemas.ts";
import { ErrorBoundary } from "../../../shell/boundary.tsx";
import { createLazyComponent, type Feature, type PartProps, useFeatures } from "../../../shell/feature.ts";
import * as inlineParts from "./inline-parts.tsx";

const builtInComponents: NonNullable<Feature["parts"]> = {
  interaction: createLazyComponent(() => import("./interaction.tsx"), "InteractionCard"),
  operation_receipts: createLazyComponent(() => import("./changes.tsx"), "ReceiptList"),
  task_result: createLazyComponent(() => import("./changes.tsx"), "CurrentTaskCard"),
  context_capsule: inlineParts.ContextChips,
  entity_references: inlineParts.ReferenceChips,
  evidence_collection: inlineParts.PinChip,
  evidence_references: inlineParts.CodeEvidenceList,
  knowledge_answer: inlineParts.EvidenceLabels,
  memory_chips: inlineParts.MemoryChips,
  response_outcome: inlineParts.ResponseOutcomeNotice,
  search_result: inlineParts.PinChip,
  suggestions: inlineParts.SuggestionButtons,
  task_selection: inlineParts.PinChip,
  web_search: inlineParts.WebSearchActivity,
};

/**
 * Renders each part with the component that Discuss or another feature registered for its type. Unknown types are
 * ignored.
 */
export function MessageParts({ message }: { message: DiscussMessage }) {
  const componentsByType = new Map(
    [builtInComponents, ...useFeatures().map(({ parts = {} }) => parts)].flatMap(Object.entries),
  );
  const countsByType = new Map<string, number>();
  return message.parts.map((part) => {
    const PartComponent = componentsByType.get(part.type) as ComponentType<PartProps<MessagePart>> | undefined;
    // Keys are numbered per type, so a component keeps its input state when a part of another type is inserted before
    // it.
    countsByType.set(part.type, (countsByType.get(part.type) ?? 0) + 1);
    return (
      PartComponent && (
        <ErrorBoundary key={`${part.type} ${countsByType.get(part.type)}`}>
          <PartComponent part={part} message={message} />
        </ErrorBoundary>
      )
    );
  });
}
