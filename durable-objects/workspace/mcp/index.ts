import { eq } from "drizzle-orm";
import { getDirectoryDatabase } from "../../../shared/server/directory/database.ts";
import { connectedApps } from "../../../shared/server/directory/mcp/schema.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { requireActiveMember } from "../access/members.ts";
import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";

/** Deletes a removed member's connected app records. The apps already lost access when the membership ended. */
const deleteConnectedAppsJob = defineOutboxJob<WorkspaceActor, string>(
  "connected_apps.forget",
  async ({ env }, membershipId) => {
    await getDirectoryDatabase(env).delete(connectedApps).where(eq(connectedApps.membershipId, membershipId));
  },
);

export const mcpFeature = defineWorkspaceFeature({
  jobs: [deleteConnectedAppsJob],
  listeners: [
    {
      "member.removed": (workspace, { membershipId }) =>
        deleteConnectedAppsJob.enqueue(workspace, membershipId, membershipId),
    },
  ],
  calls: { getMemberRole: (workspace, membershipId) => requireActiveMember(workspace, membershipId).role },
});
