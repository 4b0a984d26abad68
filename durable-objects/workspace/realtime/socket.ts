import { workLimits } from "../../../shared/api/work/limits.ts";
import { getLastEventSequence, listEventsAfter } from "../../actor/event-log.ts";
import type { ActorSocketHandlers } from "../../actor/runtime.ts";
import type { WorkspaceActor } from "../context.ts";
import { authorizeOperation } from "../execute.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import {
  getRealtimePosition,
  type InvalidationScope,
  listVisibleInvalidations,
  sendRealtimeFrame,
} from "./invalidations.ts";

export const workspaceSocketHandlers: ActorSocketHandlers<WorkspaceActor> = {
  admit: (workspace, { caller }) => void authorizeOperation(workspace, "realtime.socket", caller),

  open(workspace, viewer, params) {
    const position = getLastEventSequence(workspace);
    const afterSequence = (params.after as number | undefined) ?? position;
    const realtimePosition = getRealtimePosition(workspace, viewer.caller, position);
    if (afterSequence > position || position - afterSequence > workLimits.hintsKept) {
      sendRealtimeFrame(viewer, { type: "baseline_required", ...realtimePosition });
    } else {
      const { events } = listEventsAfter<InvalidationScope>(workspace, afterSequence, workLimits.hintsKept);
      const invalidations = listVisibleInvalidations(workspace, viewer.caller, events);
      if (invalidations?.length)
        sendRealtimeFrame(viewer, { type: "hints", hints: invalidations, ...realtimePosition });
    }
    sendRealtimeFrame(viewer, { type: "hello", ...realtimePosition });
  },
};

export const realtimeFeature = defineWorkspaceFeature({
  handlers: {
    "realtime.baseline": (context) => ({
      version: 1,
      scope: "workspace",
      ...getRealtimePosition(context, context.caller, getLastEventSequence(context)),
    }),
  },
});
