import type { z } from "zod";
import { createInvalidRequestError } from "../../api/core/errors.ts";
import { createId } from "../../api/core/ids.ts";
import { parseInput } from "../../api/core/input.ts";
import type { TokenUsage } from "../../api/models/config.ts";
import { memoizeByObject } from "../../utilities/memoize.ts";
import { hashSha256 } from "../platform/crypto.ts";
import { type AgentPrompt, fitPrompt } from "./prompt.ts";
import { type Model, ModelError, type ModelRequest, type ToolCall } from "./types.ts";

export interface ToolCallResult {
  /** The text returned to the model. */
  text: string;
  failed?: boolean;
}

export interface JournalledToolCall extends ToolCall {
  /** Server-generated idempotency key for the call's effects. It is saved before the call runs. */
  key: string;
  result?: ToolCallResult;
}

/** One model reply that requested tool calls. */
export interface AgentStep {
  text: string;
  calls: JournalledToolCall[];
  opaque?: unknown;
  /** Identifies the prompt for which `opaque` was generated. */
  promptHash?: string;
}

/** Stores the loop's progress. A durable journal lets a new instance resume without calling the model again. */
export interface AgentJournal {
  getSteps(): AgentStep[];
  addStep(step: AgentStep): void;
  saveResult(key: string, result: ToolCallResult): void;
  addUsage?(usage: TokenUsage): void;
}

export interface AgentLoopOptions {
  model: Model;
  journal: AgentJournal;
  signal: AbortSignal;
  /** Maximum number of model calls, including the one that produces the answer. */
  maxSteps: number;
  prompt: AgentPrompt;
  requestOptions?: Pick<ModelRequest, "temperature" | "effort" | "cacheKey">;
  /** May be invoked again with the same `call.key`. Returning `waiting` leaves the call pending a person's decision. */
  callTool(call: JournalledToolCall): Promise<ToolCallResult | "waiting">;
  emitText(chunk: string): void;
}

export type AgentLoopResult =
  | { state: "answered"; text: string; finish: "stop" | "length" | "filtered" }
  | { state: "waiting" }
  | { state: "out_of_steps" };

const hashFullPrompt = memoizeByObject(({ model: { config }, prompt }: AgentLoopOptions) => {
  const { system, tools, history, question } = prompt;
  const imageSizes = question.role === "user" ? question.images?.map(({ base64 }) => base64.length) : undefined;
  const limits = [config.contextTokens, config.maxOutputTokens];
  return hashSha256(JSON.stringify([limits, system, tools, history, question.text, imageSizes]));
});

/**
 * Calls the model and executes its tool calls, repeating until it answers. A later invocation resumes from the journal.
 */
export async function runAgentLoop(loop: AgentLoopOptions): Promise<AgentLoopResult> {
  const { model, journal, prompt, signal } = loop;
  let { history } = prompt;
  // Lazy, because only a step with provider state needs the hash.
  const getPromptHash = () => hashFullPrompt(loop) + (history === prompt.history ? "" : `:${history.length}`);
  while (true) {
    if (!(await executePendingToolCalls(loop))) return { state: "waiting" };
    const steps = journal.getSteps();
    if (steps.length >= loop.maxSteps) return { state: "out_of_steps" };

    // A resumed loop can have another prompt, as after an admin edits the Agent.
    const promptSteps = steps.map((step) => ({
      ...step,
      isReasoningStale: step.opaque !== undefined && step.promptHash !== getPromptHash(),
    }));
    const request = { ...fitPrompt(model.config, { ...prompt, history }, promptSteps), ...loop.requestOptions, signal };
    const reply = await model.stream(request, loop.emitText).catch((error) => {
      if (!(error instanceof ModelError && error.code === "model_context_exceeded" && history.length > 0)) throw error;
    });
    if (!reply) {
      // The token estimate was too low. Without a retry, every later turn would fail on the same history.
      const startIndex = history.findIndex(({ role }, index) => role === "user" && index >= history.length / 2);
      history = startIndex < 0 ? [] : history.slice(startIndex);
      continue;
    }
    const { text, calls, finish: finishReason, usage, opaque } = reply;
    signal.throwIfAborted();
    journal.addUsage?.(usage);
    if (calls.length === 0)
      return { state: "answered", text, finish: finishReason === "tool_calls" ? "stop" : finishReason };
    journal.addStep({
      text,
      opaque,
      promptHash: opaque === undefined ? undefined : getPromptHash(),
      calls: calls.map((call) => ({ ...call, key: createId("call") })),
    });
  }
}

/** Executes the last step's pending tool calls in order. Returns false if any of them awaits a person's decision. */
export async function executePendingToolCalls(
  loop: Pick<AgentLoopOptions, "journal" | "signal" | "callTool">,
): Promise<boolean> {
  let isFinished = true;
  for (const call of loop.journal.getSteps().at(-1)?.calls ?? []) {
    if (call.result) continue;
    loop.signal.throwIfAborted();
    const result = await loop.callTool(call);
    if (result === "waiting") isFinished = false;
    else loop.journal.saveResult(call.key, result);
  }
  loop.signal.throwIfAborted();
  return isFinished;
}

/** Creates a journal for a loop that does not outlive its request. */
export function createMemoryJournal(): AgentJournal {
  const steps: AgentStep[] = [];
  return {
    getSteps: () => steps,
    addStep: (step) => void steps.push(step),
    saveResult(key, result) {
      const call = steps.at(-1)?.calls.find((candidate) => candidate.key === key);
      if (call) call.result = result;
    },
  };
}

/** Parses the JSON arguments of `call` and validates them against `schema`, like any other input. */
export function parseToolCallInput<Schema extends z.ZodType>(schema: Schema, call: ToolCall): z.output<Schema> {
  let rawInput: unknown;
  try {
    rawInput = JSON.parse(call.arguments || "{}");
  } catch {
    throw createInvalidRequestError("The arguments are not valid JSON.");
  }
  return parseInput(schema, rawInput);
}
