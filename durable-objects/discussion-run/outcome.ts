import type { PanelTurn } from "../../shared/api/panels/schemas.ts";
import { filterCompletedDeliberationTurns } from "./plan.ts";
import { calculateReviewScores } from "./review.ts";
import type { PanelRunOutcome } from "./store.ts";

export const createFailedOutcome = (error: PanelRunOutcome["error"]): PanelRunOutcome => ({
  status: "failed",
  outcome: "",
  outcome_source: null,
  degraded: false,
  error,
  review: null,
});

/** Derives the run's outcome from its finished `turns`. */
export function computeRunOutcome(turns: PanelTurn[]): PanelRunOutcome {
  const lastTurn = filterCompletedDeliberationTurns(turns).at(-1);
  if (!lastTurn) return createFailedOutcome(turns[0]?.error ?? null);
  const synthesis = turns.find((turn) => turn.step === "synthesis");
  const fallbackSource = synthesis ? "last_turn" : "single_turn";
  return {
    status: "completed",
    outcome: synthesis?.text ?? lastTurn.text,
    outcome_source: synthesis?.text ? "synthesis" : fallbackSource,
    degraded: turns.some((turn) => turn.state !== "completed" || turn.cut_short),
    error: null,
    review: turns.some((turn) => turn.step === "review") ? calculateReviewScores(turns) : null,
  };
}
