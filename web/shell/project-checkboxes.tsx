import { usePages } from "../../shared/client/react/index.ts";
import { Checkbox, QueryView, toggleItem } from "../ui/index.ts";

interface ProjectCheckboxesProps {
  label?: string;
  selectedIds: string[];
  onChange(ids: string[]): void;
  /** If true, the form cannot be submitted until a Project is selected. */
  required?: boolean;
}

/** Renders a checkbox per Project. Entries of `selectedIds` that the member cannot see are preserved. */
export function ProjectCheckboxes({ label = "Projects", selectedIds, onChange, required }: ProjectCheckboxesProps) {
  return (
    <fieldset aria-label={label} className="grid max-h-44 gap-2 overflow-y-auto rounded-lg border p-3">
      <QueryView query={usePages("GET W/projects")} empty={<p className="text-muted">There are no Projects yet.</p>}>
        {(items) =>
          items.map(({ id, name }) => (
            <Checkbox
              key={id}
              label={name}
              required={required && selectedIds.length === 0}
              checked={selectedIds.includes(id)}
              onChange={() => onChange(toggleItem(selectedIds, id))}
            />
          ))
        }
      </QueryView>
    </fieldset>
  );
}
