import { CircleCheck, Undo2 } from "lucide-react";
import { useCallback, useState } from "react";
import { Link } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { Receipt } from "../../../../shared/api/core/receipts.ts";
import type { OperationReceiptsPart, TaskResultPart } from "../../../../shared/api/discuss/parts.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { type PartProps, useWorkspace } from "../../../shell/index.ts";
import { Avatar, Badge, Button, formatDate } from "../../../ui/index.ts";
import { useAvailability, useDiscuss } from "../state.ts";

/**
 * Tracks whether an element is in the viewport. Cards fetch only while visible, so the request count does not grow with
 * the transcript.
 */
function useInView() {
  const [isInView, setIsInView] = useState(false);
  const ref = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const observer = new IntersectionObserver((entries) => setIsInView(entries.at(-1)?.isIntersecting ?? false));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, isInView] as const;
}

function ReceiptRow({ receipt }: { receipt: Receipt }) {
  const conversation = useDiscuss();
  const canSend = useAvailability().data?.access === "full";
  const [ref, isInView] = useInView();
  const { operation_id } = receipt;
  const receiptQuery = useRead(
    "GET W/operation-receipts/{operation_id}",
    { operation_id },
    { paused: !isInView || !receipt.reversible },
  );
  const { state, reversible } = receiptQuery.data ?? receipt;
  return (
    <li ref={ref} className="flex items-center gap-2.5 px-3.5 py-2.5">
      <CircleCheck className={state === "undone" ? "text-muted" : "text-success"} />
      <div className="wrap-anywhere min-w-0 flex-1">
        <p>{receipt.summary}</p>
        <p className="text-muted text-xs">
          {receipt.actor_name}
          {receipt.actor_id !== receipt.initiator_actor_id && `, at the request of ${receipt.initiator_name}`}
        </p>
      </div>
      {state === "undone" && <Badge>Undone</Badge>}
      {state === "committed" && reversible && canSend && (
        <Button size="sm" variant="ghost" icon={Undo2} onClick={() => conversation.send(`/undo ${operation_id}`)}>
          Undo
        </Button>
      )}
    </li>
  );
}

export const ReceiptList = ({ part }: PartProps<OperationReceiptsPart>) => (
  <ul aria-label="Receipts" className="divide-y rounded-xl border bg-raised shadow-card empty:hidden">
    {part.receipts.map((receipt) => (
      <ReceiptRow key={receipt.operation_id} receipt={receipt} />
    ))}
  </ul>
);

export function CurrentTaskCard({ part }: PartProps<TaskResultPart>) {
  const { id } = useWorkspace();
  const [ref, isInView] = useInView();
  const { data, error } = useRead(
    "GET W/tasks/{task}",
    { task: part.task_id },
    { live: ["tasks", "projects"], paused: !isInView },
  );
  const isNotFound = error?.status === 404;
  const task = isNotFound ? undefined : data;
  return (
    <section
      ref={ref}
      aria-label="Current Task"
      className="grid gap-1.5 rounded-xl border bg-raised px-3.5 py-3 shadow-card"
    >
      <div className="flex min-h-5 items-center justify-between gap-2 text-muted text-xs">
        Current Task
        {task && task.revision !== part.observed_revision && <Badge tone="warning">Changed since this answer</Badge>}
      </div>
      <Link
        href={webPaths.task(id, task?.code ?? part.task_code)}
        className="wrap-anywhere w-fit rounded font-medium hover:underline"
      >
        <span className="me-1 font-normal text-muted">{task?.code ?? part.task_code}</span> {task?.title ?? part.title}
      </Link>
      <div className="flex min-h-5 flex-wrap items-center gap-x-3 gap-y-1 text-[13px] text-muted">
        {isNotFound
          ? "This Task is no longer available to you."
          : !task && error && "Its current state could not be loaded."}
        {task && (
          <>
            <Badge tone={task.resolution === "completed" ? "success" : "accent"}>{task.status.label}</Badge>
            {task.lifecycle !== "active" && (
              <Badge>{task.lifecycle === "archived" ? "Archived" : "In the trash"}</Badge>
            )}
            <span className="flex items-center gap-1.5">
              {task.assignee && <Avatar name={task.assignee.name} size="sm" />}
              {task.assignee?.name ?? "Unassigned"}
            </span>
            {task.priority !== "none" && <span className="first-letter:uppercase">{task.priority} priority</span>}
            {task.due_on && <span>Due {formatDate(task.due_on)}</span>}
          </>
        )}
      </div>
    </section>
  );
}
