import { chatDialects } from "./chat-dialects.ts";
import { requirePairedCalls } from "./chat-rules.ts";
import { formatDataEvent, splitInHalf } from "./events.ts";
import { formatOpenAiRejection, validateOpenAiSchema, validateOpenAiTools } from "./openai-rules.ts";
import { rejectRequest } from "./validation.ts";

const formatDelta = (delta, finish_reason = null, nativeFields = {}) =>
  formatDataEvent({ ...nativeFields, choices: [{ index: 0, delta, finish_reason }] });

/** Reasoning and cache controls are not part of a prefix, and a string is equivalent to one text part. */
function toSegment({ content, reasoning, reasoning_content, reasoning_details, tool_calls, ...fields }) {
  const parts = typeof content === "string" ? [{ text: content }] : (content ?? []);
  const calls = tool_calls?.map((call) => [call.id, call.function]);
  return {
    value: [fields, parts.map(({ text, image_url }) => text ?? { image_url }), calls],
    isBreakpoint: parts.some((part) => part.cache_control),
  };
}

const describeOverflow = (tokenCount, contextTokens) => [
  `This model's maximum context length is ${contextTokens} tokens. However, you requested ${tokenCount} tokens. Please reduce the length of the messages or completion.`,
  { param: "messages", code: "context_length_exceeded" },
];

function formatUsage(usage, { buildCacheUsage }) {
  const { input, output, cached, cacheWrite } = usage;
  const cacheUsage =
    cached !== undefined &&
    (buildCacheUsage?.(usage) ?? { prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite } });
  return formatDataEvent({ choices: [], usage: { prompt_tokens: input, completion_tokens: output, ...cacheUsage } });
}

export const chatCompletionsProtocol = {
  path: /\/chat\/completions$/,
  dialects: chatDialects,
  validateSchema: ({ body, dialect }) => validateOpenAiSchema(dialect.schema, body),
  toSegments({ tools, messages, cache_control }) {
    const hasSystem = messages[0].role === "system";
    const segments = messages.map((message, messageIndex) => ({ ...toSegment(message), messageIndex }));
    if (cache_control) segments.at(-1).isBreakpoint = true;
    const systemSegment = hasSystem ? { ...segments.shift(), messageIndex: -1 } : { value: "" };
    return [{ value: JSON.stringify(tools) }, systemSegment, ...segments];
  },
  validateRules(context) {
    const { body, dialect, prefixes, contextTokens } = context;
    validateOpenAiTools(
      body.tools?.map((tool) => tool.function),
      body.tool_choice,
      body.tool_choice?.function?.name,
    );
    requirePairedCalls(context);
    for (const validateRule of dialect.rules) validateRule(context);
    const tokenCount = prefixes.at(-1).tokenCount + (body.max_tokens ?? body.max_completion_tokens ?? 0);
    if (tokenCount > contextTokens)
      rejectRequest(...(dialect.describeOverflow ?? describeOverflow)(tokenCount, contextTokens));
  },
  formatRejection: (rejection, { dialect }) => (dialect.formatRejection ?? formatOpenAiRejection)(rejection),
  encodeStart(reply, { dialect }) {
    const deltas = dialect.buildReasoningDeltas?.(reply) ?? [{ reasoning_content: reply.reasoning }];
    return deltas.map((delta) => formatDelta({ role: "assistant", content: "", ...delta })).join("");
  },
  text: (chunk, { dialect, model }) =>
    typeof chunk === "object"
      ? formatDelta(chunk)
      : formatDelta({ content: chunk }, null, dialect.repeatsText?.(model) && { response: chunk }),
  encodeEnd: ({ calls, finish, usage, scriptedSignature }, { dialect }) => [
    ...calls.flatMap(({ id, name, json }, index) => {
      const extra_content = scriptedSignature && { google: { thought_signature: scriptedSignature } };
      return [
        formatDelta({
          tool_calls: [{ index, id, type: "function", function: { name, arguments: "" }, extra_content }],
        }),
        ...splitInHalf(json).map((fragment) =>
          formatDelta({ tool_calls: [{ index, function: { arguments: fragment } }] }),
        ),
      ];
    }),
    formatDelta({}, finish === "filtered" ? "content_filter" : (finish ?? (calls.length ? "tool_calls" : "stop"))),
    usage ? formatUsage(usage, dialect) : "",
    "data: [DONE]\n\n",
  ],
  error: (message) => formatDataEvent({ error: { message, type: "server_error" } }),
};
