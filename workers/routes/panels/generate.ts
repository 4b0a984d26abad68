import { toTokenUsageView } from "../../../shared/api/billing/schemas.ts";
import { createInvalidRequestError, RequestError } from "../../../shared/api/core/errors.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import type { GenerationResult, TraceStep } from "../../../shared/api/panel-records/schemas.ts";
import type { GenerationConfig, GenerationReport } from "../../../shared/api/panels/rpc.ts";
import { connectModel } from "../../../shared/server/models/connect.ts";
import { discoverModelConfig } from "../../../shared/server/models/discovery.ts";
import { createMemoryJournal, runAgentLoop } from "../../../shared/server/models/tool-loop.ts";
import { type Model, ModelError } from "../../../shared/server/models/types.ts";
import { getWorkspaceStub } from "../../../shared/server/platform/object-stubs.ts";
import { truncateWithEllipsis } from "../../../shared/utilities/text.ts";
import { defineEdgeHandlers, type MemberContext } from "../../context.ts";
import { toRequestError } from "../../http/errors.ts";
import { createEventStreamResponse } from "../../http/event-stream.ts";
import { buildGenerationPrompt, type GenerationMessages, runPanelToolCall } from "./agent-loop.ts";

const finishReasons = { stop: "stop", length: "length", filtered: "content-filter" } as const;

/** Wraps `model` so that each call is recorded in `steps`. */
const withTracing = (model: Model, steps: TraceStep[]): Model => ({
  config: model.config,
  async stream(request, onText) {
    const startedAt = Date.now();
    const step = { name: `Step ${steps.length + 1}`, model: model.config.model, tool_calls: [] };
    const recordStep = (result: Pick<TraceStep, "state" | "error" | "usage">) =>
      steps.push({ ...step, ...result, duration_ms: Date.now() - startedAt });
    try {
      const reply = await model.stream(request, onText);
      recordStep({ state: "completed", error: null, usage: toTokenUsageView(reply.usage) });
      return reply;
    } catch (error) {
      const cause = error instanceof ModelError ? { code: error.code, message: error.message } : null;
      recordStep({ state: "failed", error: cause, usage: null });
      throw error;
    }
  },
});

function toGenerationError(error: unknown, agent: GenerationConfig, requestId: string): RequestError {
  if (!(error instanceof ModelError)) return toRequestError(error, requestId);
  const details = {
    providerStatusCode: error.status,
    cause: error.code,
    generation_id: agent.id,
    trace_id: agent.traceId,
  };
  return new RequestError("ai_provider_error", error.message, details);
}

/** Runs the agent loop to completion, and records the generation whether it succeeds or fails. */
async function runGeneration(
  context: MemberContext,
  agent: GenerationConfig,
  messages: GenerationMessages,
  signal: AbortSignal,
  emitText: (chunk: string) => void,
): Promise<GenerationResult> {
  const { env, caller, requestId } = context;
  const steps: TraceStep[] = [];
  const { providerId, model } = agent.model;
  const recordGenerationEnd = (endFields: Pick<GenerationReport, "stopReason" | "error">) =>
    getWorkspaceStub(env, caller.workspaceId).endGeneration({ id: agent.id, steps, providerId, ...endFields });

  const loopResult = await runAgentLoop({
    model: withTracing(connectModel(env, await discoverModelConfig(env, agent.model)), steps),
    journal: createMemoryJournal(),
    maxSteps: agent.maxSteps,
    prompt: buildGenerationPrompt(agent, messages),
    requestOptions: { temperature: agent.temperature, cacheKey: agent.id },
    async callTool(call) {
      const { runId = null, ...result } = await runPanelToolCall(context, agent, call);
      steps.at(-1)?.tool_calls.push({ name: truncateWithEllipsis(call.name, 100), run_id: runId });
      return result;
    },
    signal,
    emitText,
  }).catch(async (error: unknown) => {
    const requestError = toGenerationError(error, agent, requestId);
    await recordGenerationEnd({ stopReason: null, error: { code: requestError.code, message: requestError.message } });
    throw requestError;
  });

  const text = loopResult.state === "answered" ? loopResult.text : "";
  const finishReason = loopResult.state === "answered" ? finishReasons[loopResult.finish] : "tool-calls";
  await recordGenerationEnd({ stopReason: finishReason, error: null });
  const response_messages = [{ role: "assistant" as const, content: [{ type: "text" as const, text }] }];
  const output = { model, content: text, finish_reason: finishReason, response_messages } as const;
  return { id: agent.id, trace_id: agent.traceId, status: "completed", text, output };
}

function streamGeneration(context: MemberContext, agent: GenerationConfig, messages: GenerationMessages): Response {
  async function produceEvents(sendData: (data: string) => void, disconnectSignal: AbortSignal) {
    const emitText = (content: string) => sendData(JSON.stringify({ choices: [{ delta: { content } }] }));
    try {
      await runGeneration(context, agent, messages, disconnectSignal, emitText);
      sendData("[DONE]");
    } catch (error) {
      sendData(JSON.stringify({ error: toRequestError(error, context.requestId).message }));
    }
  }
  return createEventStreamResponse(context, produceEvents, {
    "X-Generation-Id": agent.id,
    "X-Trace-Id": agent.traceId,
  });
}

export const generationHandlers = defineEdgeHandlers({
  async "agent.generate"(context, { agent_id: agentId, messages, stream, parent_trace_id }) {
    const { env, caller } = context;
    if (messages.every(({ role }) => role === "system"))
      throw createInvalidRequestError("messages: Expected more than system messages");
    const request = { caller, id: createId("gen"), agentId, parentTraceId: parent_trace_id ?? undefined };
    const agent = await getWorkspaceStub(env, caller.workspaceId).startGeneration(request);
    // A `Response` is returned to the client unchanged, regardless of the operation's declared output.
    if (stream) return streamGeneration(context, agent, messages) as never;
    const generationPromise = runGeneration(context, agent, messages, new AbortController().signal, () => {});
    context.waitUntil(generationPromise.catch(() => {}));
    return generationPromise;
  },
});
