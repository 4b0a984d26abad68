import { FileDiff } from "lucide-react";
import { webPaths } from "../../../shared/api/core/links.ts";
import { specialistLimits } from "../../../shared/api/specialists/limits.ts";
import { isSpecialistRunFinished } from "../../../shared/api/specialists/profiles.ts";
import type {
  SpecialistResultPart,
  SpecialistRun,
  SpecialistRunPart,
} from "../../../shared/api/specialists/schemas.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { type PartProps, useWorkspace } from "../../shell/index.ts";
import {
  Avatar,
  Badge,
  Button,
  ButtonLink,
  Card,
  Field,
  Form,
  Input,
  Notice,
  QueryView,
  RelativeTime,
  type Tone,
  toast,
} from "../../ui/index.ts";

const stateBadges: Record<SpecialistRun["state"], [label: string, tone: Tone]> = {
  queued: ["Queued", "neutral"],
  running: ["Working", "accent"],
  input_required: ["Needs your answer", "warning"],
  reconciliation_required: ["Interrupted", "warning"],
  completed: ["Completed", "success"],
  failed: ["Failed", "danger"],
  cancelled: ["Cancelled", "neutral"],
  expired: ["Expired", "neutral"],
};

function AnswerForm({ runId, interaction }: { runId: string; interaction: NonNullable<SpecialistRun["interaction"]> }) {
  const resumeRun = useWrite("POST W/discuss/specialist-runs/{specialist_run_id}/resume");
  const handleSubmit = ({ answer }: { answer: string }) =>
    resumeRun.mutate({
      specialist_run_id: runId,
      interruptId: interaction.id,
      status: "resolved",
      payload: { answer },
    });
  const { choices } = interaction.prompt;
  return (
    <Form submitLabel="Answer" mutation={resumeRun} onSubmit={handleSubmit}>
      <Field label="Your answer" hint={choices.length > 0 && `Such as: ${choices.join(" · ")}`}>
        <Input
          name="answer"
          required
          autoComplete="off"
          maxLength={specialistLimits.answerChars}
          list={interaction.id}
        />
      </Field>
      <datalist id={interaction.id}>
        {choices.map((choice) => (
          <option key={choice} value={choice} />
        ))}
      </datalist>
    </Form>
  );
}

export function SpecialistRunView({ run }: { run: SpecialistRun }) {
  const workspace = useWorkspace();
  const cancelRun = useWrite("POST W/discuss/specialist-runs/{specialist_run_id}/cancel", { onError: toast.error });
  const retryRun = useWrite("POST W/discuss/specialist-runs/{specialist_run_id}/retry", { onError: toast.error });
  const target = { specialist_run_id: run.id };
  const [label, tone] = stateBadges[run.state];
  return (
    <Card className="grid gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <Avatar square size="sm" name={run.specialist_name} />
        <span className="font-medium">{run.specialist_name}</span>
        <Badge tone={tone}>{label}</Badge>
        <RelativeTime value={run.updated_at} className="me-auto text-muted text-xs" />
        {run.state === "reconciliation_required" && (
          <Button size="sm" busy={retryRun.isPending} onClick={() => retryRun.mutate(target)}>
            Retry
          </Button>
        )}
        {!isSpecialistRunFinished(run) && (
          <Button size="sm" variant="ghost" busy={cancelRun.isPending} onClick={() => cancelRun.mutate(target)}>
            Cancel run
          </Button>
        )}
        {run.completion_message_id && (
          <ButtonLink size="sm" variant="ghost" href={webPaths.message(workspace.id, run.completion_message_id)}>
            Show result
          </ButtonLink>
        )}
      </div>
      <p role="status" className="wrap-anywhere text-[13px] text-muted">
        {run.safe_summary}
      </p>
      {run.interaction && <AnswerForm key={run.interaction.id} runId={run.id} interaction={run.interaction} />}
    </Card>
  );
}

export function SpecialistRunCard({ part: { specialist_run_id } }: PartProps<SpecialistRunPart>) {
  const query = useRead(
    "GET W/discuss/specialist-runs/{specialist_run_id}",
    { specialist_run_id },
    { live: ["agent_runs"] },
  );
  return <QueryView query={query}>{(run) => <SpecialistRunView run={run} />}</QueryView>;
}

export function SpecialistResultCard({ part: { proposal } }: PartProps<SpecialistResultPart>) {
  const workspace = useWorkspace();
  if (!proposal) return null;
  const reviewLink = (
    <ButtonLink size="sm" icon={FileDiff} href={webPaths.changeSet(workspace.id, proposal.id)}>
      Review proposal
    </ButtonLink>
  );
  return (
    <Notice tone="accent" action={reviewLink}>
      This comes with proposed changes, which apply only if you approve them.
    </Notice>
  );
}
