import { RequestError } from "../../../shared/api/core/errors.ts";
import { webPaths } from "../../../shared/api/core/links.ts";
import type { OperationOutput } from "../../../shared/api/operations.ts";
import type { ChangeSet, ChangeSetState } from "../../../shared/api/proposals/schemas.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import { hashCanonicalJson } from "../../../shared/server/platform/crypto.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { WorkspaceContext } from "../context.ts";
import { createPrivateStore, type VersionedRecord } from "../private-records/store.ts";
import { type ChangeSetItem, toChangeSetItemView } from "./items.ts";

/** Increment this when the approval rules change. It is part of the digest. */
const POLICY_REVISION = 1;

interface ProposalContent {
  mode: ChangeSet["mode"];
  selectionId?: string;
  actor: { id: string; name: string };
  items: ChangeSetItem[];
}

interface ProposalData extends ProposalContent {
  rejected?: boolean;
  approvedAt?: number;
  /** The result of the last attempt to apply the proposal. */
  result?: OperationOutput<"change_set.apply">;
}

export type Proposal = VersionedRecord<ProposalData>;

export const proposalStore = createPrivateStore<ProposalData>({
  kind: "change_set",
  prefix: "chg",
  noun: "The proposal",
});

const computeProposalDigest = ({ id, version, data: { mode, selectionId, items } }: Proposal) =>
  hashCanonicalJson({ id, version, mode, selectionId, items, policy: POLICY_REVISION });

export const listIncludedItems = ({ data }: Proposal) => data.items.filter((item) => !item.operation.excluded);

/** Only a member's own edit of a single Task needs no approval, because the member could make it directly. */
export const isApprovalRequired = ({ member }: WorkspaceContext, { data: { items, actor } }: Proposal) =>
  actor.id !== member.id || items.length > 1 || items.some(({ target }) => target.kind !== "task");

export const isProposalApproved = (context: WorkspaceContext, { data }: Proposal) =>
  data.approvedAt !== undefined && context.now() < data.approvedAt + workLimits.approvalMs;

/** True if at least one item has committed. The proposal can then be neither edited nor applied again. */
export const isProposalApplied = ({ data }: Proposal) => data.result !== undefined && data.result.state !== "failed";

export function requireUnappliedProposal(proposal: Proposal): void {
  if (isProposalApplied(proposal)) throw new RequestError("conflict", "The proposal has already been applied.");
}

/** Returns the proposal. Throws unless `proposalRef` matches the version and digest of its latest version. */
export function requireCurrentProposal(
  context: WorkspaceContext,
  proposalRef: { id: string; version: number; digest: string },
): Proposal {
  const proposal = proposalStore.requireCurrent(context, proposalRef.id, proposalRef.version);
  if (computeProposalDigest(proposal) === proposalRef.digest) return proposal;
  throw new RequestError("revision_conflict", "The digest is not that of this version of the proposal. Reload it.");
}

/** A new version starts neither approved nor rejected. */
export function saveProposal(
  context: WorkspaceContext,
  { mode, selectionId, actor, items }: ProposalContent,
  previous?: Proposal,
) {
  if (previous) requireUnappliedProposal(previous);
  if (Buffer.byteLength(JSON.stringify(items)) > workLimits.changeSetBytes) {
    throw new RequestError("payload_too_large", "These changes hold too much text for one proposal. Split them.");
  }
  return proposalStore.add(context, { mode, selectionId, actor, items }, previous);
}

function getProposalState(context: WorkspaceContext, proposal: Proposal, latestVersion: number): ChangeSetState {
  if (proposal.version < latestVersion) return "superseded";
  if (proposal.data.rejected) return "rejected";
  return proposal.data.result?.state ?? (isProposalApproved(context, proposal) ? "approved" : "proposed");
}

export function toProposalView(context: WorkspaceContext, proposal: Proposal): ChangeSet {
  const { id, version, expiresAt, data } = proposal;
  const latestVersion = proposalStore.getLatestVersion(context, id);
  const outcomes = data.result?.outcomes;
  const operations = data.items.map((item, index) =>
    toChangeSetItemView(context, item, outcomes?.[index]?.state === "committed"),
  );
  const includedOperations = operations.filter((operation) => !operation.excluded);
  return {
    schema: "colloquy.change_set.v1",
    id,
    version,
    latest_version: latestVersion,
    digest: computeProposalDigest(proposal),
    summary:
      (includedOperations.length === 1 && includedOperations[0]?.preview.summary) ||
      `Make ${formatCount(includedOperations.length, "change")}`,
    actor_id: data.actor.id,
    actor_name: data.actor.name,
    initiator_actor_id: context.member.id,
    policy_revision: POLICY_REVISION,
    mode: data.mode,
    requires_approval: isApprovalRequired(context, proposal),
    state: getProposalState(context, proposal, latestVersion),
    operations,
    expires_at: formatTimestamp(expiresAt),
    review_url:
      (context.env.PUBLIC_URL ? new URL(context.env.PUBLIC_URL).origin : "") + webPaths.changeSet(context.name, id),
    selection_id: data.selectionId,
    approved_at: data.approvedAt === undefined ? undefined : formatTimestamp(data.approvedAt),
    outcomes: outcomes?.map((outcome, index) =>
      operations[index]?.preview.state === "unavailable"
        ? { operation_id: outcome.operation_id, state: outcome.state }
        : outcome,
    ),
  };
}
