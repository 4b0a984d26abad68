import { and, eq, isNull, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { createAssistantCaller, hasRole } from "../../../shared/api/core/caller.ts";
import { createForbiddenError, RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { type ProjectRole, projectRoles } from "../../../shared/api/projects/schemas.ts";
import { type Actor, definePreparedStatements } from "../../actor/actor.ts";
import { buildInCondition, buildNotInCondition } from "../../sql/conditions.ts";
import { createRowFinder } from "../../sql/tables.ts";
import type { WorkspaceContext } from "../context.ts";
import { type ProjectRow, projectMembers, projects } from "./schema.ts";

/** The caller and member whose permissions apply. `WorkspaceContext` satisfies this type. */
export type AccessContext = Actor & Pick<WorkspaceContext, "caller" | "member">;

const memberRoleJoin = and(
  eq(projectMembers.projectId, projects.id),
  eq(projectMembers.membershipId, sql.placeholder("membershipId")),
);

const getStatements = definePreparedStatements((db) => ({
  findRole: db
    .select({ visibility: projects.visibility, role: projectMembers.role })
    .from(projects)
    .leftJoin(projectMembers, memberRoleJoin)
    .where(eq(projects.id, sql.placeholder("id")))
    .prepare(),
  listHidden: db
    .select({ id: projects.id })
    .from(projects)
    .leftJoin(projectMembers, memberRoleJoin)
    .where(and(sql`${projects.visibility} = 'private'`, isNull(projectMembers.role)))
    .prepare(),
}));

/**
 * Returns the Project with the given id. Does not check permissions; use `findVisibleProject` for a caller's request.
 */
export const findProjectById = createRowFinder(projects, projects.id);

/** Returns the caller's role in the Project, or undefined if it does not exist or is not visible to them. */
export function getProjectRole(context: AccessContext, projectId: string): ProjectRole | undefined {
  const { caller, member } = context;
  if (caller.grant.projectIds && !caller.grant.projectIds.includes(projectId)) return undefined;
  const row = getStatements(context).findRole.get({ id: projectId, membershipId: member.id });
  if (!row) return undefined;
  if (hasRole(member.role, "admin")) return "manager";
  const role = row.role ?? (row.visibility === "workspace" ? "contributor" : undefined);
  return role && member.role === "viewer" ? "viewer" : role;
}

/** Uses the permissions of `member`, not those of the current caller. */
export const canSeeProject = (workspace: Actor, member: WorkspaceContext["member"], projectId: string) =>
  getProjectRole({ ...workspace, member, caller: createAssistantCaller(workspace.name, member.id) }, projectId) !==
  undefined;

export const findVisibleProject = (context: AccessContext, id: string) =>
  getProjectRole(context, id) ? findProjectById(context, id) : undefined;

export const requireVisibleProject = (context: AccessContext, id: string) =>
  requireFound(findVisibleProject(context, id), "The Project");

function requireProjectRole(context: AccessContext, id: string, requiredRole: ProjectRole): ProjectRow {
  const actualRole = requireFound(getProjectRole(context, id), "The Project");
  const project = requireFound(findProjectById(context, id), "The Project");
  if (projectRoles.indexOf(actualRole) >= projectRoles.indexOf(requiredRole)) return project;
  throw createForbiddenError(`This needs the ${requiredRole} role in ${project.name}; yours is ${actualRole}.`);
}

export function requireWritableProject(context: AccessContext, id: string): ProjectRow {
  const project = requireProjectRole(context, id, "contributor");
  if (project.archivedAt !== null) throw new RequestError("conflict", `${project.name} is archived. Reopen it first.`);
  return project;
}

export const requireManagedProject = (context: AccessContext, id: string) => requireProjectRole(context, id, "manager");

/** Lists the private Projects that the member cannot see. */
export const listHiddenProjectIds = (context: AccessContext): string[] =>
  hasRole(context.member.role, "admin")
    ? []
    : getStatements(context)
        .listHidden.all({ membershipId: context.member.id })
        .map((row) => row.id);

/**
 * Builds a condition on a Project id `column`. NULL, meaning the whole Workspace, matches unless the credential is
 * Project-scoped.
 */
export function buildVisibleProjectCondition(context: AccessContext, column: SQLWrapper): SQL | undefined {
  const { projectIds } = context.caller.grant;
  return and(
    buildNotInCondition(column, listHiddenProjectIds(context)),
    // The unary plus stops SQLite from choosing an index for this filter over the index that provides the order.
    projectIds && buildInCondition(sql`+${column}`, projectIds),
  );
}
