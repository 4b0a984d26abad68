import { CalendarDays, CircleUserRound } from "lucide-react";
import type { StatusSummary } from "../../../../shared/api/projects/schemas.ts";
import type { TaskLink, TaskPriority, TaskSummary } from "../../../../shared/api/tasks/schemas.ts";
import { Avatar, Badge, formatDate, joinClasses } from "../../../ui/index.ts";

const RING_CIRCUMFERENCE = 2 * Math.PI * 2;

/** A progress ring whose fill depends on the status category. */
export function StatusIcon({ status }: { status: Pick<StatusSummary, "category" | "status_type"> }) {
  const { category, status_type: type } = status;
  const fillFraction = category === "in_progress" ? 0.5 : category === "in_review" ? 0.75 : 0;
  const colorClass =
    type === "completed"
      ? "text-accent"
      : fillFraction === 0.75
        ? "text-success"
        : fillFraction
          ? "text-warning"
          : "text-muted";
  return (
    <svg
      aria-hidden
      viewBox="0 0 16 16"
      fill="none"
      stroke="currentColor"
      className={joinClasses("size-4 shrink-0", colorClass)}
    >
      <circle
        cx="8"
        cy="8"
        r="6.25"
        strokeWidth="1.5"
        strokeDasharray={category === "backlog" ? "1.6 1.67" : undefined}
        fill={category === "done" ? "currentColor" : "none"}
      />
      {fillFraction > 0 && (
        <circle
          cx="8"
          cy="8"
          r="2"
          strokeWidth="4"
          strokeDasharray={`${fillFraction * RING_CIRCUMFERENCE} ${RING_CIRCUMFERENCE}`}
          transform="rotate(-90 8 8)"
        />
      )}
      {category === "done" && (
        <path
          d={type === "completed" ? "m5.2 8.2 2 2 3.6-4" : "m5.8 5.8 4.4 4.4m0-4.4-4.4 4.4"}
          className="stroke-surface"
          strokeWidth="1.5"
          strokeLinecap="round"
          strokeLinejoin="round"
        />
      )}
    </svg>
  );
}

export const priorityLabels: Record<TaskPriority, string> = {
  urgent: "Urgent",
  high: "High",
  medium: "Medium",
  low: "Low",
  none: "No priority",
};

const barCountByPriority = { none: 0, low: 1, medium: 2, high: 3 };

export function PriorityIcon({ priority }: { priority: TaskPriority }) {
  return (
    <svg
      aria-hidden
      viewBox="0 0 16 16"
      fill="currentColor"
      className={joinClasses("size-4 shrink-0", priority === "urgent" ? "text-danger" : "text-muted")}
    >
      {priority === "urgent" ? (
        <>
          <rect x="1.5" y="1.5" width="13" height="13" rx="3" />
          <path d="M8 4.6v4M8 11.3v.1" className="stroke-surface" strokeWidth="1.8" strokeLinecap="round" />
        </>
      ) : (
        [1, 2, 3].map((barNumber) => {
          const height = priority === "none" ? 1.5 : 2 + 3 * barNumber;
          const y = priority === "none" ? 7.25 : 13.5 - height;
          return (
            <rect
              key={barNumber}
              x={4.5 * barNumber - 2.5}
              y={y}
              width="3"
              height={height}
              rx="0.75"
              opacity={barNumber > barCountByPriority[priority] ? 0.4 : 1}
            />
          );
        })
      )}
    </svg>
  );
}

export const AssigneeAvatar = ({ assignee }: Pick<TaskLink, "assignee">) =>
  assignee ? <Avatar name={assignee.name} size="sm" /> : <CircleUserRound className="m-0.5 text-muted opacity-70" />;

/** Returns today's local date as YYYY-MM-DD, which is the format of the Swedish locale. */
const getLocalDate = () => new Date().toLocaleDateString("sv");

export function DueDateBadge({ task: { due_on, resolution } }: { task: TaskSummary }) {
  if (!due_on) return null;
  const today = getLocalDate();
  const isOverdue = !resolution && due_on < today;
  const isDueToday = due_on === today;
  return (
    <Badge icon={CalendarDays} tone={isOverdue ? "danger" : isDueToday && !resolution ? "warning" : "neutral"}>
      <span className="sr-only">{isOverdue ? "Overdue since" : "Due"}</span>
      {isDueToday ? "Today" : formatDate(due_on)}
    </Badge>
  );
}

export function LabelBadge({ name }: { name: string }) {
  const hue = [...name].reduce((sum, character) => (sum * 37 + character.charCodeAt(0)) % 360, 0);
  return (
    <span className="inline-flex h-5 max-w-36 shrink-0 items-center gap-1.5 rounded-full border px-2 text-muted text-xs">
      <span className="size-1.5 shrink-0 rounded-full" style={{ background: `oklch(0.68 0.15 ${hue})` }} />
      <span className="truncate">{name}</span>
    </span>
  );
}

export function BlockedBadge({ task }: { task: TaskSummary }) {
  if (task.blocked_by.length === 0 || task.resolution) return null;
  return (
    <Badge tone="danger">
      Blocked<span className="sr-only"> by {task.blocked_by.map(({ code }) => code).join(", ")}</span>
    </Badge>
  );
}
