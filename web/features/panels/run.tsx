import { Download, RotateCw, Square } from "lucide-react";
import { Link, useParams } from "wouter";
import { webPaths } from "../../../shared/api/core/links.ts";
import { isPanelRunFinished } from "../../../shared/api/panels/constants.ts";
import { formatRunCaveat } from "../../../shared/api/panels/formatting.ts";
import type { PanelRetryTarget, PanelRun } from "../../../shared/api/panels/schemas.ts";
import { useClient, useWrite } from "../../../shared/client/react/index.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  Button,
  Card,
  CopyButton,
  getButtonClasses,
  Markdown,
  Notice,
  Page,
  QueryView,
  RelativeTime,
  Section,
  toast,
} from "../../ui/index.ts";
import { RunBadge } from "./components.tsx";
import { PublishButton } from "./publish.tsx";
import { formatTurnUsage, RunStages } from "./turns.tsx";
import { useRun } from "./use-run.ts";

function RetryButtons({ run }: { run: PanelRun }) {
  const retryRun = useWrite("POST /api/v1/discussions/runs/{run_id}/retry", { onError: toast.error });
  const renderRetryButton = (retryTarget: PanelRetryTarget, label: string) => (
    <Button
      size="sm"
      icon={RotateCw}
      busy={retryRun.isPending}
      onClick={() => retryRun.mutate({ run_id: run.id, only: retryTarget, background: true })}
    >
      {label}
    </Button>
  );
  const hasFailedTurn = run.turns.some((turn) => turn.step !== "synthesis" && turn.state !== "completed");
  const hasSynthesis = run.status === "completed" && run.outcome_source !== "single_turn";
  return (
    <>
      {hasFailedTurn && renderRetryButton("failed_turns", "Retry failed turns")}
      {hasSynthesis && renderRetryButton("synthesis", "Redo the synthesis")}
    </>
  );
}

function RunOutcome({ run }: { run: PanelRun }) {
  const workspace = useWorkspace();
  const synthesis = run.turns.find((turn) => turn.step === "synthesis");
  const text = isPanelRunFinished(run) ? run.outcome : synthesis?.text;
  const caveat = isPanelRunFinished(run) && formatRunCaveat(run);
  return (
    <Section
      title="Outcome"
      actions={isPanelRunFinished(run) && workspace.hasRole("member") && <RetryButtons run={run} />}
    >
      {run.error && <Notice tone={run.error.code === "cancelled" ? "neutral" : "danger"}>{run.error.message}</Notice>}
      {caveat && (
        <Notice tone="warning">
          {caveat} {synthesis?.error?.message}
        </Notice>
      )}
      {!run.error && (
        <Card className="grid grid-cols-1 gap-3">
          {text ? (
            <Markdown text={text} />
          ) : (
            <p className="text-muted">The outcome follows once the voices have spoken.</p>
          )}
          {isPanelRunFinished(run) && text && (
            <div className="flex items-center gap-3 text-muted text-xs">
              <span className="wrap-anywhere min-w-0 flex-1">{synthesis?.text && formatTurnUsage(synthesis)}</span>
              {run.outcome_document_id && (
                <Link href={webPaths.document(workspace.id, run.outcome_document_id)} className="link">
                  Open Document
                </Link>
              )}
              <CopyButton text={text} label="Copy the outcome" />
            </div>
          )}
        </Card>
      )}
    </Section>
  );
}

function RunActions({ run }: { run: PanelRun }) {
  const workspace = useWorkspace();
  const client = useClient();
  const cancelRun = useWrite("POST /api/v1/discussions/runs/{run_id}/cancel", { onError: toast.error });
  if (isPanelRunFinished(run)) {
    const href = client.url("GET /api/v1/discussions/runs/{run_id}/export", { run_id: run.id });
    return (
      <a href={`${href}?workspace_id=${workspace.id}`} download className={getButtonClasses({ size: "sm" })}>
        <Download />
        Export
      </a>
    );
  }
  return (
    workspace.hasRole("member") && (
      <Button size="sm" icon={Square} busy={cancelRun.isPending} onClick={() => cancelRun.mutate({ run_id: run.id })}>
        Cancel run
      </Button>
    )
  );
}

function RunView({ runId }: { runId: string }) {
  const { buildPath } = useWorkspace();
  const query = useRun(runId);
  const { discussion_id: panelId, discussion_name: label = "Panels" } = query.data ?? {};
  const parent = { label, href: buildPath(panelId ? `/panels/${panelId}` : "/panels") };
  return (
    <Page title="Run" width="wide" parent={parent} actions={query.data && <RunActions run={query.data} />}>
      <QueryView query={query}>
        {(run) => (
          <>
            {run.private && <Notice action={<PublishButton run={run} />}>Only you can see this run.</Notice>}
            <div className="grid grid-cols-1 gap-2">
              <div className="flex items-start gap-2">
                <p dir="auto" className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap font-medium text-base">
                  {run.topic}
                </p>
                <CopyButton text={run.topic} label="Copy the topic" />
              </div>
              <p className="flex flex-wrap items-center gap-x-2 text-[13px] text-muted">
                <span role="status" className="flex">
                  <RunBadge run={run} />
                </span>
                <span>
                  {run.started_by?.username} · <RelativeTime value={run.created_at} />
                  {isPanelRunFinished(run) &&
                    ` · ${formatCount(run.usage.input_tokens + run.usage.output_tokens, "token")}`}
                </span>
              </p>
            </div>
            <RunOutcome run={run} />
            <RunStages run={run} />
          </>
        )}
      </QueryView>
    </Page>
  );
}

export function RunPage() {
  const { id } = useParams<{ id: string }>();
  return <RunView key={id} runId={id} />;
}
