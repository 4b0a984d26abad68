import type { ParticipantConfig, RunConfig } from "../../shared/api/panels/rpc.ts";
import type { PanelFailure, PanelTurn } from "../../shared/api/panels/schemas.ts";

export const panelFailureMessages = {
  cancelled: "The run was cancelled.",
  interrupted: "The server restarted each time this turn was tried.",
  turn_timeout: "The model did not finish within the time for one turn.",
  deliberation_timeout: "The time for deliberation had run out.",
  token_budget: "The token budget had run out.",
  no_model: "This voice's AI provider is no longer available.",
  empty_answer: "The model answered with no text.",
  invalid_ranking: "The review did not end with a ranking of every answer.",
  too_few_answers: "There were too few answers to compare.",
  no_deliberation: "No voice answered, so there was nothing to weigh.",
  internal_error: "Something went wrong on our side.",
};

export const createPanelFailure = (code: keyof typeof panelFailureMessages): PanelFailure => ({
  code,
  message: panelFailureMessages[code],
});

export const toPendingTurn = (
  turn: Pick<PanelTurn, "index" | "step" | "round" | "seat" | "name" | "model">,
): PanelTurn => ({
  ...turn,
  state: "pending",
  text: null,
  cut_short: false,
  ranking: null,
  error: null,
  started_at: null,
  duration_ms: null,
  usage: null,
});

export const getParticipantConfig = (runConfig: RunConfig, { seat }: Pick<PanelTurn, "seat">) =>
  (seat === null ? runConfig.synthesis : runConfig.participants[seat]) as ParticipantConfig;

/** Returns every turn of a run with `runConfig`, in execution order. */
export function planTurns(runConfig: RunConfig): PanelTurn[] {
  const createParticipantTurns = (step: PanelTurn["step"], round: number) =>
    runConfig.participants.map(({ label }, seat) => ({ step, round, seat, name: label }));
  return [
    ...Array.from({ length: runConfig.rounds }, (_, round) => createParticipantTurns("deliberation", round)).flat(),
    ...(runConfig.blindReview ? createParticipantTurns("review", 0) : []),
    ...(runConfig.synthesis ? [{ step: "synthesis" as const, round: 0, seat: null, name: "synthesis" }] : []),
  ].map((turn, index) =>
    toPendingTurn({ ...turn, index, model: getParticipantConfig(runConfig, turn).model?.model ?? "" }),
  );
}

export const isPanelTurnUnfinished = ({ state }: PanelTurn) => state === "pending" || state === "running";

/** Returns the turns to execute next, concurrently. */
export function getNextStageTurns(runConfig: RunConfig, turns: PanelTurn[]): PanelTurn[] {
  const unfinishedTurns = turns.filter(isPanelTurnUnfinished);
  const [firstTurn] = unfinishedTurns;
  if (runConfig.mode === "sequential") return unfinishedTurns.slice(0, 1);
  return unfinishedTurns.filter(({ step, round }) => step === firstTurn?.step && round === firstTurn.round);
}

export type CompletedDeliberationTurn = PanelTurn & { text: string; seat: number };

export const filterCompletedDeliberationTurns = (turns: PanelTurn[]) =>
  turns.filter((turn): turn is CompletedDeliberationTurn => turn.step === "deliberation" && turn.state === "completed");

/** Returns the completed deliberation turns that `turn` may see. A retried turn never sees turns planned after it. */
export const getPrecedingTurns = (runConfig: RunConfig, turn: PanelTurn, turns: PanelTurn[]) =>
  filterCompletedDeliberationTurns(turns).filter((candidate) =>
    turn.step === "deliberation" && runConfig.mode === "parallel"
      ? candidate.round < turn.round
      : candidate.index < turn.index,
  );
