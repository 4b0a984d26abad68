import { Ban, Check, ChevronRight, CircleAlert, LoaderCircle } from "lucide-react";
import { discussLimits } from "../../../../shared/api/discuss/limits.ts";
import type { ToolActivityPart } from "../../../../shared/api/discuss/parts.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";

const stateIcons = {
  running: <LoaderCircle role="img" aria-label="Running" className="size-3.5 animate-spin" />,
  completed: <Check role="img" aria-label="Completed" className="size-3.5 text-success" />,
  failed: <CircleAlert role="img" aria-label="Failed" className="size-3.5 text-danger" />,
  cancelled: <Ban role="img" aria-label="Did not run" className="size-3.5" />,
};

const formatDuration = (durationMs: number) =>
  durationMs < 1000 ? `${durationMs} ms` : `${(durationMs / 1000).toFixed(1)} s`;

export function ToolTimeline({ calls }: { calls: ToolActivityPart[] }) {
  if (calls.length === 0) return null;
  const runningCall = calls.find(({ state }) => state === "running");
  return (
    <details className="group/tools text-[13px] text-muted">
      <summary className="flex w-fit list-none items-center gap-1 rounded hover:text-ink [&::-webkit-details-marker]:hidden">
        {runningCall ? runningCall.label : formatCount(calls.length, "step")}
        <ChevronRight className="size-3.5 transition-transform group-open/tools:rotate-90" />
      </summary>
      <ol aria-label="Tool activity" className="ms-1 mt-2 grid gap-1.5 border-s ps-3">
        {calls.slice(0, discussLimits.toolCallsPerTurn).map(({ tool_call_id, state, label, summary, duration_ms }) => (
          <li key={tool_call_id} className="flex gap-2">
            <span className="mt-0.5">{stateIcons[state]}</span>
            <span className="wrap-anywhere min-w-0">
              <span className="text-ink">{label}</span>
              {summary && summary !== label && ` · ${summary}`}
            </span>
            {duration_ms !== undefined && (
              <span className="ms-auto shrink-0 tabular-nums">{formatDuration(duration_ms)}</span>
            )}
          </li>
        ))}
      </ol>
    </details>
  );
}
