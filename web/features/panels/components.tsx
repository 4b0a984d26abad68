import { isPanelRunFinished } from "../../../shared/api/panels/constants.ts";
import type { PanelDiscussion, PanelRunSummary } from "../../../shared/api/panels/schemas.ts";
import { useRead } from "../../../shared/client/react/index.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { Badge, Button, Field, joinMetadata, Select, SelectOptions } from "../../ui/index.ts";

export const PAGE_SIZE = 20;

export function RunBadge({ run }: { run: PanelRunSummary }) {
  if (!isPanelRunFinished(run)) return <Badge tone="accent">Running</Badge>;
  if (run.error?.code === "cancelled") return <Badge>Cancelled</Badge>;
  if (run.status === "failed") return <Badge tone="danger">Failed</Badge>;
  return run.degraded ? <Badge tone="warning">Degraded</Badge> : <Badge tone="success">Completed</Badge>;
}

export const formatPanelSummary = ({ participants, max_rounds, mode, blind_review }: PanelDiscussion) =>
  joinMetadata([
    formatCount(participants.length || 1, "voice"),
    formatCount(max_rounds, "round"),
    mode === "parallel" && "in parallel",
    blind_review && "blind review",
  ]);

export function Pager({ offset, total, onChange }: { offset: number; total: number; onChange(offset: number): void }) {
  if (total <= PAGE_SIZE) return null;
  return (
    <nav aria-label="Pages" className="flex items-center justify-end gap-2 text-[13px] text-muted">
      {offset + 1} to {Math.min(total, offset + PAGE_SIZE)} of {total}
      <Button size="sm" disabled={offset === 0} onClick={() => onChange(offset - PAGE_SIZE)}>
        Newer
      </Button>
      <Button size="sm" disabled={offset + PAGE_SIZE >= total} onClick={() => onChange(offset + PAGE_SIZE)}>
        Older
      </Button>
    </nav>
  );
}

/** Selects the enclosing form's `project_id`. */
export function ProjectField() {
  const { data } = useRead("GET /api/v1/projects");
  const hint = data?.length === 0 ? "Create a Project first." : "Everyone who can see it can read the runs.";
  return (
    <Field label="Project" hint={hint}>
      <Select name="project_id" required>
        <SelectOptions items={data} />
      </Select>
    </Field>
  );
}
