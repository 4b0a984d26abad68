import { Library, ScanSearch } from "lucide-react";
import { entityIcons } from "../../../shell/icons.ts";
import { Chip } from "../../../ui/index.ts";
import { useDiscussDraft } from "../state.ts";

/** Shows the draft's context, pins and references as removable chips. */
export function DraftChips() {
  const [draft, setDraft] = useDiscussDraft();
  const { context, pins, references } = draft;
  return (
    <div className="flex flex-wrap gap-1.5 px-3 pt-3 empty:hidden">
      {context && (
        <Chip icon={ScanSearch} label={context.label} onRemove={() => setDraft({ ...draft, context: undefined })} />
      )}
      {pins.map((pin) => (
        <Chip
          key={pin.part.type}
          icon={Library}
          label={pin.label}
          onRemove={() => setDraft({ ...draft, pins: pins.filter((otherPin) => otherPin !== pin) })}
        />
      ))}
      {references.map((reference) => (
        <Chip
          key={reference.id}
          icon={entityIcons[reference.kind]}
          label={reference.label}
          onRemove={() =>
            setDraft({ ...draft, references: references.filter((otherReference) => otherReference !== reference) })
          }
        />
      ))}
    </div>
  );
}
