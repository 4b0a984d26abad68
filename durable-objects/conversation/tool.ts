import type { z } from "zod";
import type { Receipt } from "../../shared/api/core/receipts.ts";
import type {
  AnswerSource,
  ApprovalReview,
  EntityReference,
  MessagePart,
  TaskResultPart,
} from "../../shared/api/discuss/parts.ts";
import type { TurnContext } from "./turn-context.ts";

export interface ToolOutcome {
  /** The result that is sent to the model. */
  result: unknown;
  /** A one-line summary for the timeline. Must be safe to show to the member. */
  summary: string;
  /**
   * The Markdown answer to use when no model generates one: for a direct request, or after an approval with no model
   * connected.
   */
  answer?: string;
  /** True if the call ran but did not achieve its purpose. A thrown `RequestError` has the same effect. */
  failed?: boolean;
  count?: number;
  /** True if a list in the result has more items than were returned. */
  truncated?: boolean;
  entities?: EntityReference[];
  sources?: AnswerSource[];
  receipts?: Receipt[];
  /** The Tasks that the call changed, or the Task that it read. Exactly one entry produces a Current Task card. */
  tasks?: Omit<TaskResultPart, "type">[];
  parts?: MessagePart[];
  /** Suspends the call to ask the member this question. The tool then runs again with `answer` set. */
  question?: InteractionQuestion;
  /** For a direct request, the calls to run next, now that its names are resolved. */
  next?: ToolCallPlan;
  /** For a direct request, true if the message may have been misparsed. A connected model then answers it instead. */
  shouldDeferToModel?: boolean;
}

export interface InteractionQuestion {
  prompt: string;
  options: { id: string; label: string }[];
  allowFreeText: boolean;
}

/**
 * The arguments of one tool execution. Every write must use `key` as its idempotency key, because the tool runs again
 * after a crash.
 */
export interface ToolInvocation<Input> {
  key: string;
  input: Input;
  /** The review that the member approved, if approval was required. */
  approved?: ApprovalReview;
  /** The member's answer to the tool's last `question`: an option id or free text. */
  answer?: string;
}

export interface Tool<Schema extends z.ZodType = z.ZodType> {
  name: string;
  /** The label in the timeline, such as "Read Task". */
  label: string;
  /**
   * The description for the model. A tool without one is available only to direct requests: a model can never call it.
   */
  description?: string;
  input: Schema;
  /** `delegate` starts private work, such as a panel. A regeneration may use only `read` tools. */
  effect: "read" | "write" | "delegate";
  /** True for a rarely needed tool, which is left out of a request's tool list and reached through `tool_call`. */
  isIndirect?: boolean;
  /** Must depend only on the Workspace's configuration and the Agent, so that the tool list stays the same. */
  isAvailable?(turn: TurnContext): boolean;
  /**
   * Builds the review that the member must approve. Must not change shared data. A model can call a `write` tool only
   * if it defines this method. The review is rebuilt immediately before `run`; if it differs, approval is requested
   * again.
   */
  review?(turn: TurnContext, invocation: ToolInvocation<z.output<Schema>>): Promise<ApprovalReview>;
  run(turn: TurnContext, invocation: ToolInvocation<z.output<Schema>>): Promise<ToolOutcome> | ToolOutcome;
  /**
   * Called after Stop or a failure. Returns the outcome if the sent call took effect, or null once it is guaranteed
   * never to take effect.
   */
  settle?(turn: TurnContext, invocation: ToolInvocation<z.output<Schema>>): Promise<ToolOutcome | null>;
  /** Called when the member rejects `review`. */
  onRejected?(turn: TurnContext, review: ApprovalReview): Promise<void>;
}

export const defineTool = <Schema extends z.ZodType>(tool: Tool<Schema>) => tool as unknown as Tool;

/** The result of parsing a direct request. Its calls bypass the model and, unless `review` is set, approval. */
export type CommandPlan = ToolCallPlan | { reply: string; parts?: MessagePart[] };

export interface ToolCallPlan {
  calls: { tool: string; input: unknown }[];
  review?: boolean;
}

/** Creates a plan that calls `tool` once with `input`. */
export const createToolCallPlan = (tool: Pick<Tool, "name">, input: unknown): ToolCallPlan => ({
  calls: [{ tool: tool.name, input }],
});
