import { addTokenUsage, fromTokenUsageView, toTokenUsageView } from "../../shared/api/billing/schemas.ts";
import type { ModelConfig } from "../../shared/api/models/config.ts";
import { panelLimits } from "../../shared/api/panels/limits.ts";
import type { PanelFailure, PanelTurn } from "../../shared/api/panels/schemas.ts";
import { discoverModelConfig } from "../../shared/server/models/discovery.ts";
import { estimateTotalTokens } from "../../shared/server/models/tokens.ts";
import type { ModelReply } from "../../shared/server/models/types.ts";
import { sanitizeForStorage, truncateText } from "../../shared/utilities/text.ts";
import { formatTimestamp, SECOND } from "../../shared/utilities/time.ts";
import type { Actor } from "../actor/actor.ts";
import { buildPanelTurnMessages, type PanelTurnMessages, type TranscriptState } from "./messages.ts";
import { callPanelModel } from "./model-call.ts";
import {
  createPanelFailure,
  filterCompletedDeliberationTurns,
  getParticipantConfig,
  getPrecedingTurns,
  toPendingTurn,
} from "./plan.ts";
import { buildReviewBallot, parseReviewRanking } from "./review.ts";
import {
  getPanelTurnRow,
  listPanelTurns,
  type PanelRunProgress,
  parseRunObjectName,
  savePanelTurn,
  storedRunProgress,
  storedRunSummary,
  storedTranscriptSegments,
} from "./store.ts";
import { getLiveTurnTexts, scheduleRunBroadcast } from "./viewers.ts";

/** The share of a turn's token budget that its input may take. Preceding turns are truncated to fit it. */
const INPUT_BUDGET_SHARE = 0.7;

/** State shared by the turns that execute concurrently, as of the start of their stage. */
export interface PanelStage extends TranscriptState {
  turnCount: number;
  initialProgress: PanelRunProgress;
  signal: AbortSignal;
}

interface PreparedTurnRequest extends PanelTurnMessages {
  model: ModelConfig;
  maxOutputTokens: number;
  timeoutMs: number;
}

function getTurnTimeoutMs({ runConfig: { limits }, initialProgress }: PanelStage, turn: PanelTurn): number {
  const turnMs = (limits.turn_seconds ?? panelLimits.defaultTurnSeconds) * SECOND;
  const deliberationMs = (limits.deliberation_seconds ?? panelLimits.defaultDeliberationSeconds) * SECOND;
  return turn.step === "synthesis" ? turnMs : Math.min(turnMs, deliberationMs - initialProgress.spentMs);
}

function getTurnTokenBudget({ runConfig, initialProgress, turnCount }: PanelStage, turn: PanelTurn): number {
  const budget = runConfig.limits.tokens ?? Number.POSITIVE_INFINITY;
  const budgetShare = runConfig.synthesis && turn.step !== "synthesis" ? 1 - panelLimits.synthesisBudgetShare : 1;
  const usedTokens = initialProgress.calls.reduce((sum, call) => sum + call.inputTokens + call.outputTokens, 0);
  return Math.floor((budget * budgetShare - usedTokens) / turnCount);
}

const getTurnBallot = ({ runConfig, turns }: PanelStage, turn: PanelTurn) =>
  buildReviewBallot(turn.seat ?? 0, getPrecedingTurns(runConfig, turn, turns));

/** Returns the model request for `turn`, or the reason why the turn is skipped. */
async function prepareTurnRequest(
  actor: Actor,
  stage: PanelStage,
  turn: PanelTurn,
): Promise<PreparedTurnRequest | PanelFailure> {
  const { model: configuredModel } = getParticipantConfig(stage.runConfig, turn);
  if (turn.step === "synthesis" && filterCompletedDeliberationTurns(stage.turns).length === 0)
    return createPanelFailure("no_deliberation");
  if (turn.step === "review" && getTurnBallot(stage, turn).length < 2) return createPanelFailure("too_few_answers");
  if (!configuredModel) return createPanelFailure("no_model");
  const timeoutMs = getTurnTimeoutMs(stage, turn);
  if (timeoutMs <= 0) return createPanelFailure("deliberation_timeout");

  const model = await discoverModelConfig(actor.env, configuredModel);
  const tokenBudget = getTurnTokenBudget(stage, turn);
  const outputLimit = Math.min(model.maxOutputTokens, Math.floor(model.contextTokens / 2));
  const inputLimit = Math.min(model.contextTokens - outputLimit, tokenBudget * INPUT_BUDGET_SHARE);
  const { messages, segments } = buildPanelTurnMessages(stage, turn, inputLimit);
  const remainingTokens = tokenBudget - estimateTotalTokens(messages);
  if (remainingTokens < panelLimits.minOutputTokens) return createPanelFailure("token_budget");
  return { model, messages, segments, timeoutMs, maxOutputTokens: Math.min(outputLimit, remainingTokens) };
}

function evaluateReply(stage: PanelStage, turn: PanelTurn, reply: ModelReply | PanelFailure): Partial<PanelTurn> {
  if ("code" in reply) return { state: "failed", error: reply };
  const usage = toTokenUsageView(reply.usage);
  const text = sanitizeForStorage(truncateText(reply.text, panelLimits.turnChars));
  if (!text.trim()) return { state: "failed", error: createPanelFailure("empty_answer"), usage };
  const ranking = turn.step === "review" ? parseReviewRanking(text, getTurnBallot(stage, turn)) : null;
  if (turn.step === "review" && !ranking)
    return { state: "failed", error: createPanelFailure("invalid_ranking"), usage };
  const isTruncated = reply.finish !== "stop" || reply.text.length > panelLimits.turnChars;
  return { state: "completed", text, ranking, cut_short: isTruncated, usage };
}

/** Queues the synthesis again. A completed one is stored as a fallback in case the new one fails. */
export function requeueSynthesis(actor: Actor): void {
  const synthesis = listPanelTurns(actor).find((turn) => turn.step === "synthesis");
  if (!synthesis || synthesis.state === "pending") return;
  if (synthesis.state === "completed") storedRunProgress.update(actor, { previousSynthesis: synthesis });
  savePanelTurn(actor, toPendingTurn(synthesis));
}

function saveFinishedTurn(actor: Actor, turn: PanelTurn, request: PreparedTurnRequest): void {
  const { providerId, model } = request.model;
  const turnUsage = fromTokenUsageView(turn.usage);
  const usageEntry = { source: "panel" as const, providerId, model, calls: 1, ...turnUsage };
  const runUsage = addTokenUsage(fromTokenUsageView(storedRunSummary.get(actor).usage), turnUsage);
  savePanelTurn(actor, turn);
  storedRunProgress.update(actor, {
    calls: [...storedRunProgress.get(actor).calls, { ...usageEntry, failure: turn.error?.code }],
  });
  storedRunSummary.update(actor, { usage: toTokenUsageView(runUsage) });
  if (turn.state !== "completed") return;
  if (request.segments)
    storedTranscriptSegments.set(actor, { ...storedTranscriptSegments.get(actor), [turn.index]: request.segments });
  if (turn.step !== "synthesis") requeueSynthesis(actor);
}

/** Executes one turn and saves its result. Writes nothing after `stage.signal` is aborted. */
export async function executePanelTurn(actor: Actor, stage: PanelStage, plannedTurn: PanelTurn): Promise<void> {
  const commitChange = (applyChange: () => void) => {
    actor.transaction(applyChange);
    scheduleRunBroadcast(actor);
  };
  const { attempts: attemptCount } = getPanelTurnRow(actor, plannedTurn.index);
  if (attemptCount >= panelLimits.turnAttempts) {
    return commitChange(() =>
      savePanelTurn(actor, { ...plannedTurn, state: "failed", error: createPanelFailure("interrupted") }),
    );
  }
  const request = await prepareTurnRequest(actor, stage, plannedTurn);
  if (stage.signal.aborted) return;
  if ("code" in request)
    return commitChange(() =>
      savePanelTurn(actor, { ...toPendingTurn(plannedTurn), state: "skipped", error: request }),
    );

  const startedAt = actor.now();
  const turn: PanelTurn = {
    ...plannedTurn,
    state: "running",
    model: request.model.model,
    started_at: formatTimestamp(startedAt),
  };
  commitChange(() => savePanelTurn(actor, turn, attemptCount + 1));
  const { temperature, effort } = getParticipantConfig(stage.runConfig, turn);
  const { messages, maxOutputTokens } = request;
  const isExtensible = turn.step === "deliberation" && stage.runConfig.rounds > 1;
  const cacheKey = isExtensible ? `${parseRunObjectName(actor).runId}-${turn.seat}` : undefined;
  const textBuffer = { text: "" };
  getLiveTurnTexts(actor).set(turn.index, textBuffer);
  const reply = await callPanelModel(
    actor,
    request.model,
    { messages, cacheKey, temperature, effort, maxOutputTokens, signal: stage.signal },
    request.timeoutMs,
    (chunk) => {
      if (textBuffer.text.length < panelLimits.turnChars) textBuffer.text += chunk;
      scheduleRunBroadcast(actor);
    },
  );
  if (stage.signal.aborted) return;
  getLiveTurnTexts(actor).delete(turn.index);
  const finishedTurn = { ...turn, ...evaluateReply(stage, turn, reply), duration_ms: actor.now() - startedAt };
  commitChange(() => saveFinishedTurn(actor, finishedTurn, request));
}
