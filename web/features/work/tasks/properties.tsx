import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Task } from "../../../../shared/api/tasks/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { Button, Checkbox, Form, Input, Popover, RelativeTime, toggleItem } from "../../../ui/index.ts";
import { useUpdateTask } from "./mutations.ts";
import { TaskPropertyPicker } from "./pickers.tsx";
import { DueDateBadge, LabelBadge } from "./task-indicators.tsx";

const valueClasses =
  "flex min-h-8 max-w-full flex-wrap items-center gap-1.5 rounded-md px-2 py-1 enabled:hover:bg-hover aria-expanded:bg-hover";

const PropertyRow = ({ name, children }: { name: string; children: ReactNode }) => (
  <>
    <dt className="py-1.5 text-[13px] text-muted">{name}</dt>
    <dd className="min-w-0">{children}</dd>
  </>
);

function DueDatePicker({ task, editable }: { task: Task; editable: boolean }) {
  const updateTask = useUpdateTask();
  const [isOpen, setIsOpen] = useState(false);
  function setDueDate(dueOn: string | null) {
    setIsOpen(false);
    updateTask.mutate({ task: task.id, due_on: dueOn });
  }
  const trigger = (
    <button type="button" disabled={!editable} className={valueClasses}>
      {task.due_on ? <DueDateBadge task={task} /> : <span className="text-muted">No due date</span>}
    </button>
  );
  return (
    <Popover label="Due date" trigger={trigger} open={isOpen} onOpenChange={setIsOpen}>
      <Form className="gap-2! p-1.5" onSubmit={({ due_on }: Record<"due_on", string>) => setDueDate(due_on)}>
        <Input
          type="date"
          name="due_on"
          aria-label="Due on"
          required
          max="9999-12-31"
          defaultValue={task.due_on ?? ""}
        />
        <div className="flex justify-end gap-2">
          {task.due_on && (
            <Button size="sm" onClick={() => setDueDate(null)}>
              Clear
            </Button>
          )}
          <Button size="sm" type="submit" variant="primary">
            Set
          </Button>
        </div>
      </Form>
    </Popover>
  );
}

/**
 * Holds the selected labels in local state while open, so that rapid toggles accumulate instead of each starting from
 * the last fetched value.
 */
function LabelEditor({ task }: { task: Task }) {
  const updateTask = useUpdateTask();
  const [selectedLabels, setSelectedLabels] = useState(task.labels);
  const [inputValue, setInputValue] = useState("");
  const projectLabels = useRead("GET W/projects/{project}/labels", { project: task.project_id }).data?.items ?? [];
  const name = inputValue.trim();
  const matchingLabels = [...new Set([...projectLabels, ...selectedLabels])].filter((label) =>
    label.toLowerCase().includes(name.toLowerCase()),
  );
  const exactMatch = matchingLabels.find((label) => label.toLowerCase() === name.toLowerCase());

  function toggleLabel(label: string) {
    const labels = toggleItem(selectedLabels, label);
    setSelectedLabels(labels);
    setInputValue("");
    updateTask.mutate({ task: task.id, labels }, { onError: () => setSelectedLabels(selectedLabels) });
  }
  return (
    <Form className="w-56 grid-cols-1 gap-2! p-1.5" onSubmit={() => name && toggleLabel(exactMatch ?? name)}>
      <Input
        aria-label="Find or add a label"
        placeholder="Find or add a label"
        maxLength={workLimits.labelChars}
        value={inputValue}
        onChange={(event) => setInputValue(event.target.value)}
      />
      {matchingLabels.map((label) => (
        <Checkbox
          key={label}
          className="py-0.5"
          label={label}
          checked={selectedLabels.includes(label)}
          onChange={() => toggleLabel(label)}
        />
      ))}
      {name && !exactMatch && (
        <Button size="sm" type="submit" icon={Plus}>
          Add it
        </Button>
      )}
    </Form>
  );
}

export function TaskProperties({ task, editable }: { task: Task; editable: boolean }) {
  const labelsButton = (
    <button type="button" disabled={!editable} className={valueClasses}>
      <span className="sr-only">Labels:</span>
      {task.labels.map((name) => (
        <LabelBadge key={name} name={name} />
      ))}
      {task.labels.length === 0 && <span className="text-muted">None</span>}
    </button>
  );
  return (
    <dl className="grid grid-cols-[4.75rem_minmax(0,1fr)] items-start gap-y-0.5">
      {(["Status", "Priority", "Assignee"] as const).map((property) => (
        <PropertyRow key={property} name={property}>
          <TaskPropertyPicker property={property} task={task} editable={editable} showName />
        </PropertyRow>
      ))}
      <PropertyRow name="Due">
        <DueDatePicker task={task} editable={editable} />
      </PropertyRow>
      <PropertyRow name="Labels">
        <Popover label="Labels" trigger={labelsButton}>
          <LabelEditor task={task} />
        </Popover>
      </PropertyRow>
      {task.external_key && (
        <PropertyRow name="Old key">
          <span className={valueClasses}>{task.external_key}</span>
        </PropertyRow>
      )}
      <PropertyRow name="Updated">
        <RelativeTime value={task.updated_at} className={`${valueClasses} text-muted`} />
      </PropertyRow>
    </dl>
  );
}
