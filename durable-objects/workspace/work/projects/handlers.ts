import { and, eq, gt, isNull } from "drizzle-orm";
import { requireFound, requireRevision } from "../../../../shared/api/core/errors.ts";
import { buildOptionalCondition, omitUndefinedFields } from "../../../sql/conditions.ts";
import { toPage } from "../../../sql/pagination.ts";
import { getMemberName } from "../../access/members.ts";
import { buildVisibleProjectCondition, requireManagedProject } from "../../access/projects.ts";
import { members, type ProjectRow, projectMembers, projects } from "../../access/schema.ts";
import type { WorkspaceContext } from "../../context.ts";
import { defineWorkspaceFeature } from "../../feature.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { resolveMember } from "../name-resolution.ts";
import { recordReceipt } from "../receipts/store.ts";
import { deleteProject } from "./deletion.ts";
import { projectLabels } from "./schema.ts";
import { createProject, resolveProject, toProjectView, updateProject } from "./store.ts";

const resolveManagedProject = (context: WorkspaceContext, name: string) =>
  requireManagedProject(context, resolveProject(context, name).id);

const recordProjectReceipt = (context: WorkspaceContext, { id, revision }: ProjectRow, tool: string, summary: string) =>
  recordReceipt(context, { tool, summary, resource_type: "project", resource_id: id, project_id: id, revision });

function publishRoleInvalidations(context: WorkspaceContext, projectId: string, membershipId: string): void {
  publishInvalidation(context, "projects", { id: projectId, projectId });
  publishInvalidation(context, "access", { membershipId });
}

export const projectFeature = defineWorkspaceFeature({
  handlers: {
    "project.list"(context, { include_archived, limit, cursor }) {
      const where = and(
        buildVisibleProjectCondition(context, projects.id),
        include_archived ? undefined : isNull(projects.archivedAt),
        buildOptionalCondition(cursor, (key) => gt(projects.key, key)),
      );
      const rows = context.db
        .select()
        .from(projects)
        .where(where)
        .orderBy(projects.key)
        .limit(limit + 1)
        .all();
      return toPage(
        rows,
        limit,
        (row) => row.key,
        (row) => toProjectView(context, row),
      );
    },

    "project.get": (context, { project }) => toProjectView(context, resolveProject(context, project)),

    "project.create"(context, fields) {
      const project = createProject(context, context.member.id, fields);
      const receipt = recordProjectReceipt(context, project, "project_create", `Created the Project ${project.name}`);
      return { ...toProjectView(context, project), receipt };
    },

    "project.update"(context, { project: name, archived, expected_revision, ...fields }) {
      const before = resolveManagedProject(context, name);
      requireRevision(before.name, before.revision, expected_revision);
      const archivedAt = (archived ?? before.archivedAt !== null) ? (before.archivedAt ?? context.now()) : null;
      const project = updateProject(context, before, { ...omitUndefinedFields(fields), archivedAt });
      if (project.visibility !== before.visibility) context.emitEvent("project.narrowed", { projectId: project.id });
      const verb = archivedAt === before.archivedAt ? "Changed" : archived ? "Archived" : "Reopened";
      const receipt = recordProjectReceipt(context, project, "project_update", `${verb} the Project ${project.name}`);
      return { ...toProjectView(context, project), receipt };
    },

    "project.delete"(context, { project: name, force }) {
      const project = resolveManagedProject(context, name);
      deleteProject(context, project, force);
      const entry = { tool: "project_delete", summary: `Deleted the Project ${project.name}` };
      const isPrivate = project.visibility === "private";
      return {
        receipt: recordReceipt(context, { ...entry, resource_type: "project", resource_id: project.id }, { isPrivate }),
      };
    },

    "project.member.list": (context, { project }) => ({
      items: context.db
        .select({ membership_id: members.id, name: members.name, role: projectMembers.role })
        .from(projectMembers)
        .innerJoin(members, eq(members.id, projectMembers.membershipId))
        .where(eq(projectMembers.projectId, resolveProject(context, project).id))
        .orderBy(members.name)
        .all(),
    }),

    "project.member.set"(context, { project: name, membership_id, role }) {
      const project = resolveManagedProject(context, name);
      const member = resolveMember(context, membership_id);
      context.db
        .insert(projectMembers)
        .values({ projectId: project.id, membershipId: member.id, role })
        .onConflictDoUpdate({ target: [projectMembers.projectId, projectMembers.membershipId], set: { role } })
        .run();
      publishRoleInvalidations(context, project.id, member.id);
      const receipt = recordProjectReceipt(
        context,
        project,
        "project_member_set",
        `Made ${member.name} a ${role} of ${project.name}`,
      );
      return { membership_id: member.id, name: member.name, role, receipt };
    },

    "project.member.remove"(context, { project: name, membership_id }) {
      const project = resolveManagedProject(context, name);
      const condition = and(eq(projectMembers.projectId, project.id), eq(projectMembers.membershipId, membership_id));
      requireFound(context.db.delete(projectMembers).where(condition).returning().get(), "That member's role");
      publishRoleInvalidations(context, project.id, membership_id);
      context.emitEvent("project.narrowed", { projectId: project.id });
      const summary = `Removed ${getMemberName(context, membership_id)} from ${project.name}`;
      return { receipt: recordProjectReceipt(context, project, "project_member_remove", summary) };
    },

    "label.list": (context, { project }) => ({
      items: context.db
        .select()
        .from(projectLabels)
        .where(eq(projectLabels.projectId, resolveProject(context, project).id))
        .orderBy(projectLabels.name)
        .all()
        .map((label) => label.name),
    }),
  },
  listeners: [
    {
      // A role change can change which private Projects the member sees.
      "member.changed": (workspace, { membershipId }) => publishInvalidation(workspace, "access", { membershipId }),
      "member.removed": ({ db }, { membershipId }) =>
        void db.delete(projectMembers).where(eq(projectMembers.membershipId, membershipId)).run(),
    },
  ],
});
