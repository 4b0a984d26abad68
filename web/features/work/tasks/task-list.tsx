import type { KeyboardEvent, ReactNode } from "react";
import { Link } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { usePages } from "../../../../shared/client/react/index.ts";
import type { Args } from "../../../../shared/client/routes.ts";
import { joinClasses, QueryView } from "../../../ui/index.ts";
import { TaskPropertyPicker } from "./pickers.tsx";
import { useTaskSelection } from "./selection.tsx";
import { BlockedBadge, DueDateBadge, LabelBadge } from "./task-indicators.tsx";

export type TaskFilter = NonNullable<Args<"GET W/tasks">>;

export const useTasks = (filter: TaskFilter | null) =>
  usePages("GET W/tasks", filter, { live: ["tasks", "statuses", "projects"] });

const focusOffsetByKey: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

function moveTaskFocus(event: KeyboardEvent<HTMLElement>) {
  const offset = focusOffsetByKey[event.key];
  if (!offset || event.ctrlKey || event.metaKey) return;
  const taskLinks = [...document.querySelectorAll<HTMLElement>("[data-task-link]")];
  taskLinks[taskLinks.indexOf(event.currentTarget) + offset]?.focus();
  event.preventDefault();
}

/**
 * A link whose click area covers the whole row or card. The arrow keys, J and K move the focus between links, and X
 * toggles selection.
 */
export function TaskTitleLink({ task, className }: { task: TaskSummary; className: string }) {
  const { toggle } = useTaskSelection();
  return (
    <Link
      data-task-link
      dir="auto"
      draggable={false}
      href={webPaths.task(task.workspace_id, task.code)}
      onKeyDown={(event) => (event.key === "x" ? toggle(task.id) : moveTaskFocus(event))}
      className={joinClasses(
        "font-medium outline-none after:absolute after:inset-0 after:rounded-[inherit] after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2",
        className,
      )}
    >
      {task.title}
    </Link>
  );
}

function TaskListItem({ task, editable }: { task: TaskSummary; editable: boolean }) {
  const { ids, toggle } = useTaskSelection();
  const isSelected = ids.includes(task.id);
  const pickerProps = { task, editable, className: "z-1" };
  return (
    <li
      className={joinClasses(
        "group relative flex h-11 items-center gap-1.5 border-b ps-1 pe-3 md:h-10 md:pe-5",
        isSelected ? "bg-accent-soft" : "hover:bg-subtle",
      )}
    >
      <label className="relative z-1 grid h-full w-7 shrink-0 cursor-pointer place-items-center">
        <input
          type="checkbox"
          aria-label={`Select ${task.code}`}
          checked={isSelected}
          onChange={() => toggle(task.id)}
          className={joinClasses(
            "size-3.5 cursor-pointer accent-accent-solid",
            ids.length === 0 && "pointer-fine:opacity-0 focus-visible:opacity-100 group-hover:opacity-100",
          )}
        />
      </label>
      <TaskPropertyPicker property="Priority" {...pickerProps} className="z-1 max-sm:hidden" />
      <span className="min-w-15 shrink-0 text-[13px] text-muted max-sm:hidden">{task.code}</span>
      <TaskPropertyPicker property="Status" {...pickerProps} />
      <TaskTitleLink task={task} className="min-w-0 truncate" />
      <span className="ms-auto flex shrink-0 items-center gap-1.5 ps-2">
        <span className="flex gap-1.5 max-lg:hidden">
          {task.labels.slice(0, 3).map((name) => (
            <LabelBadge key={name} name={name} />
          ))}
        </span>
        <BlockedBadge task={task} />
        <DueDateBadge task={task} />
      </span>
      <TaskPropertyPicker property="Assignee" {...pickerProps} />
    </li>
  );
}

/** A paginated list of the Tasks that match `filter`. */
export function TaskList({ filter, editable, empty }: { filter: TaskFilter; editable: boolean; empty: ReactNode }) {
  return (
    <QueryView query={useTasks(filter)} empty={empty}>
      {(tasks) => (
        <ul>
          {tasks.map((task) => (
            <TaskListItem key={task.id} task={task} editable={editable} />
          ))}
        </ul>
      )}
    </QueryView>
  );
}
