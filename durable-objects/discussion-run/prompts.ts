import { isKnownPlaceholder, type PanelTurn, PROMPT_PLACEHOLDER_PATTERN } from "../../shared/api/panels/schemas.ts";
import type { CompletedDeliberationTurn } from "./plan.ts";
import { calculateReviewScores, getAnswerLetter, redactParticipantLabels } from "./review.ts";

const DEFAULT_PERSONA = "You are a thoughtful member of a discussion.";

const DEFAULT_SYNTHESIS_TEMPLATE = `Weigh this deliberation into one outcome. Give a recommendation, and the strongest argument against it.

Topic:
{topic}

Deliberation:
{steps.deliberation}`;

const REVIEW_RESULT_TEMPLATE =
  "\n\nHow the participants ranked each other's answers, without knowing whose they were:\n{steps.review}";

const VIEW_INSTRUCTION = "Give your view.";

/** Returns the part of a turn's text to include. Called once for each occurrence of that turn in a prompt. */
export type TurnTruncator = (text: string) => string;

export interface PromptInput {
  /** The participant's persona, or the synthesis template. */
  template: string | null;
  topic: string;
  precedingTurns: CompletedDeliberationTurn[];
}

/** Substitutes in a single pass, so that braces inside a topic or a turn are not expanded. */
const fillTemplate = (template: string, valueGetters: Record<string, () => string>) =>
  template.replace(PROMPT_PLACEHOLDER_PATTERN, (placeholder, name: string) =>
    isKnownPlaceholder(name) ? (valueGetters[name]?.() ?? "") : placeholder,
  );

const formatTranscript = (turns: CompletedDeliberationTurn[], truncateTurn: TurnTruncator) =>
  turns.map(({ name, text }) => `${name}: ${truncateTurn(text)}`).join("\n");

const formatPersona = ({ template, topic, precedingTurns }: PromptInput, truncateTurn: TurnTruncator) =>
  fillTemplate(template || DEFAULT_PERSONA, {
    topic: () => topic,
    transcript: () => formatTranscript(precedingTurns, truncateTurn),
  });

export const buildOpeningPrompt = (input: PromptInput, truncateTurn: TurnTruncator) =>
  [
    formatPersona(input, truncateTurn),
    `Topic:\n${input.topic}`,
    `Discussion so far:\n${formatTranscript(input.precedingTurns, truncateTurn)}`,
    VIEW_INSTRUCTION,
  ].join("\n\n");

/** Repeats the persona only if it contains `{transcript}`, whose value differs in each round. */
export const buildFollowUpPrompt = (
  input: PromptInput,
  newTurns: CompletedDeliberationTurn[],
  truncateTurn: TurnTruncator,
) =>
  [
    input.template?.includes("{transcript}") && formatPersona(input, truncateTurn),
    newTurns.length > 0 && `New in the discussion:\n${formatTranscript(newTurns, truncateTurn)}`,
    VIEW_INSTRUCTION,
  ]
    .filter(Boolean)
    .join("\n\n");

/** `input.precedingTurns` is the reviewer's ballot. */
export function buildReviewPrompt(input: PromptInput, labels: string[], truncateTurn: TurnTruncator): string {
  const ballot = input.precedingTurns;
  const letters = ballot.map((_, index) => getAnswerLetter(index)).join(", ");
  return [
    formatPersona({ ...input, precedingTurns: [] }, truncateTurn),
    `Topic:\n${input.topic}`,
    ...ballot.map(
      ({ text }, index) => `Answer ${getAnswerLetter(index)}:\n${truncateTurn(redactParticipantLabels(text, labels))}`,
    ),
    `Compare these answers on their merits. Give your reasons first. End with one line that starts "RANKING:" and lists each of the letters ${letters} once, best first.`,
  ].join("\n\n");
}

export function buildSynthesisPrompt(
  { template, topic, precedingTurns }: PromptInput,
  turns: PanelTurn[],
  truncateTurn: TurnTruncator,
): string {
  const scores = calculateReviewScores(turns);
  const hasSeveralParticipants = turns.some(({ seat }) => seat === 1);
  return fillTemplate(template || DEFAULT_SYNTHESIS_TEMPLATE + (scores.length > 0 ? REVIEW_RESULT_TEMPLATE : ""), {
    topic: () => topic,
    "steps.deliberation": () =>
      hasSeveralParticipants
        ? formatTranscript(precedingTurns, truncateTurn)
        : precedingTurns.map(({ text }) => truncateTurn(text)).join("\n"),
    "steps.deliberation.last": () => truncateTurn(precedingTurns.at(-1)?.text ?? ""),
    "steps.review": () => scores.map(({ name, score }) => `${name}: ${score} out of 1`).join("\n"),
  });
}
