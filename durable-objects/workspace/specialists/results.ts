import { and, eq, type SQL } from "drizzle-orm";
import { createAssistantCaller } from "../../../shared/api/core/caller.ts";
import { defineOutboxJob } from "../../actor/jobs.ts";
import { getProjectRole } from "../access/projects.ts";
import { createWorkspaceContext, type WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { findMemberConversationStub } from "../member-conversations/index.ts";
import { reportedProjects } from "./results-schema.ts";

type ReportedProjectRow = typeof reportedProjects.$inferSelect;

const buildMemberCondition = (membershipId: string) => eq(reportedProjects.membershipId, membershipId);
const buildProjectCondition = (projectId: string) => eq(reportedProjects.projectId, projectId);

const deleteReportedProjects = ({ db }: WorkspaceActor, condition: SQL | undefined) =>
  void db.delete(reportedProjects).where(condition).run();

const withdrawResultsJob = defineOutboxJob(
  "time.withdraw_results",
  async (workspace: WorkspaceActor, { membershipId, projectId }: ReportedProjectRow) => {
    await findMemberConversationStub(workspace, membershipId)?.withdrawResults({ projectId });
  },
);

function withdrawInaccessibleResults(workspace: WorkspaceActor, condition: SQL): void {
  for (const row of workspace.db.select().from(reportedProjects).where(condition).all()) {
    const { membershipId, projectId } = row;
    if (
      getProjectRole(createWorkspaceContext(workspace, createAssistantCaller(workspace.name, membershipId)), projectId)
    )
      continue;
    deleteReportedProjects(workspace, and(buildMemberCondition(membershipId), buildProjectCondition(projectId)));
    withdrawResultsJob.enqueue(workspace, `${membershipId} ${projectId}`, row);
  }
}

/** Withdraws a specialist's result when its member loses access to a Project that it was derived from. */
export const specialistResultsFeature = defineWorkspaceFeature({
  calls: {
    watchProjects(workspace, { caller, projectIds }) {
      const context = createWorkspaceContext(workspace, caller);
      if (!projectIds.every((id) => getProjectRole(context, id))) return false;
      for (const projectId of projectIds) {
        const row = { membershipId: caller.membershipId, projectId };
        workspace.db.insert(reportedProjects).values(row).onConflictDoNothing().run();
      }
      return true;
    },
  },
  jobs: [withdrawResultsJob],
  listeners: [
    {
      "member.changed": (workspace, { membershipId }) =>
        withdrawInaccessibleResults(workspace, buildMemberCondition(membershipId)),
      "project.narrowed": (workspace, { projectId }) =>
        withdrawInaccessibleResults(workspace, buildProjectCondition(projectId)),
      "member.removed": (workspace, { membershipId }) =>
        deleteReportedProjects(workspace, buildMemberCondition(membershipId)),
      "project.deleting": (workspace, { projectId }) =>
        deleteReportedProjects(workspace, buildProjectCondition(projectId)),
    },
  ],
});
