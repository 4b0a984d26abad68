import type { ModelConfig } from "../../../shared/api/models/config.ts";
import { modelLimits } from "../../../shared/api/models/limits.ts";
import type { ConnectionTest, ProviderProblem } from "../../../shared/api/models/schemas.ts";
import { connectModel } from "../../../shared/server/models/connect.ts";
import { discoverModelConfig } from "../../../shared/server/models/discovery.ts";
import { createModelError } from "../../../shared/server/models/errors.ts";
import type { AgentPrompt } from "../../../shared/server/models/prompt.ts";
import { type AgentLoopResult, createMemoryJournal, runAgentLoop } from "../../../shared/server/models/tool-loop.ts";
import { type Model, ModelError } from "../../../shared/server/models/types.ts";
import type { Env } from "../../../shared/server/platform/env.ts";
import { describeModelError, diagnoseFirstRequest } from "./diagnosis.ts";

const TOOL_NAME = "get_test_code";
/** Appears only in the tool's result, so an answer that contains it has used the result. */
const TEST_CODE = "K7Q4";
/** Allows the model to repeat its call once. */
const MAX_STEPS = 3;

const testPrompt: AgentPrompt = {
  system: "This is a connection test. Use the tool, and answer briefly.",
  history: [],
  question: { role: "user", text: `Call ${TOOL_NAME} with the name "connection", then tell me the code it returns.` },
  tools: [
    {
      name: TOOL_NAME,
      description: "Read the code of a test.",
      parameters: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
    },
  ],
  getToolChoice: (steps) => (steps.length + 1 >= MAX_STEPS ? "none" : undefined),
};

interface ToolLoopOutcome {
  error?: ModelError;
  hasRejectedTools: boolean;
  hasCalledTool: boolean;
  hasUsedResult: boolean;
}

/** Returns the answer's text. Throws a `ModelError` if the loop ended without a complete answer. */
function requireAnswer(result: AgentLoopResult): string {
  if (result.state !== "answered")
    throw createModelError("model_rejected_request", "The model kept calling the tool instead of answering.");
  if (result.finish === "length")
    throw createModelError("model_context_exceeded", "The model reached its output limit. Raise max_output_tokens.");
  if (!result.text.trim()) throw createModelError("model_bad_response", "The model's answer was empty.");
  return result.text;
}

async function runToolLoop(env: Env, config: ModelConfig): Promise<ToolLoopOutcome> {
  const journal = createMemoryJournal();
  const outcome: ToolLoopOutcome = {
    hasRejectedTools: !config.supportsTools,
    hasCalledTool: false,
    hasUsedResult: false,
  };
  const model = connectModel(env, config, {
    retries: 0,
    onFeatureRejected: (feature) => (outcome.hasRejectedTools ||= feature === "tools"),
  });
  const streamWithTimeout: Model["stream"] = (request, onText) =>
    model.stream({ ...request, signal: AbortSignal.timeout(modelLimits.testMs) }, onText);
  try {
    const result = await runAgentLoop({
      model: { config, stream: streamWithTimeout },
      journal,
      signal: new AbortController().signal,
      maxSteps: MAX_STEPS,
      prompt: testPrompt,
      callTool: async ({ name }) =>
        name === TOOL_NAME ? { text: JSON.stringify({ code: TEST_CODE }) } : { text: "No such tool.", failed: true },
      emitText() {},
    });
    outcome.hasUsedResult = requireAnswer(result).includes(TEST_CODE);
  } catch (error) {
    if (error instanceof ModelError) outcome.error = error;
    else if (Object(error).name === "TimeoutError") outcome.error = createModelError("model_stalled");
    else throw error;
  }
  return { ...outcome, hasCalledTool: journal.getSteps().length > 0 };
}

type Verdict = Pick<ConnectionTest, "problem" | "failed_step" | "warning" | "supports_tools">;

const createPassVerdict = (supportsTools: boolean, warning: string | null): Verdict => ({
  problem: null,
  failed_step: null,
  warning,
  supports_tools: supportsTools,
});

const createFailureVerdict = (failedStep: Verdict["failed_step"], problem: ProviderProblem): Verdict => ({
  problem,
  failed_step: failedStep,
  warning: null,
  supports_tools: null,
});

const TOOLS_REJECTED_VERDICT = createPassVerdict(false, "This model cannot call tools, according to its provider.");

async function evaluateModel(env: Env, config: ModelConfig): Promise<Verdict> {
  // Tools are offered even if an explicit setting disables them, so that the test can report that they work.
  const supportsTools = config.supportsTools || !config.presetFields?.includes("supportsTools");
  const { error, hasRejectedTools, hasCalledTool, hasUsedResult } = await runToolLoop(env, {
    ...config,
    supportsTools,
  });
  if (!error) {
    if (hasRejectedTools) return TOOLS_REJECTED_VERDICT;
    if (!hasCalledTool)
      return createPassVerdict(false, "This model cannot call tools: it answered without calling the test's tool.");
    return createPassVerdict(true, hasUsedResult ? null : "The model called the tool, but ignored its result.");
  }

  if (hasCalledTool) {
    const problem = describeModelError(error, config);
    const message = `The model called a tool, but the step after the tool's result failed. ${problem.message}`;
    // With tools disabled, no request ever reaches this step.
    if (!config.supportsTools) return createPassVerdict(false, message);
    return createFailureVerdict("tool_result", { ...problem, message });
  }

  // A provider can reject tools in words that no pattern recognises.
  if (error.code === "model_rejected_request" && !hasRejectedTools) {
    const outcomeWithoutTools = await runToolLoop(env, { ...config, supportsTools: false });
    if (!outcomeWithoutTools.error) return TOOLS_REJECTED_VERDICT;
  }
  return createFailureVerdict("first_request", await diagnoseFirstRequest(env, config, error));
}

/** Makes the model call a tool and answer from its result, through the tool loop that Discuss uses. */
export async function testConnection(env: Env, draftConfig: ModelConfig): Promise<ConnectionTest> {
  const config = await discoverModelConfig(env, draftConfig);
  const startedAt = Date.now();
  const verdict = await evaluateModel(env, config);
  return {
    ok: !verdict.problem,
    ...verdict,
    supports_images: verdict.problem ? null : config.supportsImages,
    context_tokens: verdict.problem ? null : config.contextTokens,
    latency_ms: Date.now() - startedAt,
  };
}
