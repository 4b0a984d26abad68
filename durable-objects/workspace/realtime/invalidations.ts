import { type Caller, hasRole, type WorkspaceRole } from "../../../shared/api/core/caller.ts";
import { workLimits } from "../../../shared/api/work/limits.ts";
import type { Invalidation, RealtimeFrame } from "../../../shared/api/work/realtime.ts";
import { createRealtimeCursor } from "../../../shared/server/platform/realtime-cursor.ts";
import { type Actor, memoizePerInstance, type Viewer } from "../../actor/actor.ts";
import { appendEvent, deleteEventsBefore, type LoggedEvent, listEventsAfter } from "../../actor/event-log.ts";
import { closeUnauthorizedViewer } from "../../actor/viewers.ts";
import { findActiveMember } from "../access/members.ts";
import { getProjectRole } from "../access/projects.ts";

/**
 * Identifies what changed and who is notified. Each of `projectId`, `membershipId` and `role` restricts the audience.
 */
export interface InvalidationScope {
  id?: string;
  /** Only members who can see this Project. */
  projectId?: string | null;
  /** Only this member. */
  membershipId?: string | null;
  /** Only members with at least this role. */
  role?: WorkspaceRole;
}

type InvalidationEvent = LoggedEvent<InvalidationScope>;

export const getRealtimePosition = (workspace: Actor, caller: Caller, position: number) => ({
  cursor: createRealtimeCursor(workspace.env, caller, position),
  position,
});

/** Returns the invalidations in `events` that `caller` may receive, or undefined if `caller` is no longer a member. */
export function listVisibleInvalidations(
  workspace: Actor,
  caller: Caller,
  events: InvalidationEvent[],
): Invalidation[] | undefined {
  const member = findActiveMember(workspace, caller.membershipId);
  if (!member) return undefined;
  const invalidations = new Map<string, Invalidation>();
  for (const { subject: topic, data } of events) {
    const { id, projectId, membershipId, role = "viewer" } = data;
    if ((membershipId && membershipId !== member.id) || !hasRole(member.role, role)) continue;
    const isHidden = projectId
      ? !getProjectRole({ ...workspace, caller, member }, projectId)
      : id !== undefined && caller.grant.projectIds !== undefined;
    if (!isHidden) invalidations.set(`${topic} ${id} ${projectId}`, { topic, id, project_id: projectId ?? undefined });
  }
  return [...invalidations.values()];
}

export const sendRealtimeFrame = (viewer: Viewer, frame: RealtimeFrame) => viewer.send(JSON.stringify(frame));

function broadcastInvalidations(workspace: Actor, afterSequence: number): void {
  const viewersByCredential = Map.groupBy(
    workspace.getViewers(),
    ({ caller }) => `${caller.membershipId} ${caller.credential.id}`,
  );
  if (viewersByCredential.size === 0) return;
  const { events, cursor } = listEventsAfter<InvalidationScope>(workspace, afterSequence, 2 * workLimits.hintsKept);
  for (const sockets of viewersByCredential.values()) {
    const { caller } = sockets[0] as Viewer;
    const invalidations = listVisibleInvalidations(workspace, caller, events);
    if (!invalidations) sockets.forEach(closeUnauthorizedViewer);
    if (!invalidations?.length) continue;
    const realtimePosition = getRealtimePosition(workspace, caller, cursor);
    const hasGap = events[0]?.sequence !== afterSequence + 1;
    const frame: RealtimeFrame = hasGap
      ? { type: "baseline_required", ...realtimePosition }
      : { type: "hints", hints: invalidations, ...realtimePosition };
    for (const socket of sockets) sendRealtimeFrame(socket, frame);
  }
}

/** Batches the invalidations of one transaction into one frame. */
const getPendingBatch = memoizePerInstance((workspace) => {
  const batch = {
    afterSequence: Number.POSITIVE_INFINITY,
    flush() {
      const { afterSequence } = batch;
      batch.afterSequence = Number.POSITIVE_INFINITY;
      broadcastInvalidations(workspace, afterSequence);
    },
  };
  return batch;
});

/** Notifies the Workspace's viewers that data under `topic` changed, after the transaction commits. */
export function publishInvalidation(workspace: Actor, topic: string, scope: InvalidationScope = {}): void {
  const sequence = appendEvent(workspace, topic, scope);
  if (sequence % workLimits.hintsKept === 0) deleteEventsBefore(workspace, sequence - workLimits.hintsKept);
  const batch = getPendingBatch(workspace);
  batch.afterSequence = Math.min(batch.afterSequence, sequence - 1);
  workspace.afterCommit(batch.flush);
}
