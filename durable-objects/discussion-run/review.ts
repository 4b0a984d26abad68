import type { PanelTurn, ParticipantScore } from "../../shared/api/panels/schemas.ts";
import { dedupeByKey } from "../../shared/utilities/arrays.ts";
import type { CompletedDeliberationTurn } from "./plan.ts";

const LETTERS = "ABCDE";

/** Shorter labels, such as "A", are too likely to be ordinary words. */
const MIN_HIDDEN_LABEL_CHARS = 3;

export const getAnswerLetter = (index: number) => LETTERS.charAt(index);

/**
 * Returns the other participants' latest answers, rotated to start after `reviewerSeat`, so that across all ballots
 * each answer appears once at each index.
 */
export function buildReviewBallot(
  reviewerSeat: number,
  precedingTurns: CompletedDeliberationTurn[],
): CompletedDeliberationTurn[] {
  const latestTurns = dedupeByKey(precedingTurns, (turn) => turn.seat).sort((a, b) => a.seat - b.seat);
  return [
    ...latestTurns.filter(({ seat }) => seat > reviewerSeat),
    ...latestTurns.filter(({ seat }) => seat < reviewerSeat),
  ];
}

/** Participants mention their own and each other's labels, which would reveal an answer's author to a reviewer. */
export function redactParticipantLabels(text: string, labels: string[]): string {
  const names = labels.filter((label) => label.length >= MIN_HIDDEN_LABEL_CHARS).sort((a, b) => b.length - a.length);
  if (names.length === 0) return text;
  const namePattern = new RegExp(
    `(?<![\\p{L}\\p{N}])(?:${names.map(RegExp.escape).join("|")})(?![\\p{L}\\p{N}])`,
    "gu",
  );
  return text.replace(namePattern, "[a participant]");
}

/** Returns the seats, best first, or null unless the last ranking in `review` names each answer exactly once. */
export function parseReviewRanking(review: string, ballot: CompletedDeliberationTurn[]): number[] | null {
  const [, ...rankings] = review.split(/ranking\W{0,4}:/i);
  const [rankingText = ""] = (rankings.at(-1) ?? "").trim().split("\n\n");
  const seats = (rankingText.match(/\b[A-E]\b/g) ?? []).map((letter) => ballot[LETTERS.indexOf(letter)]?.seat);
  const isComplete = seats.length === ballot.length && ballot.every(({ seat }) => seats.includes(seat));
  return isComplete ? (seats as number[]) : null;
}

/** Computes a Borda count. It is averaged because a failed review leaves answers on different numbers of ballots. */
export function calculateReviewScores(turns: PanelTurn[]): ParticipantScore[] {
  const votes = turns.flatMap(({ ranking }) =>
    (ranking ?? []).map((seat, index, rankedSeats) => ({ seat, points: 1 - index / (rankedSeats.length - 1) })),
  );
  const scores = [...Map.groupBy(votes, (vote) => vote.seat)].map(([seat, seatVotes]) => ({
    seat,
    name: turns.find((turn) => turn.seat === seat)?.name ?? "",
    score: Math.round((seatVotes.reduce((sum, vote) => sum + vote.points, 0) / seatVotes.length) * 1000) / 1000,
    ballots: seatVotes.length,
  }));
  return scores.sort((a, b) => b.score - a.score || a.seat - b.seat);
}
