import { BadgeCheck, Code, EyeOff, FlaskConical, Globe, Library, StickyNote } from "lucide-react";
import { buildEntityPath, webPaths } from "../../../../shared/api/core/links.ts";
import type * as Parts from "../../../../shared/api/discuss/parts.ts";
import { entityIcons } from "../../../shell/icons.ts";
import { type PartProps, useWorkspace } from "../../../shell/index.ts";
import { Badge, Chip, joinMetadata, Notice } from "../../../ui/index.ts";
import { focusComposer, useDiscussDraft } from "../state.ts";
import { toDraftPin } from "./pins.ts";

function EntityChip({ entity }: { entity: Parts.ContextCapsulePart["entities"][number] }) {
  const { id } = useWorkspace();
  if (!("label" in entity)) return <Chip icon={EyeOff} label="Unavailable" />;
  return <Chip icon={entityIcons[entity.kind]} label={entity.label} href={buildEntityPath(id, entity)} />;
}

export const ContextChips = ({ part }: PartProps<Parts.ContextCapsulePart>) =>
  part.entities.map((entity) => <EntityChip key={entity.entity_id} entity={entity} />);

/**
 * Shows the references attached to a user message. An answer's references are rendered as links in its text instead.
 */
export const ReferenceChips = ({ part, message }: PartProps<Parts.EntityReferencesPart>) =>
  message.role === "user" && part.references.map((entity) => <EntityChip key={entity.entity_id} entity={entity} />);

export function PinChip({ part }: PartProps<Parts.MessagePart>) {
  const { id } = useWorkspace();
  const pin = toDraftPin(part);
  const href = pin?.part.type === "evidence_collection" ? webPaths.evidence(id, pin.part.id) : null;
  return pin && <Chip icon={Library} label={pin.label} href={href} />;
}

const evidenceLabels = { partial: "Partial evidence", conflicting: "Conflicting evidence", none: "No evidence found" };

export function EvidenceLabels({ part }: PartProps<Parts.KnowledgeAnswerPart>) {
  if (part.status === "supported" && !part.truncated) return null;
  return (
    <div className="flex flex-wrap gap-1.5">
      {part.status !== "supported" && <Badge tone="warning">{evidenceLabels[part.status]}</Badge>}
      {part.truncated && <Badge>More results are available</Badge>}
    </div>
  );
}

const codeBadges = {
  code: <Badge icon={Code}>Code</Badge>,
  verified_ci: (
    <Badge tone="success" icon={BadgeCheck}>
      Verified CI
    </Badge>
  ),
  reported_test: (
    <Badge tone="warning" icon={FlaskConical}>
      Reported tests
    </Badge>
  ),
};

export function CodeEvidenceList({ part }: PartProps<Parts.EvidenceReferencesPart>) {
  return (
    <ul aria-label="Code evidence" className="grid gap-2 rounded-xl border p-3 text-[13px]">
      {part.references.map(({ kind, summary, commit, path, symbol, line_start, line_end }) => {
        const lineRange = line_start
          ? `:${line_start}${line_end && line_end !== line_start ? `-${line_end}` : ""}`
          : "";
        const locationLabel = joinMetadata([commit?.slice(0, 7), path && path + lineRange, symbol]);
        return (
          <li
            key={`${kind} ${locationLabel} ${summary}`}
            className="wrap-anywhere flex flex-wrap items-center gap-x-2 gap-y-1"
          >
            {codeBadges[kind]}
            {summary}
            <code className="text-muted text-xs">{locationLabel}</code>
          </li>
        );
      })}
    </ul>
  );
}

const memoryActionLabels = { saved: "Saved note", recalled: "Note", forgotten: "Forgot note" };

export const MemoryChips = ({ part }: PartProps<Parts.MemoryChipsPart>) => (
  <div className="flex flex-wrap gap-1.5 empty:hidden">
    {part.memories.map(({ id, text }) => (
      <Chip key={id} icon={StickyNote} label={`${memoryActionLabels[part.action]}: ${text}`} />
    ))}
  </div>
);

export const WebSearchActivity = ({ part }: PartProps<Parts.WebSearchPart>) =>
  part.activities.map(({ id, state, queries }) => (
    <p key={id} className="wrap-anywhere flex items-center gap-2 text-[13px] text-muted">
      <Globe className="size-3.5" />
      {state === "completed" ? "Searched the web for" : "Could not search the web for"} “{queries.join("”, “")}”
    </p>
  ));

export const ResponseOutcomeNotice = ({ part }: PartProps<Parts.ResponseOutcomePart>) => (
  <Notice tone="warning">
    {part.execution_state === "cut_short"
      ? "This answer was cut short at its length limit."
      : "Some of this work did not happen. The receipts show what did."}
  </Notice>
);

/** Clicking a suggestion inserts it into the composer without sending it. */
export function SuggestionButtons({ part }: PartProps<Parts.SuggestionsPart>) {
  const [, setDraft] = useDiscussDraft();
  function insertSuggestion(suggestion: string) {
    setDraft((draft) => {
      const typedText = part.suggestions.includes(draft.text) ? "" : draft.text;
      return { ...draft, text: [typedText, suggestion].filter(Boolean).join("\n") };
    });
    focusComposer();
  }
  return (
    <div className="flex flex-wrap gap-1.5">
      {part.suggestions.map((suggestion) => (
        <button
          key={suggestion}
          type="button"
          onClick={() => insertSuggestion(suggestion)}
          className="wrap-anywhere rounded-2xl border px-3 py-1 text-start text-[13px] hover:bg-subtle"
        >
          {suggestion}
        </button>
      ))}
    </div>
  );
}
