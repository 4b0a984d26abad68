import type { ModelConfig, TokenUsage } from "../../api/models/config.ts";
import { memoizeByObject } from "../../utilities/memoize.ts";
import type { OptionalRequestFeature } from "./features.ts";
import type { ModelReply, ModelRequest, ToolCall, ToolSpec } from "./types.ts";

/** The input of one attempt at a model request. */
export interface ProviderRequest extends ModelRequest {
  config: ModelConfig;
  apiKey: string | undefined;
  maxOutputTokens: number;
  /** The highest output limit that the provider accepts, if it has reported one. */
  outputTokenCeiling?: number;
  /** Features that all protocols share are already removed from the request. A protocol handles its own. */
  rejectedFeatures: ReadonlySet<OptionalRequestFeature>;
}

/** The partial reply. An adapter updates it as events arrive. */
export interface ReplyAccumulator {
  /** Appends raw text, which may still contain reasoning tags. */
  appendText(text: string): void;
  /** Records that the provider sent `charCount` characters of any content. */
  recordReceived(charCount: number): void;
  /** Keyed by the provider's tool call index. */
  calls: Map<number, ToolCall>;
  /** Remains unset if the stream was truncated. */
  finishReason?: ModelReply["finish"];
  usage: Partial<TokenUsage>;
  opaque?: unknown;
}

export type ModelAdapter = (request: ProviderRequest, accumulator: ReplyAccumulator) => Promise<void>;

/** The request format and event stream of one provider's HTTP API. */
export interface ProviderProtocol<Event> {
  buildPath(config: ModelConfig): string;
  buildHeaders(apiKey: string | undefined): Record<string, string>;
  /** Returns the headers by which the provider routes a request to its prompt cache. */
  buildCacheHeaders?(request: ProviderRequest): Record<string, string> | undefined;
  /** Returns JSON text. */
  buildBody(request: ProviderRequest): string;
  /** Returns true at the stream's last event. */
  handleEvent(event: Event, accumulator: ReplyAccumulator): boolean;
  /** True if `[DONE]` completes a reply that has no finish reason. */
  isCompleteAtDone?: boolean;
}

export const buildBearerHeaders = (apiKey: string | undefined): Record<string, string> =>
  apiKey ? { Authorization: `Bearer ${apiKey}` } : {};

export const thinkingBudgets = { low: 4096, medium: 16_384, high: 32_768 } as const;

/** Returns the output limit for an API that counts thinking toward it. */
export const getOutputLimitWithThinking = ({ maxOutputTokens, effort, outputTokenCeiling }: ProviderRequest) =>
  Math.min(maxOutputTokens + (effort ? thinkingBudgets[effort] : 0), outputTokenCeiling ?? Infinity);

const GENERATED_CALL_ID = /^call_[0-9a-hjkmnp-tv-z]{26}$/;

/** Returns true if Colloquy generated `callId`, because the provider sent no unique id. */
export const isGeneratedCallId = (callId: string) => GENERATED_CALL_ID.test(callId);

/** Tool schemas make up most of a request and rarely change, so each is serialized once and memoized. */
export function createToolSerializer(toProviderTool: (tool: ToolSpec) => object): (tools: ToolSpec[]) => string {
  const serializeTool = memoizeByObject((tool: ToolSpec) => JSON.stringify(toProviderTool(tool)));
  return (tools) => `[${tools.map(serializeTool).join(",")}]`;
}

/**
 * Serializes `fields` after the already serialized `toolsJson`. So that a request's bytes extend the previous request's,
 * `fields` must list constants first, then the messages, then whatever varies.
 */
export const serializeRequestBody = (fields: object, toolsJson: string | undefined) =>
  toolsJson ? `{"tools":${toolsJson},${JSON.stringify(fields).slice(1)}` : JSON.stringify(fields);

/** Returns `{}` if the model's arguments are not a JSON object, because providers reject those in later requests. */
export function parseToolCallArguments(call: ToolCall): object {
  try {
    const value = JSON.parse(call.arguments);
    return value !== null && typeof value === "object" && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

/** For APIs that require alternating roles, and the results of parallel tool calls in one message. */
export function mergeConsecutiveTurns<Part>(
  turns: { role: string; parts: Part[] }[],
): { role: string; parts: Part[] }[] {
  const mergedTurns: typeof turns = [];
  for (const { role, parts } of turns) {
    const lastTurn = mergedTurns.at(-1);
    if (lastTurn?.role === role) lastTurn.parts.push(...parts);
    else if (parts.length > 0) mergedTurns.push({ role, parts: [...parts] });
  }
  return mergedTurns;
}

/**
 * Rebuilds a reply's output in its original order. `storedItems` holds the reasoning, and a placeholder whose type is in
 * `placeholderTypes` for each other item. Each placeholder is merged with the next of `parts` that has its type.
 */
export function restoreOutputOrder<Item extends { type?: string | null }>(
  storedItems: { type: string }[],
  placeholderTypes: Item["type"][],
  parts: Item[],
): Item[] {
  const remainingParts = [...parts];
  const orderedItems = storedItems.flatMap((item) => {
    if (!placeholderTypes.includes(item.type)) return item as Item;
    const partIndex = remainingParts.findIndex(({ type }) => type === item.type);
    return partIndex < 0 ? [] : { ...(remainingParts.splice(partIndex, 1)[0] as Item), ...item };
  });
  return [...orderedItems, ...remainingParts];
}
