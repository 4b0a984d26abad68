import { ArrowRight } from "lucide-react";
import { Fragment, useLayoutEffect, useState } from "react";
import { Link } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { ChangeOutcome, ChangePreview, ChangeSet } from "../../../../shared/api/proposals/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { type Slots, useWorkspace } from "../../../shell/index.ts";
import { Badge, Button, joinClasses, Notice, QueryView, type Tone, toast } from "../../../ui/index.ts";
import { TextDiff } from "./text-diff.tsx";

type ProposedOperation = ChangeSet["operations"][number];

const outcomeBadges: Record<ChangeOutcome["state"], [Tone, string]> = {
  committed: ["success", "Applied"],
  conflicted: ["danger", "Conflict"],
  denied: ["danger", "Not allowed"],
  failed: ["danger", "Not applied"],
  unavailable: ["danger", "Unavailable"],
  excluded: ["neutral", "Excluded"],
};

const fieldLabels: Record<string, string> = { due_on: "Due" };

function FieldChange({
  change: { field, before, after },
  isNewTask,
}: {
  change: ChangePreview["changes"][number];
  isNewTask: boolean;
}) {
  if (field === "description") return <TextDiff before={before ?? ""} after={after ?? ""} />;
  return (
    <span
      className={joinClasses(
        "wrap-anywhere flex flex-wrap items-center gap-x-1.5",
        field === "priority" && "capitalize",
      )}
    >
      {!isNewTask && (
        <>
          <span className="text-muted">{before ?? "None"}</span>
          <ArrowRight role="img" aria-hidden={false} aria-label="becomes" className="size-3.5 text-muted" />
        </>
      )}
      <span className="font-medium">{after ?? "None"}</span>
    </span>
  );
}

function DraftDiff({ id, version }: { id: string; version?: number }) {
  const draftQuery = useRead("GET W/document-patches/{id}", { id, version }, { live: [] });
  return (
    <QueryView query={draftQuery}>
      {({ base_content, draft_content }) => <TextDiff before={base_content} after={draft_content} />}
    </QueryView>
  );
}

interface OperationItemProps {
  operation: ProposedOperation;
  outcome?: ChangeOutcome;
  busy: boolean;
  onToggle?(): void;
}

function OperationItem({
  operation: { tool, preview, excluded, draft_id, draft_version },
  outcome,
  busy,
  onToggle,
}: OperationItemProps) {
  const { id } = useWorkspace();
  const { target } = preview;
  const createdTaskCode = outcome?.receipt?.after?.code as string | undefined;
  const href = createdTaskCode
    ? webPaths.task(id, createdTaskCode)
    : target && webPaths[target.kind](id, target.locator);
  const heading =
    tool === "task_create"
      ? `${createdTaskCode ?? "New Task"} in`
      : target?.kind === "task"
        ? target.locator
        : "Document";
  const badge = outcome ? outcomeBadges[outcome.state] : excluded && outcomeBadges.excluded;
  return (
    <li className="flex gap-3 px-3.5 py-3">
      {onToggle && (
        <input
          type="checkbox"
          aria-label={`Include: ${preview.summary}`}
          checked={!excluded}
          aria-disabled={busy}
          onChange={() => busy || onToggle()}
          className="mt-0.5 size-4 shrink-0 accent-accent-solid"
        />
      )}
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-2">
        <div className="flex items-start justify-between gap-2">
          {href ? (
            <Link
              href={href}
              className={joinClasses(
                "wrap-anywhere font-medium hover:underline",
                excluded && "text-muted line-through",
              )}
            >
              <span className="font-normal text-muted">{heading}</span> {target?.label}
            </Link>
          ) : (
            <span className="text-muted">{preview.summary}</span>
          )}
          {badge && <Badge tone={badge[0]}>{badge[1]}</Badge>}
        </div>
        {!excluded && preview.changes.length > 0 && (
          <dl className="grid grid-cols-[5.25rem_minmax(0,1fr)] gap-y-1 text-[13px]">
            {preview.changes.map((change) => (
              <Fragment key={change.field}>
                <dt className="text-muted capitalize">{fieldLabels[change.field] ?? change.field}</dt>
                <dd>
                  <FieldChange change={change} isNewTask={tool === "task_create"} />
                </dd>
              </Fragment>
            ))}
          </dl>
        )}
        {!excluded && target?.kind === "task" && preview.changes.length === 0 && (
          <p className="text-[13px] text-muted">It already has these values.</p>
        )}
        {!excluded && draft_id && <DraftDiff id={draft_id} version={draft_version} />}
        {outcome?.message && <p className="text-[13px] text-danger">{outcome.message}</p>}
        {onToggle && !excluded && !outcome && preview.state === "changed" && (
          <Notice tone="warning">
            This has changed since it was proposed, so it cannot be applied. Exclude it, or ask again.
          </Notice>
        )}
      </div>
    </li>
  );
}

interface ProposalCardProps {
  proposal: ChangeSet;
  onRevised?(revisedProposal: ChangeSet): void;
  onBusy?(busy: boolean): void;
}

/**
 * Lists each operation with its old and new values. If `onRevised` is set, operations can be excluded, which creates a
 * new version.
 */
export function ProposalCard({ proposal, onRevised, onBusy }: ProposalCardProps) {
  const { id, version, operations, outcomes } = proposal;
  const updateExclusions = useWrite("POST W/change-sets/{id}/exclusions", {
    onSuccess: onRevised,
    onError: toast.error,
  });
  const isBusy = updateExclusions.isPending || (updateExclusions.data?.version ?? 0) > version;
  useLayoutEffect(() => onBusy?.(isBusy), [isBusy, onBusy]);

  function toggleExclusion(toggledOperation: ProposedOperation) {
    const excludedOperations = operations.filter(
      (operation) => operation.excluded !== (operation === toggledOperation),
    );
    updateExclusions.mutate({
      id,
      expected_version: version,
      excluded_ids: excludedOperations.map((operation) => operation.operation_id),
    });
  }
  return (
    <div className="overflow-hidden rounded-xl border bg-surface">
      <ul aria-label="Proposed changes" className="divide-y">
        {operations.map((operation, index) => (
          <OperationItem
            key={operation.operation_id}
            operation={operation}
            outcome={outcomes?.[index]}
            busy={isBusy}
            onToggle={onRevised && (() => toggleExclusion(operation))}
          />
        ))}
      </ul>
      <p className="border-t bg-subtle px-3.5 py-1.5 text-muted text-xs">
        Version {version}
        {operations.length > 1 &&
          (proposal.mode === "atomic" ? " · Applied together or not at all" : " · Each is applied on its own")}
      </p>
    </div>
  );
}

/** Shows exactly the version that Approve would apply, and switches to a newer version only at the member's request. */
export function ApprovalProposalCard({
  proposal: { id, version },
  editable,
  onChange,
  onReady,
}: Slots["approval.proposal"]) {
  const liveTopics = ["change_sets", ...(editable ? ["tasks", "documents"] : [])];
  const query = useRead("GET W/change-sets/{id}", { id, version }, { live: liveTopics, keepPrevious: true });
  const latestProposal = useRead(
    "GET W/change-sets/{id}",
    editable && query.data?.state === "superseded" ? { id } : null,
    {
      live: liveTopics,
    },
  ).data;
  const [isBusy, setIsBusy] = useState(false);
  const isReady = query.data?.version === version && !isBusy;
  useLayoutEffect(() => onReady(isReady), [isReady, onReady]);
  const selectVersion = ({ id, version, digest }: ChangeSet) => onChange({ id, version, digest });
  return (
    <QueryView query={query}>
      {(proposal) => (
        <>
          <ProposalCard proposal={proposal} onRevised={editable ? selectVersion : undefined} onBusy={setIsBusy} />
          {latestProposal && latestProposal.version > version && (
            <Notice
              tone="warning"
              action={
                <Button size="sm" onClick={() => selectVersion(latestProposal)}>
                  Review version {latestProposal.version}
                </Button>
              }
            >
              This proposal has been edited since.
            </Notice>
          )}
        </>
      )}
    </QueryView>
  );
}
