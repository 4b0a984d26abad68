import type { ModelConfig, ReasoningEffort, TokenUsage } from "../../api/models/config.ts";

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema of type object. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  /** The provider's id for the call, which the tool result must reference. */
  id: string;
  name: string;
  /** JSON text, exactly as the model wrote it. */
  arguments: string;
}

export interface ModelImage {
  mediaType: string;
  base64: string;
}

export type ModelMessage = (
  | { role: "user"; text: string; images?: ModelImage[] }
  | {
      role: "assistant";
      text: string;
      calls?: ToolCall[];
      opaque?: unknown;
      /** True if the system text, the tools or an earlier message changed after `opaque` was generated. */
      isReasoningStale?: boolean;
      /** Set by `connectModel` in place of an `opaque` that the provider rejected or that another model generated. */
      isReasoningDiscarded?: boolean;
    }
  | { role: "tool"; callId: string; name: string; text: string; failed?: boolean }
) & {
  /** The tool choice of the request that ended with this message. */
  nextToolChoice?: ToolChoice;
};

export type AssistantMessage = ModelMessage & { role: "assistant" };

export type ToolChoice = "auto" | "none" | "required" | { name: string };

export interface ModelRequest {
  system?: string;
  messages: ModelMessage[];
  tools?: ToolSpec[];
  toolChoice?: ToolChoice;
  temperature?: number;
  effort?: ReasoningEffort;
  /** Defaults to the model's configured limit. Every provider request includes a limit. */
  maxOutputTokens?: number;
  /** An opaque id shared by requests that extend each other. Some providers route to their prompt cache by it. */
  cacheKey?: string;
  signal: AbortSignal;
}

export interface ModelReply {
  /** The visible text, excluding reasoning. */
  text: string;
  /** Empty if `finish` is `length`, so that a truncated call never runs. */
  calls: ToolCall[];
  finish: "stop" | "tool_calls" | "length" | "filtered";
  /** Estimated if the provider reports none. */
  usage: TokenUsage;
  /** Provider state, such as signatures, that must be sent back with these calls. It never leaves the server. */
  opaque?: unknown;
}

export interface Model {
  readonly config: ModelConfig;
  /**
   * Calls `onText` with each new chunk of visible text. Retries automatically only before the first chunk. The reply
   * satisfies `request.toolChoice`. Rejects with the signal's reason when aborted, and otherwise with a `ModelError`.
   */
  stream(request: ModelRequest, onText: (chunk: string) => void): Promise<ModelReply>;
}

export type ModelErrorCode =
  | "model_unauthorized"
  | "model_not_found"
  | "model_rate_limited"
  | "model_quota_exhausted"
  | "model_context_exceeded"
  | "model_rejected_request"
  | "model_unreachable"
  | "model_unavailable"
  | "model_stalled"
  | "model_ignored_tool_choice"
  | "model_bad_response";

/** `message` is written by Colloquy and is safe to display. It never includes the provider's error text. */
export class ModelError extends Error {
  readonly code: ModelErrorCode;
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(code: ModelErrorCode, message: string, details: { status?: number; retryAfterMs?: number } = {}) {
    super(message);
    this.code = code;
    this.status = details.status;
    this.retryAfterMs = details.retryAfterMs;
  }
}
