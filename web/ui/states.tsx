import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { joinClasses, type Tone, toneClasses } from "./classes.ts";

export const Spinner = ({ label = "Loading" }: { label?: string }) => (
  <span role="status" aria-label={label} className="inline-flex text-muted">
    <LoaderCircle className="animate-spin" />
  </span>
);

const skeletonWidths = ["w-2/3", "w-5/6", "w-1/2", "w-3/4", "w-2/5"];

export const LoadingSkeleton = ({ rows = 3 }: { rows?: number }) => (
  <div role="status" aria-label="Loading" aria-busy className="grid w-full animate-pulse content-start gap-4 p-4">
    {skeletonWidths.slice(0, rows).map((width) => (
      <div key={width} className={joinClasses("h-3.5 rounded-full bg-hover", width)} />
    ))}
  </div>
);

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps) {
  return (
    <div className="flex w-full flex-col items-center gap-1 rounded-xl border-line-strong border-dashed px-4 py-12 text-center [section>&]:border [section>&]:py-8">
      {Icon && (
        <span className="mb-2 grid size-10 place-items-center rounded-xl border bg-subtle text-muted">
          <Icon className="size-5" />
        </span>
      )}
      <p className="font-medium">{title}</p>
      {children && <p className="max-w-sm text-balance text-[13px] text-muted">{children}</p>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: Error & { status?: number }; onRetry?(): void }) {
  if (error.status === 404) {
    return (
      <EmptyState icon={SearchX} title="Not found">
        It may have been removed, or you may not have access to it.
      </EmptyState>
    );
  }
  return (
    <div role="alert">
      <EmptyState
        icon={CircleAlert}
        title="This could not be loaded"
        action={onRetry && <Button onClick={() => onRetry()}>Try again</Button>}
      >
        {error.message}
      </EmptyState>
    </div>
  );
}

const noticeIcons = { neutral: Info, accent: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  action?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Notice({ tone = "neutral", action, className, children }: NoticeProps) {
  const Icon = noticeIcons[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={joinClasses(
        "flex flex-wrap items-center gap-2 rounded-lg px-3 py-2 text-[13px]",
        toneClasses[tone],
        className,
      )}
    >
      <div className="flex min-w-0 flex-1 basis-52 gap-2">
        <Icon className="mt-px" />
        <div className="wrap-anywhere min-w-0">{children}</div>
      </div>
      {action && <div className="flex flex-wrap gap-2 text-ink">{action}</div>}
    </div>
  );
}

interface Query<Data> {
  data: Data | undefined;
  error: (Error & { status?: number }) | null;
  refetch(): unknown;
  hasNextPage?: boolean;
  isFetchingNextPage?: boolean;
  fetchNextPage?(): unknown;
}

interface QueryViewProps<Data> {
  /** The result of `useRead` or `usePages`. */
  query: Query<Data>;
  /** Shown when the data is an empty array, or has empty `items`. */
  empty?: ReactNode;
  children(data: Data): ReactNode;
}

/** Renders the loading, error or empty state of `query`, or else `children`, with "Load more" if it has more pages. */
export function QueryView<Data>({ query, empty, children }: QueryViewProps<Data>) {
  const { data, error } = query;
  const isAccessLost = error?.status === 403 || error?.status === 404;
  if (error && (data === undefined || isAccessLost)) return <ErrorState error={error} onRetry={query.refetch} />;
  if (data === undefined) return <LoadingSkeleton />;
  if (empty && (Object(data).items ?? data)?.length === 0 && !query.hasNextPage) return empty;
  return (
    <>
      {children(data)}
      {query.hasNextPage && (
        <div className="flex justify-center p-3">
          <Button size="sm" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage?.()}>
            Load more
          </Button>
        </div>
      )}
    </>
  );
}
