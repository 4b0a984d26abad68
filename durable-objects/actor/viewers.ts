import { socketCloseCodes } from "../../shared/api/core/close-codes.ts";
import type { Actor, Viewer } from "./actor.ts";
import { defineTimerJob } from "./jobs.ts";

/** Sends `frame` to every viewer after the current transaction commits. */
export function broadcastFrame(actor: Actor, frame: object): void {
  actor.afterCommit(() => {
    let serializedFrame: string | undefined;
    for (const viewer of actor.getViewers()) {
      serializedFrame ??= JSON.stringify(frame);
      viewer.send(serializedFrame);
    }
  });
}

export const closeUnauthorizedViewer = (viewer: Viewer) => viewer.close(socketCloseCodes.accessEnded, "Access ended");

/** Closes the sockets of the membership or credential with `id`, or all sockets if `id` is omitted. */
export function closeViewers(actor: Actor, id?: string): void {
  for (const viewer of [...actor.getViewers(id)]) closeUnauthorizedViewer(viewer);
}

export const isViewerExpired = (actor: Actor, viewer: Viewer) =>
  (viewer.caller.credential.expiresAt ?? Number.POSITIVE_INFINITY) <= actor.now();

export const viewerExpiryTimer = defineTimerJob("viewers.expire", (actor) => {
  for (const viewer of [...actor.getViewers()]) {
    if (isViewerExpired(actor, viewer)) closeUnauthorizedViewer(viewer);
    else scheduleViewerExpiry(actor, viewer);
  }
});

/**
 * Schedules the closing of `viewer` when its credential expires. All viewers share one timer, set to the earliest
 * expiry.
 */
export function scheduleViewerExpiry(actor: Actor, viewer: Viewer): void {
  const { expiresAt } = viewer.caller.credential;
  if (expiresAt !== undefined && expiresAt < (viewerExpiryTimer.getDueAt(actor, "") ?? Number.POSITIVE_INFINITY)) {
    viewerExpiryTimer.schedule(actor, "", expiresAt, null);
  }
}
