import type { AccessGrant, Caller } from "../core/caller.ts";
import type { RequestErrorData } from "../core/errors.ts";
import type { ModelConfig } from "../models/config.ts";
import type { SpecialistId } from "../specialists/schemas.ts";
import type { ApprovalReview, ContextCapsulePart, EntityReference, MessagePart } from "./parts.ts";
import type { EntityRef, SendBody } from "./schemas.ts";

export interface AdmissionRequest {
  caller: Caller;
  body: SendBody;
  /** True for a new message, whose pinned search, selection and evidence must still match. */
  checkPins: boolean;
  /** The proposal being approved, which must be at its current version. */
  proposal?: ApprovalReview["proposal"];
  /** The entities whose content the prompt replays from earlier messages. */
  replayedEntities: EntityRef[];
}

export type ResolvedEntity = ContextCapsulePart["entities"][number];

/** The data that a turn needs from its Workspace, read in one call with the member's current permissions. */
export interface Admission {
  member: { name: string; timezone: string };
  model: ModelConfig | null;
  agent?: { id: string; name: string; instructions: string; grant: AccessGrant; temperature?: number };
  /** The reason why the selected Agent cannot run. */
  agentUnavailableReason?: string;
  references: ResolvedEntity[];
  context: ResolvedEntity[];
  /** The message's metadata parts, with the versions that the server resolved. */
  parts: MessagePart[];
  /** The content to which `references` and `parts` refer, for inclusion in the prompt. */
  material: { title: string; text: string; entities: EntityReference[] }[];
  /** True if the member can no longer read one of the request's `replayedEntities`. */
  hasUnavailableReplayedEntity: boolean;
  integrations: WorkspaceIntegrations;
}

/** What the Workspace has set up for the assistant, beyond its built-in tools. */
export interface WorkspaceIntegrations {
  /** The specialists that are hired and active. */
  specialistIds: SpecialistId[];
  /** The registered apps. */
  appIds: string[];
}

/** The member data that a conversation needs for work outside a turn. */
export interface MemberEntitlement {
  /** The timezone of the member's account. */
  timezone: string;
  /** The 402 error that prevents the member from starting work, or null. */
  billingError: RequestErrorData | null;
  model: ModelConfig | null;
}

export interface WorkspaceDiscussCalls {
  admitTurn(request: AdmissionRequest): Admission;
  getEntitlement(input: { membershipId: string }): MemberEntitlement;
}

export interface ConversationDiscussCalls {
  /** Reports that the timezone of the member's account may have changed. */
  notifyAccountChanged(input: null): null;
  hasHistory(input: null): boolean;
  /** Permanently erases the conversation and leaves a tombstone. Idempotent. */
  erase(input: null): null;
}
