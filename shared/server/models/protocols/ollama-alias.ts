import { memoizeByObject } from "../../../utilities/memoize.ts";
import { type ModelAdapter, type ProviderRequest, parseToolCallArguments } from "../adapter.ts";
import type { ModelMessage, ToolSpec } from "../types.ts";

// Ollama's parser takes the first tool name that occurs in a call's raw text. That text starts with `<tool_call>` for
// Qwen and other families, so a tool of that name would receive every call. It is therefore offered under an alias.

const CONFLICTING_NAME = "tool_call";
const ALIAS = "call_tool";

const applyAlias = (text: string) => text.replaceAll(/\btool_call\b/g, ALIAS);

const renameTool = memoizeByObject((tool: ToolSpec) => ({
  ...tool,
  name: applyAlias(tool.name),
  description: applyAlias(tool.description),
}));

function renameCalls(message: ModelMessage): ModelMessage {
  if (message.role === "user") return message;
  if (message.role === "tool") return { ...message, name: applyAlias(message.name) };
  return { ...message, calls: message.calls?.map((call) => ({ ...call, name: applyAlias(call.name) })) };
}

const hasConflictingTool = ({ tools = [] }: ProviderRequest) => tools.some(({ name }) => name === CONFLICTING_NAME);

export const withToolAlias =
  (adapter: ModelAdapter): ModelAdapter =>
  async (request, accumulator) => {
    if (!hasConflictingTool(request)) return adapter(request, accumulator);
    const { system, tools, messages } = request;
    await adapter(
      {
        ...request,
        system: system && applyAlias(system),
        tools: tools?.map(renameTool),
        messages: messages.map(renameCalls),
      },
      accumulator,
    );
    for (const call of accumulator.calls.values()) if (call.name === ALIAS) call.name = CONFLICTING_NAME;
  };

/** The base URLs that have returned another tool's arguments under the conflicting name. */
const misparsingBaseUrls = new Set<string | undefined>();

/** For a server that may not be Ollama: uses the alias from the first misparsed call on, which the model then repeats. */
export const withToolAliasAfterMisparse =
  (adapter: ModelAdapter): ModelAdapter =>
  async (request, accumulator) => {
    const { baseUrl } = request.config;
    if (misparsingBaseUrls.has(baseUrl)) return withToolAlias(adapter)(request, accumulator);
    await adapter(request, accumulator);
    for (const call of accumulator.calls.values())
      if (call.name === CONFLICTING_NAME && !("name" in parseToolCallArguments(call))) misparsingBaseUrls.add(baseUrl);
  };
