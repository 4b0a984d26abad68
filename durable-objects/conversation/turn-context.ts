import type { Caller } from "../../shared/api/core/caller.ts";
import type { EntityReference, MessagePart } from "../../shared/api/discuss/parts.ts";
import type { WorkspaceIntegrations } from "../../shared/api/discuss/rpc.ts";
import type { SendBody } from "../../shared/api/discuss/schemas.ts";
import type { ModelConfig } from "../../shared/api/models/config.ts";
import type { ConversationActor } from "./context.ts";

/** The view of a running turn that tools and command parsers receive. */
export interface TurnContext {
  readonly conversation: ConversationActor;
  /** The response message's id. */
  readonly id: string;
  /** The id of the member's message. */
  readonly requestId: string;
  readonly request: SendBody;
  /** The assistant or the selected Agent, acting on behalf of the member. */
  readonly caller: Caller;
  readonly member: { name: string; timezone: string };
  /** The timezone sent with the message, or else the member's. */
  readonly timezone: string;
  readonly model: ModelConfig | null;
  readonly integrations: WorkspaceIntegrations;
  /** The entities that the message references or was sent from, limited to those that the member may still read. */
  readonly references: readonly EntityReference[];
  readonly signal: AbortSignal;
  /** Adds `part` to the pending response while a tool is running, replacing any part with the same `type` and `id`. */
  showPart(part: MessagePart & { id: string }): void;
}
