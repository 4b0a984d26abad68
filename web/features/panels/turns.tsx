import { memo } from "react";
import { formatStageName } from "../../../shared/api/panels/formatting.ts";
import type { PanelRun, PanelTurn } from "../../../shared/api/panels/schemas.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { SECOND } from "../../../shared/utilities/time.ts";
import { Avatar, Badge, DataTable, joinMetadata, Markdown, Section, Spinner } from "../../ui/index.ts";

export function formatTurnUsage({ model, duration_ms, usage }: PanelTurn): string {
  const duration = duration_ms !== null && `${(duration_ms / SECOND).toFixed(1)} s`;
  return joinMetadata([model, duration, usage && formatCount(usage.input_tokens + usage.output_tokens, "token")]);
}

const TurnCard = memo(({ turn }: { turn: PanelTurn }) => (
  <article
    aria-label={`${turn.name}, ${formatStageName(turn)}`}
    className="flex min-w-0 flex-col gap-3 rounded-xl border bg-raised p-4 shadow-card"
  >
    <div className="flex items-center gap-2">
      <Avatar name={turn.name} size="sm" square />
      <h3 className="min-w-0 flex-1 truncate font-medium">{turn.name}</h3>
      {turn.state === "running" && <Spinner label={`${turn.name} is writing`} />}
      {turn.state === "failed" && <Badge tone="danger">Failed</Badge>}
      {turn.state === "skipped" && <Badge>Skipped</Badge>}
      {turn.cut_short && <Badge tone="warning">Cut short</Badge>}
    </div>
    {turn.text ? (
      <Markdown text={turn.text} />
    ) : (
      <p className="text-muted">
        {turn.error?.message ?? (turn.state === "running" ? "Thinking…" : "Waiting for its turn")}
      </p>
    )}
    <p className="wrap-anywhere mt-auto text-muted text-xs">{formatTurnUsage(turn)}</p>
  </article>
));

/** Shows one section per stage, with its participants' turns side by side. */
export function RunStages({ run }: { run: PanelRun }) {
  const stages = Map.groupBy(
    run.turns.filter((turn) => turn.step !== "synthesis"),
    formatStageName,
  );
  return [...stages].map(([name, turns]) => (
    <Section key={name} title={name}>
      {turns[0]?.step === "review" && !!run.review?.length && (
        <DataTable
          label="Ranking"
          items={run.review}
          getKey={(ranking) => ranking.name}
          columns={[
            { header: "Voice", cell: (ranking) => ranking.name },
            { header: "Score", cell: (ranking) => `${Math.round(ranking.score * 100)}%`, className: "text-end" },
            { header: "Ballots", cell: (ranking) => ranking.ballots, className: "text-end" },
          ]}
        />
      )}
      <div className="grid grid-cols-[repeat(auto-fit,minmax(min(100%,15rem),1fr))] gap-3">
        {turns.map((turn) => (
          <TurnCard key={turn.index} turn={turn} />
        ))}
      </div>
    </Section>
  ));
}
