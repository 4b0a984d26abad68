import type { Receipt } from "../../../../shared/api/core/receipts.ts";
import type { Task } from "../../../../shared/api/tasks/schemas.ts";
import { usePages, useRead } from "../../../../shared/client/react/index.ts";
import { Slot } from "../../../shell/index.ts";
import { Button, ErrorState, LoadingSkeleton, RelativeTime, Section } from "../../../ui/index.ts";
import { formatReceiptActor } from "../activity.tsx";
import { CommentCard, CommentComposer } from "./comments.tsx";

const ActivityEntry = ({ receipt }: { receipt: Receipt }) => (
  <p className="wrap-anywhere flex gap-3.5 ps-5.5 text-[13px] text-muted before:mt-1.5 before:size-1.5 before:shrink-0 before:rounded-full before:bg-line-strong">
    <span>
      {receipt.summary} · {formatReceiptActor(receipt)} · <RelativeTime value={receipt.committed_at} />
    </span>
  </p>
);

/** Lists a Task's comments and changes chronologically. The `task.timeline` slot merges in its item discussion. */
export function TaskActivityTimeline({ task, editable }: { task: Task; editable: boolean }) {
  const commentsQuery = usePages(
    "GET W/tasks/{task}/comments",
    { task: task.id, order: "newest" },
    { live: ["comments"] },
  );
  const activityQuery = usePages("GET W/activity", { task: task.id }, { live: ["tasks", "task_evidence"] });
  const canModerate =
    useRead("GET W/projects/{project}", { project: task.project.key }, { live: ["projects"] }).data?.access ===
    "manager";
  const failedQuery = [commentsQuery, activityQuery].find((query) => query.error && !query.data);
  if (failedQuery?.error) return <ErrorState error={failedQuery.error} onRetry={failedQuery.refetch} />;
  if (!commentsQuery.data || !activityQuery.data) return <LoadingSkeleton />;

  const entries = [
    ...activityQuery.data
      .filter(({ resource_type }) => resource_type === "task")
      .map((receipt) => ({
        id: receipt.operation_id,
        at: receipt.committed_at,
        node: <ActivityEntry receipt={receipt} />,
      })),
    ...commentsQuery.data
      .filter(({ deleted_at }) => !deleted_at)
      .map((comment) => ({
        id: comment.id,
        at: comment.created_at,
        node: <CommentCard comment={comment} editable={editable} canModerate={canModerate} />,
      })),
  ]
    .reverse()
    .sort((a, b) => a.at.localeCompare(b.at));

  const queriesWithMorePages = [commentsQuery, activityQuery].filter((query) => query.hasNextPage);
  if (queriesWithMorePages.length > 0) {
    const loadMoreButton = (
      <Button size="sm" onClick={() => queriesWithMorePages.map((query) => query.fetchNextPage())}>
        Show earlier comments and changes
      </Button>
    );
    entries.unshift({ id: "earlier", at: entries[0]?.at ?? task.created_at, node: loadMoreButton });
  }

  const composer = editable && <CommentComposer taskId={task.id} />;
  const fallback = (
    <Section title="Activity">
      {entries.map(({ id, node }) => (
        <div key={id}>{node}</div>
      ))}
      {composer}
    </Section>
  );
  return <Slot name="task.timeline" task={task} entries={entries} composer={composer} fallback={fallback} />;
}
