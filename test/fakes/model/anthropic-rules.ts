import { z } from "zod";
import { getPrefixBefore } from "./prefixes.ts";
import { defineObject, findDuplicate, findSchemaViolation, findToolSchemaError, rejectRequest } from "./validation.ts";

// Sources: the types of `@anthropic-ai/sdk`, and `error-codes.md`, `preserved-thinking-migration.md` and
// `prompt-caching.md` in the anthropics/skills repository.

const MAX_BREAKPOINTS = 4;

const cacheControl = defineObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() }).nullish();
const defineBlock = (type, shape) => defineObject({ type: z.literal(type), cache_control: cacheControl, ...shape });
const toolUseId = z.string().regex(/^[\w-]+$/);
const textBlock = defineBlock("text", {
  text: z.string().regex(/\S/, "text content blocks must contain non-whitespace text"),
});
const imageBlock = defineBlock("image", {
  source: defineObject({
    type: z.literal("base64"),
    media_type: z.enum(["image/jpeg", "image/png", "image/gif", "image/webp"]),
    data: z.string(),
  }),
});
const defineContent = (...blocks) => z.union([z.string().min(1), z.array(z.discriminatedUnion("type", blocks)).min(1)]);

const message = z.discriminatedUnion("role", [
  defineObject({
    role: z.literal("user"),
    content: defineContent(
      textBlock,
      imageBlock,
      defineBlock("tool_result", {
        tool_use_id: toolUseId,
        content: z.unknown().optional(),
        is_error: z.boolean().optional(),
      }),
    ),
  }),
  defineObject({
    role: z.literal("assistant"),
    content: defineContent(
      textBlock,
      defineBlock("tool_use", { id: toolUseId, name: z.string(), input: z.looseObject({}) }),
      defineObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
      defineObject({ type: z.literal("redacted_thinking"), data: z.string() }),
    ),
  }),
]);

const tool = defineObject(
  { name: z.string().regex(/^[\w-]{1,128}$/), input_schema: z.looseObject({}), cache_control: cacheControl },
  "description type strict defer_loading eager_input_streaming input_examples",
);

const requestSchema = defineObject(
  {
    model: z.string().min(1),
    max_tokens: z.int().min(1),
    messages: z.array(message).min(1),
    system: z.union([z.string(), z.array(textBlock)]).optional(),
    tools: z.array(tool).optional(),
    tool_choice: defineObject(
      { type: z.enum(["auto", "any", "tool", "none"]) },
      "name disable_parallel_tool_use",
    ).optional(),
    thinking: defineObject(
      { type: z.enum(["enabled", "adaptive", "disabled"]), budget_tokens: z.int().min(1024).optional() },
      "display",
    ).optional(),
    output_config: defineObject(
      { effort: z.enum(["low", "medium", "high", "xhigh", "max"]).nullish() },
      "format",
    ).optional(),
    temperature: z.number().min(0).max(1).optional(),
    cache_control: cacheControl,
  },
  "container inference_geo metadata service_tier stop_sequences stream top_k top_p",
);

export function validateAnthropicSchema({ body, headers }) {
  if (!headers["anthropic-version"]) rejectRequest("anthropic-version: header is required");
  const violation = findSchemaViolation(requestSchema, body);
  if (violation) rejectRequest(`${violation.path}: ${violation.message ?? "Extra inputs are not permitted"}`);
}

export const toBlocks = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

function validateTools({ tools = [], tool_choice: toolChoice }) {
  const names = tools.map(({ name }) => name);
  if (findDuplicate(names)) rejectRequest("tools: Tool names must be unique.");
  for (const [index, { input_schema }] of tools.entries()) {
    const schemaError = findToolSchemaError(input_schema);
    if (schemaError) rejectRequest(`tools.${index}.custom.input_schema: JSON schema is invalid: ${schemaError}`);
  }
  if (toolChoice?.type === "tool" && !names.includes(toolChoice.name)) {
    rejectRequest(`Tool '${toolChoice.name}' not found in provided tools`);
  }
}

function validateParameters({ body, dialect }) {
  const { thinking, tool_choice: toolChoice } = body;
  const isToolForced = ["any", "tool"].includes(toolChoice?.type);
  if (dialect.reasonsByDefault) {
    const samplingName = ["temperature", "top_p", "top_k"].find((name) => name in body);
    if (samplingName) rejectRequest(`\`${samplingName}\` is deprecated for this model.`);
    if (thinking && thinking.type !== "adaptive") {
      rejectRequest(
        `"thinking.type.${thinking.type}" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`,
      );
    }
    if (isToolForced) rejectRequest('tool_choice: type "tool" and "any" are not supported for this model.');
    if (body.messages.at(-1).role === "assistant") {
      rejectRequest(
        "This model does not support assistant message prefill. The conversation must end with a user message.",
      );
    }
  }
  if (thinking?.type !== "enabled") return;
  if (!(thinking.budget_tokens < body.max_tokens))
    rejectRequest("`max_tokens` must be greater than `thinking.budget_tokens`.");
  if (isToolForced) rejectRequest("Thinking may not be enabled when tool_choice forces tool use.");
  if ((body.temperature ?? 1) !== 1) rejectRequest("`temperature` may only be set to 1 when thinking is enabled.");
}

const getCallIds = (message) =>
  toBlocks(message?.content).flatMap((block) => (block.type === "tool_use" ? block.id : []));

/** The results of a message's calls must be the first blocks of the next message. */
function validateMessageOrder({ messages }) {
  if (messages[0].role !== "user") rejectRequest('messages: first message must use the "user" role');
  if (findDuplicate(messages.flatMap(getCallIds))) rejectRequest("messages: `tool_use` ids must be unique");
  for (const [index, message] of messages.entries()) {
    const callIds = getCallIds(message);
    const leadingBlocks = toBlocks(messages[index + 1]?.content).slice(0, callIds.length);
    const unansweredIds = callIds.filter((id) => !leadingBlocks.some((block) => block.tool_use_id === id));
    if (unansweredIds.length > 0) {
      rejectRequest(
        `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${unansweredIds}.`,
      );
    }
    for (const { tool_use_id: id } of toBlocks(message.content)) {
      if (id && !getCallIds(messages[index - 1]).includes(id)) {
        rejectRequest(`messages.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}.`);
      }
    }
  }
}

/** A signature covers its own text, the tools, the system text and every earlier message. */
function validateSignatures({ body, dialect, prefixes, issuedReplies }) {
  for (const [messageIndex, { content }] of body.messages.entries()) {
    for (const [blockIndex, { type, thinking, signature }] of toBlocks(content).entries()) {
      if (type !== "thinking") continue;
      const replies = issuedReplies.filter((reply) => reply.signature === signature);
      // The default dialect accepts a signature from a fixture.
      if (replies.length === 0 && !dialect.reasonsByDefault) continue;
      const errorMessage = `messages.${messageIndex}.content.${blockIndex}: Invalid \`signature\` in \`thinking\` block.`;
      if (!replies.some(({ reasoning = "" }) => reasoning === thinking)) rejectRequest(errorMessage);
      if (!replies.some((reply) => reply.prefixes.at(-1).hash === getPrefixBefore(prefixes, messageIndex).hash)) {
        rejectRequest(
          `${errorMessage} The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`,
        );
      }
    }
  }
}

export function validateAnthropicRules(context) {
  const { body, prefixes, contextTokens } = context;
  validateTools(body);
  validateParameters(context);
  validateMessageOrder(body);
  validateSignatures(context);
  const breakpointCount = prefixes.filter((prefix) => prefix.isBreakpoint).length;
  if (breakpointCount > MAX_BREAKPOINTS) {
    rejectRequest(
      `A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided. Found ${breakpointCount}.`,
    );
  }
  const { tokenCount } = prefixes.at(-1);
  if (tokenCount > contextTokens) rejectRequest(`prompt is too long: ${tokenCount} tokens > ${contextTokens} maximum`);
}
