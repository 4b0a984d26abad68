import { z } from "zod";
import { formatNamedEvent } from "./events.ts";
import {
  formatOpenAiRejection,
  openAiReasoningDialect,
  validateOpenAiSampling,
  validateOpenAiSchema,
  validateOpenAiTools,
} from "./openai-rules.ts";
import { defineObject, rejectRequest } from "./validation.ts";

// OpenAI's Responses API. The fields are those of the `openai` package's types.

const defineContent = (...parts) => z.union([z.string(), z.array(z.discriminatedUnion("type", parts))]);
const inputContent = defineContent(
  defineObject({ type: z.literal("input_text"), text: z.string() }, "prompt_cache_breakpoint"),
  defineObject({ type: z.literal("input_image"), image_url: z.string() }, "detail prompt_cache_breakpoint"),
);
const messageType = z.literal("message").optional();
const callId = z.string().min(1).max(64);

const inputItem = z.discriminatedUnion("type", [
  z.discriminatedUnion("role", [
    defineObject({ type: messageType, role: z.enum(["user", "system", "developer"]), content: inputContent }),
    defineObject(
      {
        type: messageType,
        role: z.literal("assistant"),
        content: defineContent(
          defineObject({ type: z.literal("output_text"), text: z.string() }, "annotations logprobs"),
        ),
        phase: z.enum(["commentary", "final_answer"]).nullish(),
      },
      "id status",
    ),
  ]),
  defineObject({ type: z.literal("reasoning"), summary: z.array(z.unknown()) }, "id content encrypted_content status"),
  defineObject(
    { type: z.literal("function_call"), call_id: callId, name: z.string(), arguments: z.string() },
    "id status",
  ),
  defineObject({ type: z.literal("function_call_output"), call_id: callId, output: inputContent }, "id status"),
]);

const functionReference = { type: z.literal("function"), name: z.string() };

const requestSchema = defineObject(
  {
    model: z.string().min(1),
    input: z.array(inputItem).min(1),
    instructions: z.string().nullish(),
    tools: z.array(defineObject(functionReference, "description parameters strict")).optional(),
    tool_choice: z.union([z.enum(["auto", "none", "required"]), defineObject(functionReference)]).optional(),
    max_output_tokens: z.int().min(16).nullish(),
    temperature: z.number().min(0).max(2).nullish(),
    reasoning: defineObject({}, "effort summary mode context").nullish(),
    prompt_cache_key: z.string().max(64).nullish(),
  },
  `background context_management conversation include max_tool_calls metadata parallel_tool_calls previous_response_id
   prompt prompt_cache_options prompt_cache_retention safety_identifier service_tier store stream stream_options text
   top_logprobs top_p truncation user`,
);

function validateCallPairs(input) {
  const hasItem = (items, type, id) => items.some((item) => item.type === type && item.call_id === id);
  for (const [index, { type, call_id: id }] of input.entries()) {
    if (type === "function_call" && !hasItem(input.slice(index), "function_call_output", id)) {
      rejectRequest(`No tool output found for function call ${id}.`, { param: "input" });
    }
    if (type === "function_call_output" && !hasItem(input.slice(0, index), "function_call", id)) {
      rejectRequest(`No tool call found for function call output with call_id ${id}.`, { param: "input" });
    }
  }
}

/** A call may omit its reasoning item only if it also omits its own item id. */
function validateReasoningItems({ body: { input, store }, dialect, issuedReplies }) {
  for (const [index, item] of input.entries()) {
    if (item.type === "function_call" && item.id) {
      const reply = issuedReplies.findLast(({ callIds }) => callIds.includes(item.call_id));
      if (reply?.signature && !input.some(({ encrypted_content }) => encrypted_content === reply.signature)) {
        rejectRequest(
          `Item '${item.id}' of type 'function_call' was provided without its required 'reasoning' item: 'rs_${reply.number}'.`,
          { param: "input" },
        );
      }
    }
    if (item.type !== "reasoning") continue;
    if (!item.encrypted_content && store === false) {
      rejectRequest(`Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`, {
        status: 404,
        param: "input",
      });
    }
    if (dialect.reasonsByDefault && !issuedReplies.some(({ signature }) => signature === item.encrypted_content)) {
      rejectRequest(`The encrypted content for item ${item.id} could not be verified.`, {
        code: "invalid_encrypted_content",
      });
    }
    const nextItem = input[index + 1];
    if (nextItem?.role !== "assistant" && !["function_call", "reasoning"].includes(nextItem?.type)) {
      rejectRequest(`Item '${item.id}' of type 'reasoning' was provided without its required following item.`, {
        param: "input",
      });
    }
  }
}

const formatItemDone = (item) => formatNamedEvent({ type: "response.output_item.done", item });

function formatMessageDone({ number, chunks, calls }) {
  const content = [{ type: "output_text", text: chunks.join(""), annotations: [] }];
  const phase = calls.length ? "commentary" : "final_answer";
  return formatItemDone({
    type: "message",
    id: `msg_${number}`,
    role: "assistant",
    status: "completed",
    phase,
    content,
  });
}

export const responsesProtocol = {
  path: /\/responses$/,
  dialects: { default: { minCacheTokens: 1024 }, openai: openAiReasoningDialect },
  validateSchema: ({ body }) => validateOpenAiSchema(requestSchema, body),
  toSegments: ({ tools, instructions, input }) => [
    { value: JSON.stringify(tools) },
    { value: instructions },
    ...input.map((value, messageIndex) => ({ value, messageIndex })),
  ],
  validateRules(context) {
    const { body, dialect, prefixes, contextTokens } = context;
    validateOpenAiTools(body.tools, body.tool_choice, body.tool_choice?.name);
    if (dialect.reasonsByDefault) validateOpenAiSampling(body, body.reasoning?.effort, "reasoning.effort");
    validateCallPairs(body.input);
    validateReasoningItems(context);
    if (prefixes.at(-1).tokenCount > contextTokens) {
      rejectRequest("Your input exceeds the context window of this model. Please adjust your input and try again.", {
        param: "input",
        code: "context_length_exceeded",
      });
    }
  },
  formatRejection: formatOpenAiRejection,
  encodeStart: ({ number, reasoning, signature }) =>
    formatNamedEvent({ type: "response.created", response: { status: "in_progress" } }) +
    (reasoning ? formatNamedEvent({ type: "response.reasoning_summary_text.delta", delta: reasoning }) : "") +
    (signature
      ? formatItemDone({ type: "reasoning", id: `rs_${number}`, summary: [], encrypted_content: signature })
      : ""),
  text: (delta) => formatNamedEvent({ type: "response.output_text.delta", delta }),
  encodeEnd(reply) {
    const { chunks, calls, finish, usage } = reply;
    const incompleteReason = { length: "max_output_tokens", filtered: "content_filter" }[finish] ?? finish;
    return [
      chunks.length ? formatMessageDone(reply) : "",
      ...calls.map(({ id, name, json }) =>
        formatItemDone({ type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: json }),
      ),
      formatNamedEvent({
        type: finish ? "response.incomplete" : "response.completed",
        response: {
          incomplete_details: finish ? { reason: incompleteReason } : null,
          usage: usage && {
            input_tokens: usage.input,
            input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.cacheWrite },
            output_tokens: usage.output,
          },
        },
      }),
    ];
  },
  error: (message) =>
    formatNamedEvent({ type: "response.failed", response: { error: { code: "server_error", message } } }),
};
