import { Plus } from "lucide-react";
import { type DragEvent, useState } from "react";
import type { TaskStatus } from "../../../../shared/api/projects/schemas.ts";
import type { TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { IconButton, joinClasses, QueryView } from "../../../ui/index.ts";
import { useUpdateTask } from "../tasks/mutations.ts";
import { TaskPropertyPicker } from "../tasks/pickers.tsx";
import { useTaskSelection } from "../tasks/selection.tsx";
import { BlockedBadge, DueDateBadge, LabelBadge, StatusIcon } from "../tasks/task-indicators.tsx";
import { type TaskFilter, TaskList, TaskTitleLink, useTasks } from "../tasks/task-list.tsx";

/** Props for a board column or list group, which shows a Project's Tasks with one status. */
interface ColumnProps {
  status: TaskStatus & { task_count?: number };
  filter: TaskFilter;
  editable: boolean;
  onAdd(statusId: string): void;
}

const TASK_DRAG_TYPE = "application/x-colloquy-task";

function ColumnHeading({ status, filter, editable, onAdd, className }: ColumnProps & { className: string }) {
  const isFiltered = filter.assignee || filter.label;
  return (
    <div className={joinClasses("flex h-9 shrink-0 items-center gap-2", className)}>
      <StatusIcon status={status} />
      <h2 className="truncate font-medium text-[13px]">{status.label}</h2>
      {!isFiltered && <span className="text-[13px] text-muted tabular-nums">{status.task_count}</span>}
      {editable && (
        <IconButton
          size="sm"
          icon={Plus}
          className="ms-auto"
          label={`New Task in ${status.label}`}
          onClick={() => onAdd(status.id)}
        />
      )}
    </div>
  );
}

export function StatusListGroup(props: ColumnProps) {
  const { status, filter, editable } = props;
  return (
    <section aria-label={status.label}>
      <ColumnHeading {...props} className="sticky top-0 z-2 border-b bg-subtle ps-3 pe-2.5 md:ps-10.5 md:pe-4.5" />
      <TaskList
        filter={{ ...filter, status: status.id }}
        editable={editable}
        empty={<p className="border-b px-3 py-2.5 text-[13px] text-muted md:px-10.5">None match.</p>}
      />
    </section>
  );
}

function TaskCard({ task, editable }: { task: TaskSummary; editable: boolean }) {
  const pickerProps = { task, editable, className: "z-1" };
  const isSelected = useTaskSelection().ids.includes(task.id);
  return (
    <li
      draggable={editable}
      onDragStart={(event) => event.dataTransfer.setData(TASK_DRAG_TYPE, JSON.stringify([task.id, task.status_id]))}
      className={joinClasses(
        "relative grid grid-cols-1 gap-1 rounded-lg border px-2 py-1.5 shadow-card hover:border-line-strong",
        isSelected ? "bg-accent-soft" : "bg-raised",
      )}
    >
      <div className="flex items-center justify-between ps-1 text-muted text-xs">
        {task.code}
        <TaskPropertyPicker property="Assignee" {...pickerProps} />
      </div>
      <div className="flex gap-1">
        <TaskPropertyPicker property="Status" {...pickerProps} />
        <TaskTitleLink task={task} className="wrap-anywhere line-clamp-3 pt-0.5" />
      </div>
      <div className="flex flex-wrap items-center gap-1.5">
        <TaskPropertyPicker property="Priority" {...pickerProps} />
        <BlockedBadge task={task} />
        <DueDateBadge task={task} />
        {task.labels.slice(0, 3).map((name) => (
          <LabelBadge key={name} name={name} />
        ))}
      </div>
    </li>
  );
}

/** A board column and drop target. Cards can also be moved through their status menu. */
export function BoardColumn(props: ColumnProps) {
  const { status, filter, editable } = props;
  const tasksQuery = useTasks({ ...filter, status: status.id });
  const updateTask = useUpdateTask();
  const [isDragOver, setIsDragOver] = useState(false);

  function handleDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes(TASK_DRAG_TYPE)) return;
    event.preventDefault();
    setIsDragOver(true);
  }
  function handleDrop(event: DragEvent) {
    setIsDragOver(false);
    const [taskId, sourceStatusId] = JSON.parse(event.dataTransfer.getData(TASK_DRAG_TYPE)) as [string, string];
    if (sourceStatusId !== status.id) updateTask.mutate({ task: taskId, status: status.id });
  }
  return (
    <section
      aria-label={status.label}
      onDragOver={handleDragOver}
      onDragLeave={() => setIsDragOver(false)}
      onDrop={handleDrop}
      className={joinClasses("flex w-68 shrink-0 flex-col rounded-xl", isDragOver ? "bg-accent-soft" : "bg-canvas")}
    >
      <ColumnHeading {...props} className="mt-1 ps-3.5 pe-2" />
      <div className="relative min-h-0 overflow-y-auto px-2 pb-2">
        <QueryView query={tasksQuery} empty={<p className="py-6 text-center text-[13px] text-muted">No Tasks</p>}>
          {(items) => (
            <ul className="grid grid-cols-1 gap-1.5">
              {items.map((task) => (
                <TaskCard key={task.id} task={task} editable={editable} />
              ))}
            </ul>
          )}
        </QueryView>
      </div>
    </section>
  );
}
