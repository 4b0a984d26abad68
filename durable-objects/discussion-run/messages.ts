import type { RunConfig } from "../../shared/api/panels/rpc.ts";
import type { PanelTurn } from "../../shared/api/panels/schemas.ts";
import {
  calculateFairShare,
  estimateTokens,
  estimateTotalTokens,
  sumNumbers,
  truncateToTokens,
} from "../../shared/server/models/tokens.ts";
import type { ModelMessage } from "../../shared/server/models/types.ts";
import { type CompletedDeliberationTurn, getParticipantConfig, getPrecedingTurns } from "./plan.ts";
import {
  buildFollowUpPrompt,
  buildOpeningPrompt,
  buildReviewPrompt,
  buildSynthesisPrompt,
  type PromptInput,
  type TurnTruncator,
} from "./prompts.ts";
import { buildReviewBallot } from "./review.ts";

const MIN_TURN_TOKENS = 100;

/** A compaction discards the provider's cache, so it must multiply the tokens per new turn by more than this. */
const MIN_COMPACTION_GAIN = 2;

/**
 * Describes the messages that one round adds to a participant's request. A completed deliberation turn never changes,
 * so a stored segment always renders to the same messages.
 */
export interface TranscriptSegment {
  /** The participant's previous turn, which is sent as an assistant message. Unset in the first segment. */
  replyIndex?: number;
  /** The indexes of the turns that the user message adds to the transcript. */
  turnIndexes: number[];
  /** The limit for each turn's text. Unset if no turn is truncated. */
  maxTurnTokens?: number;
}

/** The segments of each answered deliberation request, keyed by turn index. */
export type SegmentsByTurn = Record<number, TranscriptSegment[]>;

export interface TranscriptState {
  runConfig: RunConfig;
  topic: string;
  turns: PanelTurn[];
  segmentsByTurn: SegmentsByTurn;
}

export interface PanelTurnMessages {
  messages: ModelMessage[];
  /** Set for a deliberation turn. Must be stored with its reply, so that the next round can extend `messages`. */
  segments?: TranscriptSegment[];
}

type MessageRenderer = (truncateTurn: TurnTruncator) => ModelMessage[];

const createTurnTruncator =
  (maxTurnTokens = Number.POSITIVE_INFINITY): TurnTruncator =>
  (text) =>
    truncateToTokens(text, maxTurnTokens);

/**
 * Returns the tokens per turn at which the messages fit `maxTokens`, or undefined if they fit untruncated. If they do
 * not, it reserves an equal share for each of `futureTurnCount` turns, so that later rounds can be appended.
 */
function calculateTurnTokenLimit(renderMessages: MessageRenderer, maxTokens: number, futureTurnCount = 0) {
  const turnSizes: number[] = [];
  const messagesWithoutTurns = renderMessages((text) => {
    turnSizes.push(estimateTokens(text));
    return "";
  });
  const availableTokens = maxTokens - estimateTotalTokens(messagesWithoutTurns);
  if (sumNumbers(turnSizes) <= availableTokens) return undefined;
  const futureSizes = Array<number>(futureTurnCount).fill(Number.POSITIVE_INFINITY);
  return availableTokens > 0 ? calculateFairShare([...turnSizes, ...futureSizes], availableTokens) : 0;
}

/** Like `calculateTurnTokenLimit`, but exceeds `maxTokens` if necessary so that every turn is represented. */
function calculateOpeningTokenLimit(...parameters: Parameters<typeof calculateTurnTokenLimit>) {
  const limit = calculateTurnTokenLimit(...parameters);
  return limit === undefined ? undefined : Math.max(MIN_TURN_TOKENS, limit);
}

const listSegmentTurnIndexes = (segments: TranscriptSegment[]) =>
  segments.flatMap(({ replyIndex, turnIndexes }) => [replyIndex ?? [], turnIndexes].flat());

/** Renders the last of `segments`. */
function renderLastSegment(
  input: PromptInput,
  segments: TranscriptSegment[],
  truncateTurn: TurnTruncator,
): ModelMessage[] {
  const selectTurns = (indexes: number[]) => input.precedingTurns.filter(({ index }) => indexes.includes(index));
  const { replyIndex, turnIndexes } = segments.at(-1) as TranscriptSegment;
  const segmentInput = { ...input, precedingTurns: selectTurns(listSegmentTurnIndexes(segments)) };
  if (replyIndex === undefined) return [{ role: "user", text: buildOpeningPrompt(segmentInput, truncateTurn) }];
  const [reply] = selectTurns([replyIndex]) as [CompletedDeliberationTurn];
  return [
    { role: "assistant", text: truncateTurn(reply.text) },
    { role: "user", text: buildFollowUpPrompt(segmentInput, selectTurns(turnIndexes), truncateTurn) },
  ];
}

const renderSegments = (input: PromptInput, segments: TranscriptSegment[]) =>
  segments.flatMap(({ maxTurnTokens }, index) =>
    renderLastSegment(input, segments.slice(0, index + 1), createTurnTruncator(maxTurnTokens)),
  );

/**
 * Appends a segment to the participant's last answered request. Returns one segment with the whole transcript instead
 * if there is no such request, or if it leaves too few tokens for the new turns.
 */
function planSegments(
  { runConfig, segmentsByTurn }: TranscriptState,
  turn: PanelTurn,
  input: PromptInput,
  maxTokens: number,
): TranscriptSegment[] {
  const futureTurnCount = (runConfig.rounds - 1 - turn.round) * runConfig.participants.length;
  const precedingIndexes = input.precedingTurns.map(({ index }) => index);
  const opening: TranscriptSegment = { turnIndexes: precedingIndexes };
  opening.maxTurnTokens = calculateOpeningTokenLimit(
    (truncateTurn) => renderLastSegment(input, [opening], truncateTurn),
    maxTokens,
    futureTurnCount,
  );

  const replyIndex = input.precedingTurns.findLast(({ seat }) => seat === turn.seat)?.index;
  const previousSegments = replyIndex === undefined ? undefined : segmentsByTurn[replyIndex];
  if (!previousSegments) return [opening];
  const sentIndexes = listSegmentTurnIndexes(previousSegments);
  const turnIndexes = precedingIndexes.filter((index) => index !== replyIndex && !sentIndexes.includes(index));
  const followUp: TranscriptSegment = { replyIndex, turnIndexes };
  const segments = [...previousSegments, followUp];
  followUp.maxTurnTokens = calculateTurnTokenLimit(
    (truncateTurn) => renderLastSegment(input, segments, truncateTurn),
    maxTokens - estimateTotalTokens(renderSegments(input, previousSegments)),
    futureTurnCount,
  );
  const { maxTurnTokens: followUpLimit = Number.POSITIVE_INFINITY } = followUp;
  const { maxTurnTokens: openingLimit = Number.POSITIVE_INFINITY } = opening;
  return followUpLimit >= Math.max(MIN_TURN_TOKENS, openingLimit / MIN_COMPACTION_GAIN) ? segments : [opening];
}

/** Builds the messages for `turn`, truncating preceding turns to fit `maxTokens` where possible. */
export function buildPanelTurnMessages(state: TranscriptState, turn: PanelTurn, maxTokens: number): PanelTurnMessages {
  const { runConfig, topic, turns } = state;
  const precedingTurns = getPrecedingTurns(runConfig, turn, turns);
  const input = { template: getParticipantConfig(runConfig, turn).prompt, topic, precedingTurns };
  if (turn.step === "deliberation") {
    const segments = planSegments(state, turn, input, maxTokens);
    return { messages: renderSegments(input, segments), segments };
  }
  // A review does not extend the deliberation's messages, because they reveal each answer's author.
  const labels = runConfig.participants.map(({ label }) => label);
  const buildPrompt = (truncateTurn: TurnTruncator) =>
    turn.seat === null
      ? buildSynthesisPrompt(input, turns, truncateTurn)
      : buildReviewPrompt(
          { ...input, precedingTurns: buildReviewBallot(turn.seat, precedingTurns) },
          labels,
          truncateTurn,
        );
  const renderMessages: MessageRenderer = (truncateTurn) => [{ role: "user", text: buildPrompt(truncateTurn) }];
  return { messages: renderMessages(createTurnTruncator(calculateOpeningTokenLimit(renderMessages, maxTokens))) };
}
