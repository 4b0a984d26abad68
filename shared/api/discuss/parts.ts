import type { Receipt } from "../core/receipts.ts";

/**
 * A structured part of a message. Clients ignore unknown types. Features declare further part types in their own
 * schema modules.
 */
export interface MessagePart {
  type: string;
  [field: string]: unknown;
}

export type EntityKind = "task" | "project" | "document" | "user" | "agent";

/** An entity that a tool returned. Only such entities become links and sources. */
export type EntityReference = {
  kind: EntityKind;
  entity_id: string;
  label: string;
  /** A Task's code, a Project's key, otherwise the id. */
  locator: string;
  revision?: number;
};

export type AnswerSource = {
  kind: EntityKind | "message" | "web" | "file" | "item" | "discussion_run" | "code" | "verified_ci" | "reported_test";
  id: string;
  label: string;
  /** A web app path or a URL. Null is displayed as "Link unavailable". */
  href: string | null;
  /** `context` marks a past statement, as opposed to a current fact. */
  evidence?: "current" | "context";
};

export type ToolActivityPart = {
  type: "tool_activity";
  tool_call_id: string;
  public_name: string;
  label: string;
  operation: "read" | "write" | "delegate";
  state: "running" | "completed" | "failed" | "cancelled";
  summary: string;
  duration_ms?: number;
  result_count?: number;
};

/**
 * The mentions in the text that are rendered as links. In a member's message, they are the references that the member
 * attached.
 */
export type EntityReferencesPart = { type: "entity_references"; references: EntityReference[] };

/** The URLs and e-mail addresses in an answer that are rendered as links. */
export type WebLinksPart = { type: "web_links"; urls: string[] };

export type KnowledgeAnswerPart = {
  type: "knowledge_answer";
  status: "supported" | "partial" | "conflicting" | "none";
  sources: AnswerSource[];
  /** Whether a list used for the answer has more results. */
  truncated: boolean;
};

export type TaskResultPart = {
  type: "task_result";
  task_id: string;
  task_code: string;
  title: string;
  observed_revision: number;
  reason: "read" | "created" | "updated";
};

export type OperationReceiptsPart = { type: "operation_receipts"; receipts: Receipt[] };

export type InteractionState = "open" | "resolved" | "rejected" | "stale" | "expired" | "superseded";

/** The content that a member reviews before approving. It is never truncated. */
export type ApprovalReview = {
  title: string;
  /** The full text that would be posted, saved or deleted. */
  body?: string;
  /** Fetch `W/change-sets/{id}` for the before-and-after card. */
  proposal?: { id: string; version: number; digest: string };
  /** Present if the approval can be remembered. `label` names its scope, such as a Project. */
  remember?: { scope: string; label: string };
  destructive?: boolean;
};

export type InteractionPart = {
  type: "interaction";
  id: string;
  revision: number;
  kind: "clarification" | "approval";
  interaction_type: "clarification" | "approval";
  state: InteractionState;
  prompt: string;
  options: { id: string; value: string; label: string }[];
  allow_free_text: boolean;
  decision: string | null;
  expires_at: string;
  review?: ApprovalReview;
  proposal?: ApprovalReview["proposal"];
};

export type ResponseFailurePart = {
  type: "response_failure";
  schema: "assign.discuss.response_failure.v1";
  code: string;
  message: string;
  retryable: boolean;
};

export type ResponseOutcomePart = {
  type: "response_outcome";
  schema: "assign.discuss.response_outcome.v1";
  /** `cut_short`: the answer reached its length limit. `partial`: some of its work did not happen. */
  execution_state: "cut_short" | "partial";
  completed_action_ids: string[];
};

/** Suggested requests that the member can click to insert into the composer. */
export type SuggestionsPart = { type: "suggestions"; suggestions: string[] };

export type MemoryChipsPart = {
  type: "memory_chips";
  scope: "private_discuss";
  action: "saved" | "recalled" | "forgotten";
  memories: { id: string; source_message_id: string; source_revision: number; revision: number; text: string }[];
};

export type WebSearchPart = {
  type: "web_search";
  provider: string;
  activities: { id: string; state: "completed" | "failed"; action: "search"; queries: string[]; url: null }[];
};

export type EvidenceReferencesPart = {
  type: "evidence_references";
  references: {
    kind: "code" | "verified_ci" | "reported_test";
    summary: string;
    commit?: string;
    path?: string;
    symbol?: string;
    line_start?: number;
    line_end?: number;
  }[];
};

/** The scope that a message was sent from, as the server resolved it. */
export type ContextCapsulePart = {
  type: "context_capsule";
  surface: string;
  entities: (EntityReference | { kind: EntityKind; entity_id: string; unavailable: true })[];
};

/**
 * On a member's message, the collection version that they pinned. On an answer, the collection saved from its sources.
 */
export type EvidenceCollectionPart = { type: "evidence_collection"; id: string; version: number };

export type DiscussPart =
  | ToolActivityPart
  | EntityReferencesPart
  | WebLinksPart
  | KnowledgeAnswerPart
  | TaskResultPart
  | OperationReceiptsPart
  | InteractionPart
  | ResponseFailurePart
  | ResponseOutcomePart
  | SuggestionsPart
  | MemoryChipsPart
  | WebSearchPart
  | EvidenceReferencesPart
  | ContextCapsulePart
  | EvidenceCollectionPart;

export const filterPartsByType = <Type extends DiscussPart["type"]>(parts: readonly MessagePart[], type: Type) =>
  parts.filter((part) => part.type === type) as Extract<DiscussPart, { type: Type }>[];
