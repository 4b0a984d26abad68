import type { UsageEntry } from "../billing/schemas.ts";
import type { Caller, WorkspaceRole } from "../core/caller.ts";

export interface NewMember {
  id: string;
  userId: string | null;
  kind: "person" | "service";
  name: string;
  email: string | null;
  role: WorkspaceRole;
  timezone: string;
}

export interface PersonProfile {
  userId: string;
  name: string;
  timezone: string;
}

export interface OpenInvitation {
  workspaceName: string;
  inviterName: string;
  email: string;
  role: WorkspaceRole;
  /**
   * The id of the membership that accepting will create. It is assigned in advance, so that accepting is idempotent.
   */
  membershipId: string;
}

export interface WorkspaceTeamCalls {
  /** Idempotent. */
  createWorkspace(input: { name: string; owner: NewMember; sampleData: boolean }): null;
  readInvitation(input: { invitationId: string }): OpenInvitation;
  acceptInvitation(input: { invitationId: string; membershipId: string; person: PersonProfile }): null;
  isMember(input: { membershipId: string }): boolean;
  /** Copies an account's name and timezone to its member. */
  updateProfile(input: { membershipId: string; name: string; timezone: string }): null;
  /** Returns after the member's credentials are revoked and their sockets are closed. */
  removeMember(input: { caller: Caller; membershipId: string }): null;
  /** Throws unless `caller` may list and revoke the tokens of `holderId` or, if `isIssuing` is true, issue one. */
  authorizeTokens(input: { caller: Caller; holderId: string; isIssuing: boolean }): null;
  /** Records model usage, once per `id`. */
  charge(input: { id: string; entries: UsageEntry[] }): null;
}
