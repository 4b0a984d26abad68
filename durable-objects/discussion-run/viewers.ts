import { socketCloseCodes } from "../../shared/api/core/close-codes.ts";
import { panelLimits } from "../../shared/api/panels/limits.ts";
import { type PanelRunEvent, type PanelRunFrame, RUN_UNAVAILABLE_CLOSE_CODE } from "../../shared/api/panels/schemas.ts";
import { getWorkspaceStub } from "../../shared/server/platform/object-stubs.ts";
import { sleep } from "../../shared/utilities/time.ts";
import { type Actor, memoizePerInstance, type Viewer } from "../actor/actor.ts";
import { listEventsAfter } from "../actor/event-log.ts";
import type { ActorSocketHandlers } from "../actor/runtime.ts";
import {
  getPanelTurnRow,
  parseRunObjectName,
  RUN_EVENT_SUBJECT,
  storedRunProgress,
  storedRunSummary,
} from "./store.ts";

/** Exceeds the number of events that a run can log, including retries. */
const MAX_EVENT_COUNT = 10_000;

/** The text streamed so far by each running turn, by turn index. Never persisted. */
export const getLiveTurnTexts = memoizePerInstance(() => new Map<number, { text: string }>());

/** What each viewer has been sent. Lost on hibernation, after which the viewer is sent everything again. */
const viewerPositions = new WeakMap<Viewer, { cursor: number; offsets: Map<number, number> }>();

function sendPendingFrames(actor: Actor, viewer: Viewer, afterSequence = 0): void {
  const state = viewerPositions.getOrInsert(viewer, { cursor: afterSequence, offsets: new Map() });
  const sendFrame = (frame: PanelRunFrame) => viewer.send(JSON.stringify(frame));
  const page = listEventsAfter(actor, state.cursor, MAX_EVENT_COUNT);
  const latestSequences = new Map(page.events.map(({ subject, sequence }) => [subject, sequence]));
  const events = [...latestSequences].map(([subject, sequence]): PanelRunEvent => {
    if (subject === RUN_EVENT_SUBJECT) return { sequence, run: storedRunSummary.get(actor) };
    state.offsets.delete(Number(subject));
    return { sequence, turn: getPanelTurnRow(actor, Number(subject)).turn };
  });
  state.cursor = page.cursor;
  events.sort((a, b) => a.sequence - b.sequence);
  if (events.length > 0) sendFrame({ type: "events", events, cursor: page.cursor, has_more: false });
  for (const [turnIndex, { text }] of getLiveTurnTexts(actor)) {
    const offset = state.offsets.get(turnIndex) ?? 0;
    if (text.length > offset) sendFrame({ type: "text", turn: turnIndex, offset, text: text.slice(offset) });
    state.offsets.set(turnIndex, text.length);
  }
}

export const closeRunViewer = (viewer: Viewer) => viewer.close(RUN_UNAVAILABLE_CLOSE_CODE, "The run was not found");

const getBroadcastState = memoizePerInstance(() => ({ isSending: false, hasPendingChanges: false }));

/**
 * Permissions are stored in the Workspace and can change at any time, so they are checked before each batch of frames.
 */
async function sendBatches(actor: Actor): Promise<void> {
  const state = getBroadcastState(actor);
  const { workspaceId, runId } = parseRunObjectName(actor);
  state.isSending = true;
  try {
    while (state.hasPendingChanges && storedRunProgress.exists(actor)) {
      state.hasPendingChanges = false;
      const viewers = [...actor.getViewers()];
      const workspace = getWorkspaceStub(actor.env, workspaceId);
      const accessResults = await workspace.checkRunViewers({ runId, callers: viewers.map((viewer) => viewer.caller) });
      for (const [index, viewer] of viewers.entries()) {
        if (accessResults[index] && storedRunProgress.exists(actor)) sendPendingFrames(actor, viewer);
        else closeRunViewer(viewer);
      }
      await sleep(panelLimits.liveFrameMs);
    }
  } catch (error) {
    for (const viewer of [...actor.getViewers()]) viewer.close(socketCloseCodes.reconnect, "Reconnect to continue");
    throw error;
  } finally {
    state.isSending = false;
  }
}

/** Schedules a background update of all viewers. */
export function scheduleRunBroadcast(actor: Actor): void {
  const state = getBroadcastState(actor);
  if (state.hasPendingChanges && state.isSending) return;
  state.hasPendingChanges = [...actor.getViewers()].length > 0;
  if (state.hasPendingChanges && !state.isSending) actor.runInBackground("run.viewers", sendBatches(actor));
}

export const runSocketHandlers: ActorSocketHandlers<Actor> = {
  admit: (actor) => void storedRunSummary.get(actor),
  open: (actor, viewer, { after }) => sendPendingFrames(actor, viewer, Number(after)),
};
