import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";

const invalidateMembers = (workspace: WorkspaceActor) => publishInvalidation(workspace, "members");

/** Publishes invalidations so that open pages show member and billing changes without a reload. */
export const teamInvalidationsFeature = defineWorkspaceFeature({
  listeners: [
    {
      "member.joined": invalidateMembers,
      "member.changed": invalidateMembers,
      "member.removed": invalidateMembers,
      "billing.changed": (workspace) => publishInvalidation(workspace, "billing"),
      "credits.exhausted": (workspace) => publishInvalidation(workspace, "credits"),
    },
  ],
});
