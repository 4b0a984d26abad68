import { eq } from "drizzle-orm";
import { requireFound } from "../../../shared/api/core/errors.ts";
import { getDirectoryDatabase } from "../../../shared/server/directory/database.ts";
import { workspaces } from "../../../shared/server/directory/team/schema.ts";
import type { Actor } from "../../actor/actor.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { defineStoredValue } from "../../actor/key-value-store.ts";
import { toMemberView } from "../access/members.ts";
import { members } from "../access/schema.ts";
import type { WorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";

const storedProfile = defineStoredValue<{ name: string }>("profile");

export const getWorkspaceName = (workspace: Actor) => requireFound(storedProfile.get(workspace), "The Workspace").name;

const publishNameJob = defineOutboxJob<Actor, null>("workspace.publish_name", async (workspace) => {
  await getDirectoryDatabase(workspace.env)
    .update(workspaces)
    .set({ name: getWorkspaceName(workspace) })
    .where(eq(workspaces.id, workspace.name));
});

const toWorkspaceResponse = (context: WorkspaceContext) => ({
  id: context.name,
  name: getWorkspaceName(context),
  me: toMemberView(context.member),
});

export const workspaceProfileFeature = defineWorkspaceFeature({
  jobs: [publishNameJob],
  handlers: {
    "workspace.get": toWorkspaceResponse,
    "workspace.update"(context, { name }) {
      storedProfile.set(context, { name });
      publishNameJob.enqueue(context, "", null);
      publishInvalidation(context, "workspace");
      return toWorkspaceResponse(context);
    },
  },
  calls: {
    createWorkspace(workspace, { name, owner, sampleData }) {
      if (storedProfile.get(workspace)) return null;
      storedProfile.set(workspace, { name });
      workspace.db
        .insert(members)
        .values({ ...owner, createdAt: workspace.now() })
        .run();
      workspace.emitEvent("workspace.created", { ownerId: owner.id, sampleData });
      return null;
    },
  },
});
