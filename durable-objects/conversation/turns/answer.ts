import { addTokenUsage, zeroTokenUsage } from "../../../shared/api/billing/schemas.ts";
import { createId } from "../../../shared/api/core/ids.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { ModelConfig, TokenUsage } from "../../../shared/api/models/config.ts";
import { connectModel } from "../../../shared/server/models/connect.ts";
import { discoverModelConfig } from "../../../shared/server/models/discovery.ts";
import { estimateTokens } from "../../../shared/server/models/tokens.ts";
import {
  type AgentJournal,
  executePendingToolCalls,
  type JournalledToolCall,
  runAgentLoop,
} from "../../../shared/server/models/tool-loop.ts";
import type { Model } from "../../../shared/server/models/types.ts";
import { hashSha256 } from "../../../shared/server/platform/crypto.ts";
import { withAbortSignal } from "../../../shared/utilities/abort.ts";
import { escapeMarkdown } from "../../../shared/utilities/text.ts";
import type { CommandPlan, ToolCallPlan } from "../tool.ts";
import type { TurnContext } from "../turn-context.ts";
import {
  createFailedTurnResult,
  createTurnContext,
  STEP_SEPARATOR,
  type TurnAttempt,
  type TurnResult,
} from "./attempt.ts";
import { getVisibleCalls, groupCallsIntoSteps } from "./journal.ts";
import { getCallsClosedInTurn } from "./parts.ts";
import { buildTurnPrompt } from "./prompt/index.ts";
import type { ToolCallRecord } from "./schema.ts";
import { appendJournalStep, executeToolCall } from "./tool-calls.ts";

const createCompletedResult = (
  text: string,
  parts?: Extract<TurnResult, { state: "completed" }>["parts"],
): TurnResult => ({
  state: "completed",
  text,
  parts,
});

function addUsage(attempt: TurnAttempt, { providerId, model }: ModelConfig, addedUsage: TokenUsage): void {
  const calls = (attempt.usage?.calls ?? 0) + 1;
  attempt.usage = { providerId, model, calls, ...addTokenUsage(attempt.usage ?? zeroTokenUsage, addedUsage) };
}

function createLoopOptions(attempt: TurnAttempt) {
  const journal: AgentJournal = {
    getSteps: () => groupCallsIntoSteps(getVisibleCalls(attempt)),
    addStep(step) {
      appendJournalStep(attempt, step, "model");
      if (step.text) attempt.liveText.append(STEP_SEPARATOR);
    },
    // No-op: `closeCall` stores each result together with its outcome.
    saveResult() {},
  };
  return {
    journal,
    signal: attempt.controller.signal,
    callTool: (call: JournalledToolCall) => executeToolCall(attempt, call as ToolCallRecord),
  };
}

/** Joins the answers of the calls that finished in this turn. Used when no model generates the answer. */
function formatToolAnswers(attempt: TurnAttempt): string {
  const closedCalls = getCallsClosedInTurn(attempt).filter((call) => !call.outcome?.next);
  return closedCalls
    .map(({ outcome }) => outcome?.answer ?? escapeMarkdown(outcome?.summary ?? ""))
    .join(STEP_SEPARATOR);
}

/** Formats the receipts of the original turn. They are the whole answer when a direct change is regenerated. */
const formatPreviousReceipts = ({ row }: TurnAttempt) =>
  (row.previousReceipts ?? []).map(({ summary }) => `Already done: ${escapeMarkdown(summary)}.`).join(STEP_SEPARATOR);

function createWaitingResult(attempt: TurnAttempt): TurnResult {
  const pendingInteraction = attempt.journal.find((call) => call.waiting && !call.waiting.interactionId)?.waiting;
  if (!pendingInteraction)
    return createCompletedResult(
      `${formatToolAnswers(attempt)}${STEP_SEPARATOR}I will go on once you have decided the rest.`,
    );
  const defaultText = pendingInteraction.question
    ? escapeMarkdown(pendingInteraction.question.prompt)
    : "This needs your approval first.";
  return createCompletedResult(attempt.liveText.text.trim() || defaultText);
}

function journalPlannedCalls(attempt: TurnAttempt, { calls, review: needsReview }: ToolCallPlan): void {
  const plannedCalls = calls.map(({ tool, input }) => ({
    id: tool,
    name: tool,
    arguments: JSON.stringify(input),
    key: createId("call"),
  }));
  appendJournalStep(attempt, { text: "", calls: plannedCalls }, needsReview ? "proposed" : "parsed");
}

/**
 * Runs the calls of a direct request until they finish or wait. Returns undefined if the request was misparsed and the
 * model should answer instead.
 */
async function executePlan(attempt: TurnAttempt): Promise<TurnResult | undefined> {
  while (await executePendingToolCalls(createLoopOptions(attempt))) {
    const lastOutcome = attempt.journal.at(-1)?.outcome;
    if (lastOutcome?.shouldDeferToModel && attempt.admission?.model) return undefined;
    if (!lastOutcome?.next) return createCompletedResult(formatPreviousReceipts(attempt) || formatToolAnswers(attempt));
    journalPlannedCalls(attempt, lastOutcome.next);
  }
  return createWaitingResult(attempt);
}

function parseDirectRequest(turn: TurnContext): CommandPlan | undefined {
  const text = turn.request.content.trim();
  for (const plugin of turn.conversation.plugins) {
    const plan = plugin.parseCommand?.(turn, text);
    if (plan) return plan;
  }
  return undefined;
}

function createNoModelResult(attempt: TurnAttempt): TurnResult {
  if (attempt.isModelTurn)
    return createCompletedResult(formatToolAnswers(attempt) || "The model is no longer connected, so I cannot go on.");
  const suggestions = attempt.conversation.plugins.flatMap((plugin) => plugin.examples ?? []);
  const text =
    "No model is connected, so I can't answer that. An admin can connect one in Settings. Without one, I can do things like these:";
  return createCompletedResult(text, [{ type: "suggestions", suggestions }]);
}

/**
 * Wraps `model` to record the usage of every request. An interrupted stream reports no usage, so its token counts are
 * estimated.
 */
function withUsageMetering(attempt: TurnAttempt, model: Model): Model {
  return {
    config: model.config,
    async stream(request, onText) {
      const startOffset = attempt.liveText.length;
      try {
        const modelReply = await withAbortSignal(request.signal, model.stream(request, onText));
        addUsage(attempt, model.config, modelReply.usage);
        return modelReply;
      } catch (error) {
        const outputTokens = estimateTokens(attempt.liveText.text.slice(startOffset));
        const prompt = outputTokens > 0 ? [request.system, ...request.messages.map((message) => message.text)] : [];
        addUsage(attempt, model.config, { inputTokens: estimateTokens(prompt.join("")), outputTokens });
        throw error;
      }
    },
  };
}

const ANSWER_TOO_LONG = new Error(`The answer exceeded discussLimits.answerChars (${discussLimits.answerChars})`);

async function generateModelAnswer(attempt: TurnAttempt, admittedConfig: ModelConfig): Promise<TurnResult> {
  const { liveText, controller, conversation } = attempt;
  attempt.isModelTurn = true;
  const config = await withAbortSignal(controller.signal, discoverModelConfig(conversation.env, admittedConfig));
  const turn = { ...createTurnContext(attempt), model: config };
  try {
    const loopResult = await runAgentLoop({
      ...createLoopOptions(attempt),
      model: withUsageMetering(attempt, connectModel(conversation.env, config)),
      maxSteps: discussLimits.modelCallsPerTurn,
      prompt: await withAbortSignal(controller.signal, buildTurnPrompt(attempt, turn, config)),
      requestOptions: { temperature: attempt.admission?.agent?.temperature, cacheKey: hashSha256(conversation.name) },
      emitText(chunk) {
        if (controller.signal.aborted) return;
        liveText.append(chunk);
        if (liveText.length > discussLimits.answerChars) controller.abort(ANSWER_TOO_LONG);
      },
    });
    if (loopResult.state === "waiting") return createWaitingResult(attempt);
    if (loopResult.state === "out_of_steps") {
      return createFailedTurnResult("too_many_steps", "The model kept calling tools and gave no answer.", true);
    }
    const text = liveText.text.trim() || formatToolAnswers(attempt);
    if (text) return { state: "completed", text, isTruncated: loopResult.finish !== "stop" };
    const message =
      loopResult.finish === "length"
        ? "The model reached its output limit before it answered."
        : "The model gave no answer.";
    return createFailedTurnResult("model_empty_answer", message, true);
  } catch (error) {
    if (error === ANSWER_TOO_LONG) return { state: "completed", text: liveText.text, isTruncated: true };
    throw error;
  }
}

/** Produces the result of an admitted turn, resuming from the current state of its journal. */
export async function answerTurn(attempt: TurnAttempt): Promise<TurnResult> {
  const { admission, journal } = attempt;
  if (admission?.agentUnavailableReason) return createCompletedResult(escapeMarkdown(admission.agentUnavailableReason));
  const turn = createTurnContext(attempt);
  const plan = journal.length === 0 && !admission?.agent ? parseDirectRequest(turn) : undefined;
  if (plan && "reply" in plan) return createCompletedResult(plan.reply, plan.parts);
  if (plan) journalPlannedCalls(attempt, plan);
  const planResult = journal.length > 0 && !attempt.isModelTurn ? await executePlan(attempt) : undefined;
  if (planResult) return planResult;
  if (turn.model) return generateModelAnswer(attempt, turn.model);
  return (await executePendingToolCalls(createLoopOptions(attempt)))
    ? createNoModelResult(attempt)
    : createWaitingResult(attempt);
}
