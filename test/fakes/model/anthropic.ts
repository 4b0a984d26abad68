import { toBlocks, validateAnthropicRules, validateAnthropicSchema } from "./anthropic-rules.ts";
import { formatNamedEvent, splitInHalf } from "./events.ts";

const formatBlockDelta = (index, delta) => formatNamedEvent({ type: "content_block_delta", index, delta });
const formatBlockStart = (index, content_block) =>
  formatNamedEvent({ type: "content_block_start", index, content_block });
const formatBlockStop = (index) => formatNamedEvent({ type: "content_block_stop", index });
const formatBlock = (index, block, deltas) =>
  formatBlockStart(index, block) +
  deltas.map((delta) => formatBlockDelta(index, delta)).join("") +
  formatBlockStop(index);

/** `input_tokens` excludes the tokens that were read from or written to the cache. */
const formatInputUsage = ({ input, cached, cacheWrite }) => ({
  input_tokens: input - (cached ?? 0) - (cacheWrite ?? 0),
  cache_read_input_tokens: cached,
  cache_creation_input_tokens: cacheWrite,
});

/** Cache controls and thinking blocks are not part of a prefix. */
function toSegments({ tools = [], system, messages, cache_control: automaticCacheControl }) {
  const segments = [
    { value: "" },
    ...tools.map(({ cache_control, ...tool }) => ({ value: JSON.stringify(tool), isBreakpoint: !!cache_control })),
    ...toBlocks(system).map(({ cache_control, text }) => ({ value: text, isBreakpoint: !!cache_control })),
    ...messages.flatMap(({ role, content }, messageIndex) =>
      toBlocks(content)
        .filter(({ type }) => !type.endsWith("thinking"))
        .map(({ cache_control, ...block }) => ({ value: [role, block], messageIndex, isBreakpoint: !!cache_control })),
    ),
  ];
  if (automaticCacheControl) segments.at(-1).isBreakpoint = true;
  return segments;
}

export const anthropicProtocol = {
  path: /\/messages$/,
  dialects: {
    /** A model that takes a thinking budget, a temperature and a forced tool. */
    default: { requiresBreakpoints: true, minCacheTokens: 1024 },
    claude: {
      modelPattern: /^claude-((opus|sonnet)-5-[5-9]|fable-5-[1-9])/,
      reasonsByDefault: true,
      requiresBreakpoints: true,
      minCacheTokens: 512,
      formatCallId: (callNumber) => `toolu_${callNumber}`,
    },
  },
  validateSchema: validateAnthropicSchema,
  toSegments,
  validateRules: validateAnthropicRules,
  formatRejection: ({ message }) => ({
    type: "error",
    error: { type: "invalid_request_error", message },
    request_id: "req_1",
  }),
  encodeStart: ({ reasoning, signature, usage }) =>
    formatNamedEvent({ type: "message_start", message: { usage: usage ? formatInputUsage(usage) : {} } }) +
    formatNamedEvent({ type: "ping" }) +
    (reasoning || signature
      ? formatBlock(0, { type: "thinking", thinking: "", signature: "" }, [
          { type: "thinking_delta", thinking: reasoning ?? "" },
          { type: "signature_delta", signature },
        ])
      : "") +
    formatBlockStart(1, { type: "text", text: "" }),
  text: (text) => formatBlockDelta(1, { type: "text_delta", text }),
  encodeEnd: ({ calls, finish, usage }) => [
    formatBlockStop(1),
    ...calls.map(({ id, name, json }, index) =>
      formatBlock(
        index + 2,
        { type: "tool_use", id, name, input: {} },
        splitInHalf(json).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ),
    ),
    formatNamedEvent({
      type: "message_delta",
      delta: {
        stop_reason:
          { length: "max_tokens", filtered: "refusal" }[finish] ?? finish ?? (calls.length ? "tool_use" : "end_turn"),
      },
      usage: { output_tokens: usage?.output },
    }),
    formatNamedEvent({ type: "message_stop" }),
  ],
  error: (message) => formatNamedEvent({ type: "error", error: { type: "overloaded_error", message } }),
};
