import { z } from "zod";
import { defineObject, findSchemaViolation, rejectRequest } from "./validation.ts";

// Ollama's native API. It ignores unknown fields and truncates silently; this fake rejects both, so that a test notices.
// With the option `dialect: "ollama"`, the script also answers the metadata requests that identify Ollama.

/** The window of a request without `num_ctx`, on a machine with less than 24 GiB of video memory. */
const DEFAULT_CONTEXT_TOKENS = 4096;
const TRAINED_CONTEXT_TOKENS = 40_960;

const toolCallSchema = defineObject(
  { function: defineObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }, "index") },
  "id",
);

const messageSchema = defineObject(
  {
    role: z.enum(["system", "user", "assistant", "tool"]),
    content: z.string(),
    images: z.array(z.base64()).optional(),
    tool_calls: z.array(toolCallSchema).optional(),
  },
  "thinking tool_name tool_call_id",
);

const toolSchema = defineObject({
  type: z.literal("function"),
  function: defineObject(
    {
      name: z.string(),
      parameters: z.looseObject({ type: z.string(), properties: z.record(z.string(), z.looseObject({})).optional() }),
    },
    "description",
  ),
});

const requestSchema = defineObject(
  {
    model: z.string().min(1),
    messages: z.array(messageSchema).min(1),
    tools: z.array(toolSchema).optional(),
    think: z.union([z.boolean(), z.enum(["low", "medium", "high", "max"])]).optional(),
    options: defineObject({ num_ctx: z.int().optional(), num_predict: z.int().optional() }, "temperature").optional(),
  },
  "stream format keep_alive truncate shift",
);

const formatLine = (value) => `${JSON.stringify(value)}\n`;
const formatChunk = (message, fields = {}) =>
  formatLine({ message: { role: "assistant", content: "", ...message }, done: false, ...fields });

/** Ollama takes the first tool name that occurs in the model's output, including its opening tag. */
const parseToolName = (calledName, tools = []) =>
  tools.find((tool) => "<tool_call>".includes(tool.function.name))?.function.name ?? calledName;

export const ollamaProtocol = {
  path: /^\/api\/chat$/,
  contentType: "application/x-ndjson",
  validateSchema({ body }) {
    const violation = findSchemaViolation(requestSchema, body);
    if (violation) rejectRequest(`json: cannot unmarshal ChatRequest.${violation.path}`);
  },
  toSegments: ({ tools, messages }) => [
    { value: JSON.stringify(tools) },
    ...messages.map(({ images, thinking, ...message }, messageIndex) => ({
      value: [message, images?.map(() => ({ type: "image" }))],
      messageIndex,
    })),
  ],
  validateRules({ body, prefixes, contextTokens }) {
    const { messages, options, truncate } = body;
    const callNames = messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.function.name);
    const resultNames = messages.filter(({ role }) => role === "tool").map((message) => message.tool_name);
    if (String(callNames) !== String(resultNames)) rejectRequest("Each tool call needs a result with its tool_name");
    // Ollama passes a model's own Jinja template to llama.cpp, which applies its role rules.
    if (messages.some(({ role }, index) => role !== "tool" && role === messages[index - 1]?.role))
      rejectRequest("Conversation roles must alternate", { status: 500 });
    if (prefixes.at(-1).tokenCount > Math.min(options?.num_ctx ?? DEFAULT_CONTEXT_TOKENS, contextTokens))
      rejectRequest(truncate === false ? "the input length exceeds the context length" : "The prompt was truncated");
  },
  formatRejection: ({ message }) => ({ error: message }),
  encodeStart: ({ reasoning }) => formatChunk({ thinking: reasoning }),
  text: (content) => formatChunk({ content }),
  encodeEnd: ({ calls, finish, usage }, { body }) => [
    // Ollama parses a call before it sends it, so a truncated call never arrives.
    ...(finish ? [] : calls).map(({ id, name, json }, index) =>
      formatChunk({
        tool_calls: [{ id, function: { index, name: parseToolName(name, body.tools), arguments: JSON.parse(json) } }],
      }),
    ),
    formatChunk(
      {},
      {
        done: true,
        done_reason: finish ?? "stop",
        prompt_eval_count: usage?.input,
        prompt_eval_cached_count: usage?.cached,
        eval_count: usage?.output,
      },
    ),
  ],
  error: (message) => formatLine({ error: message }),
  handleDiscovery({ method, path, options }) {
    if (options.dialect !== "ollama") return undefined;
    return {
      "GET /api/version": { version: "0.24.0" },
      "POST /api/show": {
        capabilities: ["completion", "tools", "thinking"],
        model_info: {
          "general.architecture": "qwen3",
          "qwen3.context_length": options.contextTokens ?? TRAINED_CONTEXT_TOKENS,
        },
      },
    }[`${method} ${path}`];
  },
};
