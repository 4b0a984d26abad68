import { useState } from "react";
import { useParams } from "wouter";
import type { ChangeSet, ChangeSetState } from "../../../../shared/api/proposals/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { Badge, Button, formatDate, Notice, Page, QueryView, Section, type Tone } from "../../../ui/index.ts";
import { ProposalCard } from "./card.tsx";

const stateBadges: Record<ChangeSetState, [Tone, string]> = {
  proposed: ["accent", "Awaiting your review"],
  approved: ["accent", "Approved"],
  rejected: ["neutral", "Rejected"],
  applied: ["success", "Applied"],
  partially_applied: ["warning", "Partly applied"],
  failed: ["danger", "Nothing was applied"],
  superseded: ["neutral", "Superseded"],
};

function ProposalReview({
  proposal,
  onVersionChange,
}: {
  proposal: ChangeSet;
  onVersionChange(version: number): void;
}) {
  const { id, version, digest, state } = proposal;
  const applyProposal = useWrite("POST W/change-sets/apply");
  const reviewProposal = useWrite("POST W/change-sets/{id}/review", {
    onSuccess: (_, { decision }) => decision === "approve" && applyProposal.mutate({ id, version, digest }),
  });
  const [isRevising, setIsRevising] = useState(false);
  const isOpen = state === "proposed" || state === "approved" || state === "failed";
  const isBusy = reviewProposal.isPending || applyProposal.isPending;
  const error = reviewProposal.error ?? applyProposal.error;
  const [tone, label] = stateBadges[state];
  return (
    <Section
      title={proposal.summary}
      description={`Proposed by ${proposal.actor_name}. Only you see this proposal, and it is kept until ${formatDate(proposal.expires_at)}.`}
      actions={<Badge tone={tone}>{label}</Badge>}
    >
      <ProposalCard
        proposal={proposal}
        onRevised={isOpen ? (revisedProposal) => onVersionChange(revisedProposal.version) : undefined}
        onBusy={setIsRevising}
      />
      {state === "superseded" && (
        <Notice
          tone="warning"
          action={
            <Button size="sm" onClick={() => onVersionChange(proposal.latest_version)}>
              Review version {proposal.latest_version}
            </Button>
          }
        >
          This proposal has been edited since.
        </Notice>
      )}
      {error && <Notice tone="danger">{error.message}</Notice>}
      {isOpen && (
        <div className="flex gap-2">
          <Button
            variant="primary"
            busy={isBusy}
            disabled={isRevising || proposal.operations.every(({ excluded }) => excluded)}
            onClick={() => reviewProposal.mutate({ id, version, digest, decision: "approve" })}
          >
            Approve and apply
          </Button>
          <Button disabled={isBusy} onClick={() => reviewProposal.mutate({ id, version, digest, decision: "reject" })}>
            Reject
          </Button>
        </div>
      )}
    </Section>
  );
}

function PinnedReview({ id }: { id: string }) {
  const [version, setVersion] = useState<number>();
  const query = useRead("GET W/change-sets/{id}", { id, version }, { keepPrevious: true });
  // Pins the first version loaded, so that an edit made elsewhere cannot change what Approve applies.
  if (query.data && version === undefined) setVersion(query.data.version);
  return (
    <QueryView query={query}>
      {(proposal) => <ProposalReview proposal={proposal} onVersionChange={setVersion} />}
    </QueryView>
  );
}

export function ProposalPage() {
  const { id } = useParams<{ id: string }>();
  return (
    <Page title="Proposal">
      <PinnedReview key={id} id={id} />
    </Page>
  );
}
