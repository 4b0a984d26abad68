import { useReducer } from "react";
import { isPanelRunFinished } from "../../../shared/api/panels/constants.ts";
import type { PanelRun, PanelRunFrame, PanelRunSummary, PanelTurn } from "../../../shared/api/panels/schemas.ts";
import { useRead, useSocket } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";

interface LiveRunState {
  cursor: number;
  summary?: PanelRunSummary;
  turns: Record<number, PanelTurn>;
}

function applyFrame(liveState: LiveRunState, frame: PanelRunFrame): LiveRunState {
  if (frame.type === "text") {
    const turn = liveState.turns[frame.turn];
    if (!turn) return liveState;
    const text = (turn.text ?? "").slice(0, frame.offset) + frame.text;
    return { ...liveState, turns: { ...liveState.turns, [turn.index]: { ...turn, text } } };
  }
  const nextState = { ...liveState, cursor: frame.cursor, turns: { ...liveState.turns } };
  for (const event of frame.events) {
    if ("run" in event) nextState.summary = event.run;
    else nextState.turns[event.turn.index] = event.turn;
  }
  return nextState;
}

/** Returns the run with each turn's streamed text. The socket is open only while the run is in progress. */
export function useRun(runId: string) {
  const workspace = useWorkspace();
  const query = useRead("GET /api/v1/discussions/runs/{run_id}", { run_id: runId });
  const [liveState, dispatchFrame] = useReducer(applyFrame, { cursor: 0, turns: {} });
  const isRunning = query.data !== undefined && !query.error && !isPanelRunFinished(query.data);
  useSocket("GET /api/v1/discussions/runs/{run_id}/socket", isRunning ? { run_id: runId } : null, {
    resume: () => ({ after: liveState.cursor, workspace_id: workspace.id }),
    onFrame(frame: PanelRunFrame) {
      dispatchFrame(frame);
      if (frame.type === "events" && frame.events.some((event) => "run" in event && isPanelRunFinished(event.run)))
        query.refetch();
    },
  });
  const liveSummary = isRunning && liveState.summary;
  const data: PanelRun | undefined = liveSummary
    ? { ...liveSummary, turns: Object.values(liveState.turns) }
    : query.data;
  return { data, error: query.error, refetch: query.refetch };
}
