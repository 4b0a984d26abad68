import { memoizeByObject } from "../../utilities/memoize.ts";
import { truncateText } from "../../utilities/text.ts";
import type { ModelMessage, ToolSpec } from "./types.ts";

const TRUNCATION_MARKER = "\n[Cut here: the rest did not fit.]";
const TOKENS_PER_MESSAGE = 8;
const TOKENS_PER_IMAGE = 1200;

export const sumNumbers = (numbers: number[]) => numbers.reduce((total, value) => total + value, 0);

/** Overestimates: English averages about four bytes per token, and other scripts about three. */
export const estimateTokens = (text: string) => Math.ceil(Buffer.byteLength(text) / 3);

export const estimateToolTokens = memoizeByObject((tool: ToolSpec) => Math.ceil(JSON.stringify(tool).length / 4));

export function estimateMessageTokens(message: ModelMessage): number {
  const calls = message.role === "assistant" ? (message.calls ?? []) : [];
  const imageCount = message.role === "user" ? (message.images?.length ?? 0) : 0;
  const callTokens = sumNumbers(calls.map((call) => TOKENS_PER_MESSAGE + estimateTokens(call.arguments)));
  return TOKENS_PER_MESSAGE + estimateTokens(message.text) + callTokens + imageCount * TOKENS_PER_IMAGE;
}

export const estimateTotalTokens = (messages: ModelMessage[]) => sumNumbers(messages.map(estimateMessageTokens));

export const truncatePromptText = (text: string, maxLength: number) =>
  text.length <= maxLength ? text : truncateText(text, maxLength) + TRUNCATION_MARKER;

export function truncateToTokens(text: string, maxTokens: number): string {
  if (estimateTokens(text) <= maxTokens) return text;
  const buffer = new Uint8Array(Math.max(0, maxTokens - estimateTokens(TRUNCATION_MARKER)) * 3);
  return text.slice(0, new TextEncoder().encodeInto(text, buffer).read) + TRUNCATION_MARKER;
}

/**
 * Returns the largest per-item cap at which the capped `sizes` sum to at most `capacity`, or infinity if they all fit.
 */
export function calculateFairShare(sizes: number[], capacity: number): number {
  let remainingCapacity = capacity;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(remainingCapacity / (sizes.length - index));
    if (size > share) return share;
    remainingCapacity -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Each item keeps at least this much, so that the model can tell what was truncated. */
const MIN_ITEM_TOKENS = 48;

/** Returns a function that truncates any of `items`, so that together they fit `maxTokens`. The longest are cut most. */
export function createFairTruncator(items: { text: string }[], maxTokens: number) {
  const sizes = items.map(({ text }) => estimateTokens(text));
  const tokensPerItem = Math.max(MIN_ITEM_TOKENS, calculateFairShare(sizes, maxTokens));
  return <Item extends { text: string }>(item: Item): Item => ({
    ...item,
    text: truncateToTokens(item.text, tokensPerItem),
  });
}
