import { z } from "zod";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import type { OperationInput } from "../../../shared/api/operations.ts";
import type { DiscussionTool } from "../../../shared/api/panel-records/schemas.ts";
import type { GenerationConfig } from "../../../shared/api/panels/rpc.ts";
import { panelTopicSchema } from "../../../shared/api/panels/schemas.ts";
import type { AgentPrompt, PromptStep } from "../../../shared/server/models/prompt.ts";
import type { JournalledToolCall, ToolCallResult } from "../../../shared/server/models/tool-loop.ts";
import { parseToolCallInput } from "../../../shared/server/models/tool-loop.ts";
import type { ModelMessage, ToolChoice, ToolSpec } from "../../../shared/server/models/types.ts";
import { waitForPanelRunEnd } from "../../../shared/server/panels/runs.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { dedupeByKey } from "../../../shared/utilities/arrays.ts";
import type { MemberContext } from "../../context.ts";

export type GenerationMessages = OperationInput<"agent.generate">["messages"];

const TOPIC_PARAMETERS = {
  type: "object",
  properties: { topic: { type: "string", description: panelTopicSchema.description } },
  required: ["topic"],
};

/** Providers accept only word characters and hyphens in a tool name, up to 64 characters. */
const sanitizeToolName = (name: string) => name.replace(/[^\w-]/g, "_").slice(0, 64);

const toToolSpec = (tool: DiscussionTool): ToolSpec => ({
  name: sanitizeToolName(tool.name),
  description: tool.description ?? "Have a panel think over a topic, and get its outcome.",
  parameters: tool.parameters ?? TOPIC_PARAMETERS,
});

/**
 * A step rule takes precedence. The agent's `toolChoice` stops applying once a panel has answered; otherwise the agent
 * could never reply.
 */
function resolveToolChoice({ stepRules, toolChoice }: GenerationConfig, steps: PromptStep[]): ToolChoice {
  const rule = stepRules?.find(({ step }) => step === steps.length + 1)?.tool_choice;
  const hasPanelResult = steps.some((step) => step.calls.some((call) => call.result && !call.result.failed));
  const choice = rule ?? (hasPanelResult ? "auto" : (toolChoice ?? "auto"));
  return typeof choice === "string" ? choice : { name: sanitizeToolName(choice.tool_name) };
}

export function buildGenerationPrompt(agent: GenerationConfig, messages: GenerationMessages): AgentPrompt {
  const textMessages = messages.map(({ role, content }) => ({
    role,
    text: typeof content === "string" ? content : content.map((part) => part.text).join("\n"),
  }));
  const systemTexts = [
    agent.instructions,
    ...textMessages.filter(({ role }) => role === "system").map(({ text }) => text),
  ];
  const history = textMessages
    .filter(({ role }) => role !== "system")
    .slice(-(agent.maxContextMessages ?? 0)) as ModelMessage[];
  const question = history.pop() as ModelMessage;
  const tools = dedupeByKey(agent.tools.map(toToolSpec), (spec) => spec.name);
  return {
    system: systemTexts.filter(Boolean).join("\n\n") || undefined,
    history,
    question,
    tools,
    getToolChoice(steps) {
      const choice = resolveToolChoice(agent, steps);
      if (typeof choice !== "string" && !tools.some(({ name }) => name === choice.name))
        throw createInvalidRequestError(`The agent must call the tool ${choice.name}, which is not among its tools.`);
      return choice;
    },
  };
}

const toolInputSchema = z.object({ topic: panelTopicSchema });

/** Runs the panel for a tool call. A `RequestError` is returned to the model, so that it can correct its call. */
export async function runPanelToolCall(
  { env, caller }: MemberContext,
  agent: GenerationConfig,
  call: JournalledToolCall,
): Promise<ToolCallResult & { runId?: string }> {
  try {
    const tool = agent.tools.findLast(({ name }) => sanitizeToolName(name) === call.name);
    if (!tool) throw createInvalidRequestError("There is no such tool.");
    const { id } = await getWorkspaceStub(env, caller.workspaceId).startRun({
      caller,
      operation: "agent.generate",
      source: { toolId: tool.id, generationId: agent.id },
      topic: parseToolCallInput(toolInputSchema, call).topic,
      key: call.key,
    });
    const { outcome } = await waitForPanelRunEnd(env, { ...caller, runId: id });
    return { text: JSON.stringify({ outcome, run_id: id }), runId: id };
  } catch (error) {
    if (error instanceof RequestError) return { text: JSON.stringify({ error: error.message }), failed: true };
    throw error;
  }
}
