import { z } from "zod";
import { validateOpenAiSampling } from "./openai-rules.ts";
import { getPrefixBefore } from "./prefixes.ts";
import { defineObject, rejectRequest } from "./validation.ts";

// The rules of the servers that implement chat completions. Each function takes the request context that
// `protocols.ts` documents.

/** Builds the request schema from the `openai` package's types, plus the field names that a server adds to them. */
export function buildChatSchema({ body = "", assistant = "", call = "", part = "" } = {}) {
  const partFields = `prompt_cache_breakpoint ${part}`;
  const textPart = defineObject({ type: z.literal("text"), text: z.string() }, partFields);
  const imagePart = defineObject(
    { type: z.literal("image_url"), image_url: defineObject({ url: z.string() }, "detail") },
    partFields,
  );
  const textContent = z.union([z.string(), z.array(textPart).min(1)]);
  const userContent = z.union([z.string(), z.array(z.discriminatedUnion("type", [textPart, imagePart])).min(1)]);
  const toolCall = defineObject(
    {
      id: z.string().min(1),
      type: z.literal("function"),
      function: defineObject({ name: z.string(), arguments: z.string() }),
    },
    call,
  );
  const message = z.discriminatedUnion("role", [
    defineObject({ role: z.enum(["system", "developer"]), content: textContent }, "name"),
    defineObject({ role: z.literal("user"), content: userContent }, "name"),
    defineObject(
      { role: z.literal("assistant"), content: textContent.nullish(), tool_calls: z.array(toolCall).min(1).optional() },
      `name refusal ${assistant}`,
    ),
    defineObject({ role: z.literal("tool"), content: textContent, tool_call_id: z.string() }, "name"),
  ]);
  const tool = defineObject({
    type: z.literal("function"),
    function: defineObject({ name: z.string() }, "description parameters strict"),
  });
  const forcedTool = defineObject({ type: z.literal("function"), function: defineObject({ name: z.string() }) });
  return defineObject(
    {
      model: z.string().min(1),
      messages: z.array(message).min(1),
      tools: z.array(tool).min(1).optional(),
      tool_choice: z.union([z.enum(["auto", "none", "required"]), forcedTool]).optional(),
      max_tokens: z.int().min(1).nullish(),
      max_completion_tokens: z.int().min(1).nullish(),
      temperature: z.number().min(0).max(2).nullish(),
      prompt_cache_key: z.string().max(64).nullish(),
    },
    `frequency_penalty logit_bias logprobs metadata n parallel_tool_calls presence_penalty prompt_cache_options
     prompt_cache_retention reasoning_effort response_format safety_identifier seed service_tier stop store stream
     stream_options top_logprobs top_p user verbosity ${body}`,
  );
}

/** The messages directly after an assistant message must be one result for each of its tool calls. */
export function requirePairedCalls({ body }) {
  let pendingIds = [];
  for (const message of [...body.messages, {}]) {
    if (message.role === "tool") {
      if (!pendingIds.includes(message.tool_call_id)) {
        rejectRequest(
          "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
        );
      }
      pendingIds.splice(pendingIds.indexOf(message.tool_call_id), 1);
    } else if (pendingIds.length > 0) {
      rejectRequest(
        `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${pendingIds}`,
      );
    } else pendingIds = message.tool_calls?.map(({ id }) => id) ?? [];
  }
}

/** The rule of Mistral's and Gemma's chat templates. Tool calls and their results are not counted. */
export function requireAlternatingRoles({ body: { messages } }) {
  const countedMessages = messages
    .slice(messages[0].role === "system" ? 1 : 0)
    .filter(({ role, tool_calls }) => role !== "tool" && !tool_calls);
  if (countedMessages.some(({ role }, index) => role !== (index % 2 === 0 ? "user" : "assistant"))) {
    rejectRequest(
      "After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results.",
    );
  }
}

/** The rule of the request validator in `mistral-common`. */
export function requireMistralCallIds({ body }) {
  const invalidCall = body.messages
    .flatMap(({ tool_calls = [] }) => tool_calls)
    .find(({ id }) => !/^[a-z\d]{9}$/i.test(id));
  if (invalidCall) rejectRequest(`Tool call id was ${invalidCall.id} but must be a-z, A-Z, 0-9, with a length of 9.`);
}

/** Returns each message with tool calls after the last user message, with the replies that issued those call ids. */
function listCurrentSteps({ body: { messages }, issuedReplies }) {
  const lastUserIndex = messages.findLastIndex(({ role }) => role === "user");
  return messages.flatMap((message, index) => {
    if (index < lastUserIndex || !message.tool_calls) return [];
    const replies = issuedReplies.filter(({ callIds }) => callIds.includes(message.tool_calls[0].id));
    return [{ message, index, replies }];
  });
}

const MISSING_REASONING_MESSAGE = "The `reasoning_content` in the thinking mode must be passed back to the API.";

/** A reply's `reasoning_content` must be sent back unchanged with its tool calls. */
export function requireIssuedReasoning(context) {
  for (const { message, replies } of listCurrentSteps(context)) {
    if (replies.length > 0 && !replies.some(({ reasoning }) => !reasoning || reasoning === message.reasoning_content)) {
      rejectRequest(MISSING_REASONING_MESSAGE);
    }
  }
}

/** In thinking mode, DeepSeek also requires the field with calls that it did not issue, and rejects a forced tool. */
export function validateDeepSeekThinking(context) {
  const { thinking, tool_choice: toolChoice } = context.body;
  if (thinking?.type === "disabled") return;
  if (toolChoice === "required" || toolChoice?.function)
    rejectRequest("Thinking mode does not support this tool_choice");
  if (listCurrentSteps(context).some(({ message }) => typeof message.reasoning_content !== "string")) {
    rejectRequest(MISSING_REASONING_MESSAGE);
  }
  requireIssuedReasoning(context);
}

const getDetailSignatures = (message) =>
  message.reasoning_details?.map((detail) => detail.data ?? detail.signature) ?? [];

/** Gemini through OpenRouter requires each step's `reasoning_details`. */
export function requireReasoningDetails(context) {
  for (const { message, replies } of listCurrentSteps(context)) {
    if (replies.length > 0 && !replies.some(({ signature }) => getDetailSignatures(message).includes(signature))) {
      rejectRequest("Gemini models require OpenRouter reasoning details to be preserved in each request.");
    }
  }
}

/** Claude through OpenRouter binds each signature in `reasoning_details` to the prefix that produced it. */
export function requireBoundReasoningDetails({ body, prefixes, issuedReplies }) {
  for (const [index, message] of body.messages.entries()) {
    const { hash } = getPrefixBefore(prefixes, index);
    for (const signature of getDetailSignatures(message).filter(Boolean)) {
      if (!issuedReplies.some((reply) => reply.signature === signature && reply.prefixes.at(-1).hash === hash)) {
        rejectRequest(
          `messages.${index}.content.0: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`,
        );
      }
    }
  }
}

/**
 * Colloquy's own rule, which signed reasoning and prompt caches depend on. The request that continues a tool call must
 * extend the request that produced it, unless it was compacted: the same tools and system text, and fewer tokens.
 */
export function requireExtendedPrefix(context) {
  const step = listCurrentSteps(context).at(-1);
  if (!step?.replies.length || context.options.allowsPrefixChanges) return;
  const prefix = getPrefixBefore(context.prefixes, step.index);
  const isContinuationOf = ({ prefixes }) =>
    prefixes.at(-1).hash === prefix.hash ||
    (getPrefixBefore(prefixes, 0).hash === getPrefixBefore(context.prefixes, 0).hash &&
      prefix.tokenCount < prefixes.at(-1).tokenCount);
  if (step.replies.some(isContinuationOf)) return;
  const changedIndex = step.replies
    .at(-1)
    .prefixes.findIndex(({ hash }, index) => hash !== context.prefixes[index]?.hash);
  const changedPart = ["the tool list", "the system text"][changedIndex] ?? "an earlier message";
  rejectRequest(`The request does not extend the one that produced messages.${step.index}: ${changedPart} changed.`);
}

/** OpenAI's and Azure's rules for GPT-5.6 and later. */
export function validateOpenAiReasoningModel({ body }) {
  if (body.max_tokens) {
    rejectRequest(
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      {
        param: "max_tokens",
        code: "unsupported_parameter",
      },
    );
  }
  validateOpenAiSampling(body, body.reasoning_effort, "reasoning_effort");
  if (body.tools && body.reasoning_effort !== "none") {
    rejectRequest(
      `Function tools with reasoning_effort are not supported for ${body.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
      { param: "reasoning_effort" },
    );
  }
}
