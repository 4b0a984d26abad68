import type { AnswerSource, MessagePart } from "../../shared/api/discuss/parts.ts";
import type { DiscussMessage, SendBody } from "../../shared/api/discuss/schemas.ts";
import type { Preferences } from "../../shared/api/preferences/schemas.ts";
import type { ModelImage } from "../../shared/server/models/types.ts";
import type { ConversationActor } from "./context.ts";
import type { CommandPlan, Tool } from "./tool.ts";
import type { TurnContext } from "./turn-context.ts";

/** A trusted fact that goes with a user message only if the model has not yet been given this version of it. */
export interface StandingNote {
  name: string;
  text: string;
  /** Default: `text`. */
  version?: string;
}

/** Content for one turn. Later requests do not replay it. */
export interface PromptAddition {
  /** Untrusted text that is sent with the user message, in data blocks. */
  material?: { title: string; text: string }[];
  images?: ModelImage[];
  sources?: AnswerSource[];
}

/** The hooks through which a feature extends the assistant. */
export interface AssistantPlugin {
  tools?: Tool[];
  /**
   * Parses `text`, the member's trimmed message, as a direct request. The first plugin to return a plan wins. Must not
   * write.
   */
  parseCommand?(turn: TurnContext, text: string): CommandPlan | undefined;
  /** Example direct requests, shown when no model is connected. */
  examples?: string[];
  /**
   * Runs in the transaction that stores a message, and may throw to reject it. Returns parts to add to that message.
   */
  onSend?(conversation: ConversationActor, body: SendBody, messageId: string): MessagePart[];
  /** Runs in the transaction that ends a response. */
  onResponse?(conversation: ConversationActor, response: DiscussMessage): void;
  /** Runs in the transaction that stores the member's preferences. */
  onPreferencesSaved?(conversation: ConversationActor, preferences: Preferences): void;
  /** Returns trusted system text. Must depend only on the Workspace's configuration and the Agent. */
  getSystemText?(turn: TurnContext): string | undefined;
  /** `windowStart` is the sequence number of the oldest message in the prompt. */
  listStandingNotes?(turn: TurnContext, windowStart: number): StandingNote[];
  /** Runs before each model turn, so it must be cheap when it has nothing to add. */
  extendPrompt?(turn: TurnContext): PromptAddition | undefined | Promise<PromptAddition | undefined>;
  /** Returns the member's preferred timezone, if it overrides the account's. */
  getTimezone?(conversation: ConversationActor): string | undefined;
  /** Deletes the feature's data outside this object, before the tables are cleared. Must be idempotent. */
  onErase?(conversation: ConversationActor): Promise<void>;
}
