import type { ReactNode } from "react";
import type { TaskFields, TaskPriority, TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { joinClasses, Menu, MenuItem, MenuLabel } from "../../../ui/index.ts";
import { useMembers } from "../queries.ts";
import { useUpdateTask } from "./mutations.ts";
import { AssigneeAvatar, PriorityIcon, priorityLabels, StatusIcon } from "./task-indicators.tsx";

interface PropertyOptionsProps {
  /** If omitted, only the options that apply to every Task are listed. */
  task?: TaskSummary;
  onSelect(fields: TaskFields): void;
}

export function StatusOptions({ task, onSelect }: PropertyOptionsProps) {
  const { data, error } = useRead("GET W/statuses", {}, { live: ["statuses"] });
  if (!data) return <MenuLabel>{error?.message ?? "Loading…"}</MenuLabel>;
  return data.items
    .filter(({ project_id }) => project_id === null || project_id === task?.project_id)
    .map((status) => (
      <MenuItem
        key={status.id}
        checked={task && status.id === task.status_id}
        onSelect={() => onSelect({ status: status.id })}
      >
        <StatusIcon status={status} />
        {status.label}
      </MenuItem>
    ));
}

export const PriorityOptions = ({ task, onSelect }: PropertyOptionsProps) =>
  (Object.keys(priorityLabels) as TaskPriority[]).map((priority) => (
    <MenuItem key={priority} checked={task && priority === task.priority} onSelect={() => onSelect({ priority })}>
      <PriorityIcon priority={priority} />
      {priorityLabels[priority]}
    </MenuItem>
  ));

export function AssigneeOptions({ task, onSelect }: PropertyOptionsProps) {
  const { membershipId } = useWorkspace();
  const members = (useMembers().data ?? []).toSorted(
    (a, b) => Number(b.id === membershipId) - Number(a.id === membershipId) || a.name.localeCompare(b.name),
  );
  return [null, ...members].map((member) => {
    const assignee = member?.id ?? null;
    return (
      <MenuItem
        key={assignee}
        checked={task && assignee === task.assignee_actor_id}
        onSelect={() => onSelect({ assignee })}
      >
        <span aria-hidden className="flex">
          <AssigneeAvatar assignee={member} />
        </span>
        {member?.name ?? "Unassigned"}
      </MenuItem>
    );
  });
}

const propertyConfigs = {
  Status: {
    MenuItems: StatusOptions,
    renderValue: ({ status }: TaskSummary): [ReactNode, string] => [
      <StatusIcon key="icon" status={status} />,
      status.label,
    ],
  },
  Priority: {
    MenuItems: PriorityOptions,
    renderValue: ({ priority }: TaskSummary): [ReactNode, string] => [
      <PriorityIcon key="icon" priority={priority} />,
      priorityLabels[priority],
    ],
  },
  Assignee: {
    MenuItems: AssigneeOptions,
    renderValue: ({ assignee, pending_assignee: pendingAssignee }: TaskSummary): [ReactNode, string] => [
      <AssigneeAvatar key="icon" assignee={assignee} />,
      assignee?.name ?? (pendingAssignee ? `${pendingAssignee} (not joined)` : "Unassigned"),
    ],
  },
};

interface TaskPropertyPickerProps {
  property: keyof typeof propertyConfigs;
  task: TaskSummary;
  editable: boolean;
  /** Shows the value's name beside its icon. */
  showName?: boolean;
  className?: string;
}

/** Shows one Task property as a button that opens a menu of its possible values. */
export function TaskPropertyPicker({ property, task, editable, showName, className }: TaskPropertyPickerProps) {
  const updateTask = useUpdateTask();
  const { MenuItems, renderValue } = propertyConfigs[property];
  const [icon, name] = renderValue(task);
  const triggerButton = (
    <button
      type="button"
      disabled={!editable}
      aria-label={`${property} of ${task.code}: ${name}`}
      title={showName ? undefined : name}
      className={joinClasses(
        "relative flex shrink-0 items-center gap-2 rounded-md enabled:hover:bg-hover aria-expanded:bg-hover",
        showName ? "h-8 max-w-full px-2" : "size-6 justify-center",
        className,
      )}
    >
      <span aria-hidden className="flex min-w-5 justify-center">
        {icon}
      </span>
      {showName && <span className="truncate">{name}</span>}
    </button>
  );
  return (
    <Menu trigger={triggerButton} align="start">
      <MenuItems task={task} onSelect={(fields) => updateTask.mutate({ task: task.id, ...fields })} />
    </Menu>
  );
}
