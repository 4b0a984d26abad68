import { and, eq, isNotNull } from "drizzle-orm";
import { backlogLimits } from "../../../shared/api/import-export/limits.ts";
import type { Actor } from "../../actor/actor.ts";
import { defineTimerJob } from "../../actor/jobs.ts";
import { findMember, listActiveMembers } from "../access/members.ts";
import { canSeeProject } from "../access/projects.ts";
import type { MemberRow } from "../access/schema.ts";
import { projectMembers } from "../access/schema.ts";
import type { WorkspaceActor } from "../context.ts";
import { defineWorkspaceFeature } from "../feature.ts";
import { publishInvalidation } from "../realtime/invalidations.ts";
import { isSameName } from "../work/name-resolution.ts";
import { type TaskRow, tasks } from "../work/tasks/schema.ts";
import { updateTask } from "../work/tasks/store.ts";
import { pendingProjectRoles } from "./schema.ts";

export type TaskAssignment = Pick<TaskRow, "assigneeId" | "pendingAssignee">;

const matchesNameOrEmail = (member: MemberRow, name: string) =>
  isSameName(member.name, name) || isSameName(member.email ?? "", name);

/**
 * Returns a memoized resolver. It assigns a member only if a full name or e-mail address matches exactly one member and
 * that member can see the Project.
 */
export function createAssigneeResolver(workspace: Actor) {
  const members = listActiveMembers(workspace);
  const cache = new Map<string, TaskAssignment>();
  function resolveAssignee(projectId: string, names: string[]): TaskAssignment {
    const matches = names.map((name) => members.filter((member) => matchesNameOrEmail(member, name)));
    const [member] = matches.find((candidates) => candidates.length === 1) ?? [];
    return member && canSeeProject(workspace, member, projectId)
      ? { assigneeId: member.id, pendingAssignee: null }
      : { assigneeId: null, pendingAssignee: names[0] ?? null };
  }
  return (projectId: string, names: string[]) =>
    cache.getOrInsertComputed(JSON.stringify([projectId, names]), () => resolveAssignee(projectId, names));
}

/**
 * Assigns Tasks whose `pendingAssignee` now matches a member. Processes one batch per call so that joining stays fast
 * for any number of Tasks.
 */
function assignPendingTasks(workspace: WorkspaceActor): void {
  const { db } = workspace;
  const resolveAssignee = createAssigneeResolver(workspace);
  const pendingAssignees = db
    .selectDistinct({ name: tasks.pendingAssignee, projectId: tasks.projectId })
    .from(tasks)
    .where(isNotNull(tasks.pendingAssignee));
  let remainingCount: number = backlogLimits.rowsPerBatch;
  for (const { name, projectId } of pendingAssignees.all()) {
    const assignment = resolveAssignee(projectId, [name ?? ""]);
    if (!assignment.assigneeId) continue;
    const condition = and(eq(tasks.pendingAssignee, name ?? ""), eq(tasks.projectId, projectId));
    const batch = db.select().from(tasks).where(condition).limit(remainingCount).all();
    for (const task of batch) updateTask(workspace, task, { ...assignment, updatedAt: task.updatedAt });
    publishInvalidation(workspace, "tasks", { projectId });
    remainingCount -= batch.length;
    if (remainingCount === 0) break;
  }
  if (remainingCount === 0) assigneeMatchTimer.schedule(workspace, "", workspace.now(), null);
}

const assigneeMatchTimer = defineTimerJob<WorkspaceActor>("assignees.match", assignPendingTasks);

function handleMemberJoined(workspace: WorkspaceActor, { membershipId }: { membershipId: string }): void {
  const { db } = workspace;
  const email = findMember(workspace, membershipId)?.email ?? "";
  for (const { projectId, role } of db
    .delete(pendingProjectRoles)
    .where(eq(pendingProjectRoles.email, email))
    .returning()
    .all()) {
    db.insert(projectMembers).values({ projectId, membershipId, role }).onConflictDoNothing().run();
  }
  assignPendingTasks(workspace);
}

export const pendingAssigneesFeature = defineWorkspaceFeature({
  jobs: [assigneeMatchTimer],
  listeners: [
    {
      "member.joined": handleMemberJoined,
      "member.changed": assignPendingTasks,
      "project.deleting": ({ db }, { projectId }) =>
        db.delete(pendingProjectRoles).where(eq(pendingProjectRoles.projectId, projectId)).run(),
    },
  ],
});
