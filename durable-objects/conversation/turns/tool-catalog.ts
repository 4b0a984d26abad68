import { z } from "zod";
import { toToolName } from "../../../shared/api/core/define-operation.ts";
import { createInvalidRequestError } from "../../../shared/api/core/errors.ts";
import { findGrantError } from "../../../shared/api/core/permission.ts";
import { operationEntries } from "../../../shared/api/operations.ts";
import { parseToolCallArguments } from "../../../shared/server/models/adapter.ts";
import type { ToolCall, ToolSpec } from "../../../shared/server/models/types.ts";
import { memoizeByObject } from "../../../shared/utilities/memoize.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import type { AssistantPlugin } from "../plugin.ts";
import { defineTool, type Tool } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import { getToolRegistry } from "./attempt.ts";

/**
 * Removes validation keywords from `jsonSchema`. Input is validated when the call arrives, and the keywords would cost
 * tokens in every request.
 */
function removeValidationKeywords({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  for (const keyword of ["minLength", "maxLength", "pattern"]) delete jsonSchema[keyword];
  if (jsonSchema.properties && !jsonSchema.additionalProperties) delete jsonSchema.additionalProperties;
}

const toToolSpec = memoizeByObject((tool: Tool): ToolSpec => {
  const { $schema: _, ...parameters } = z.toJSONSchema(tool.input, {
    io: "input",
    unrepresentable: "any",
    override: removeValidationKeywords,
  });
  return { name: tool.name, description: tool.description ?? "", parameters };
});

const operationsByToolName = new Map(
  operationEntries.filter(([, { assistant }]) => assistant).map((entry) => [toToolName(entry[0]), entry]),
);

/** Returns false if the caller's grant excludes the operation behind `tool`, so that an Agent is not offered it. */
function isToolPermitted(tool: Tool, { caller }: TurnContext): boolean {
  const entry = operationsByToolName.get(tool.name);
  return !entry || !findGrantError(...entry, caller);
}

const listAvailableTools = (turn: TurnContext, isIndirect: boolean) =>
  [...getToolRegistry(turn.conversation).values()].filter(
    (tool) =>
      tool.description &&
      Boolean(tool.isIndirect) === isIndirect &&
      isToolPermitted(tool, turn) &&
      (tool.isAvailable?.(turn) ?? true),
  );

/** Returns the tool list of a request. It depends only on the Workspace's configuration and the Agent. */
export const listToolSpecs = (turn: TurnContext) => listAvailableTools(turn, false).map(toToolSpec);

const hasIndirectTools = (turn: TurnContext) => listAvailableTools(turn, true).length > 0;

const toolListTool = defineTool({
  name: "tool_list",
  label: "Look up tools",
  description: "Get the descriptions and parameters of the further tools, which tool_call runs.",
  effect: "read",
  input: z.object({ query: z.string().max(200).optional().describe("Names or words. Default: all") }),
  isAvailable: hasIndirectTools,
  run(turn, { input: { query = "" } }) {
    const words = query.toLowerCase().match(/\w+/g) ?? [];
    const specs = listAvailableTools(turn, true).map(toToolSpec);
    const matchingSpecs = specs.filter(({ name, description }) =>
      words.some((word) => `${name} ${description}`.toLowerCase().includes(word)),
    );
    const tools = matchingSpecs.length > 0 ? matchingSpecs : specs;
    return { result: { tools }, summary: formatCount(tools.length, "tool") };
  },
});

const toolCallSchema = z.object({
  name: z.string().max(200),
  arguments: z.looseObject({}).meta({ additionalProperties: true }).optional(),
});

const toolCallTool = defineTool({
  name: "tool_call",
  label: "Call a tool",
  description: "Run one of the further tools.",
  effect: "read",
  input: toolCallSchema,
  isAvailable: hasIndirectTools,
  // `unwrapToolCall` replaces every valid call, so only a nested one gets here.
  run() {
    throw createInvalidRequestError("name: Expected a tool from tool_list");
  },
});

/**
 * Returns the call that a `tool_call` wraps, so that it is approved, journalled and displayed like a direct call.
 * Returns undefined for any other call.
 */
export function unwrapToolCall(call: ToolCall): Pick<ToolCall, "name" | "arguments"> | undefined {
  if (call.name !== toolCallTool.name) return undefined;
  const { name, arguments: input = {} } = parseToolCallArguments(call) as Record<string, unknown>;
  if (!toolCallSchema.shape.name.safeParse(name).success) return undefined;
  // Some models encode the nested object as a JSON string.
  return { name: name as string, arguments: typeof input === "string" ? input : JSON.stringify(input) };
}

export const toolCatalogPlugin: AssistantPlugin = {
  tools: [toolListTool, toolCallTool],
  getSystemText(turn) {
    const names = turn.model?.supportsTools ? listAvailableTools(turn, true).map(({ name }) => name) : [];
    return names.length > 0
      ? `Further tools, which tool_list describes and tool_call runs: ${names.join(", ")}.`
      : undefined;
  },
};
