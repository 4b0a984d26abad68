import { Lock, UsersRound } from "lucide-react";
import { webPaths } from "../../../shared/api/core/links.ts";
import { isPanelRunFinished } from "../../../shared/api/panels/constants.ts";
import { formatStageName } from "../../../shared/api/panels/formatting.ts";
import type { PanelRun, PanelRunPart } from "../../../shared/api/panels/schemas.ts";
import { type PartProps, useWorkspace } from "../../shell/index.ts";
import { Badge, ButtonLink, Card } from "../../ui/index.ts";
import { RunBadge } from "./components.tsx";
import { PublishButton } from "./publish.tsx";
import { useRun } from "./use-run.ts";

const PREVIEW_CHARS = 160;

/** Shows the last `PREVIEW_CHARS` characters of each running turn. */
function RunningTurns({ run }: { run: PanelRun }) {
  const runningTurns = run.turns.filter((turn) => turn.state === "running");
  const [firstTurn] = runningTurns;
  if (!firstTurn) return null;
  return (
    <div className="grid grid-cols-1 gap-2 text-[13px]">
      <p className="text-muted">{formatStageName(firstTurn)}</p>
      <div className="grid grid-cols-[repeat(auto-fit,minmax(min(100%,10rem),1fr))] gap-2">
        {runningTurns.map(({ index, name, seat, text }) => (
          <p key={index} dir="auto" className="wrap-anywhere rounded-lg bg-subtle p-2.5">
            {seat !== null && <span className="block font-medium">{name}</span>}
            {text && text.length > PREVIEW_CHARS
              ? `…${text.slice(-PREVIEW_CHARS).toWellFormed()}`
              : (text ?? "Thinking…")}
          </p>
        ))}
      </div>
    </div>
  );
}

/** Live status of a panel run started from Discuss. */
export function PanelRunCard({ part }: PartProps<PanelRunPart>) {
  const workspace = useWorkspace();
  const { data, error } = useRun(part.id);
  const run = error?.status === 404 ? undefined : data;
  return (
    <Card className="grid grid-cols-1 gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <UsersRound className="text-muted" />
        <span className="min-w-0 truncate font-medium">{part.name}</span>
        {run && <RunBadge run={run} />}
        {run?.private && <Badge icon={Lock}>Private</Badge>}
        {run && (
          <span className="ms-auto flex gap-2">
            {run.private && isPanelRunFinished(run) && <PublishButton run={run} />}
            <ButtonLink size="sm" href={webPaths.run(workspace.id, run.id)}>
              Open run
            </ButtonLink>
          </span>
        )}
      </div>
      {run ? <RunningTurns run={run} /> : error && <p className="text-[13px] text-muted">{error.message}</p>}
    </Card>
  );
}
