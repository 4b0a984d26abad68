import { eq, isNotNull, sql } from "drizzle-orm";
import { RequestError, requireFound } from "../../../../shared/api/core/errors.ts";
import { createId } from "../../../../shared/api/core/ids.ts";
import { extractSearchWords } from "../../../../shared/api/core/search-text.ts";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import type { LookupCandidate } from "../../../../shared/api/search/schemas.ts";
import { formatNullableTimestamp, formatRowTimestamps } from "../../../../shared/utilities/time.ts";
import { type Actor, definePreparedStatements } from "../../../actor/actor.ts";
import { createRowFinder } from "../../../sql/tables.ts";
import {
  type AccessContext,
  buildVisibleProjectCondition,
  findProjectById,
  getProjectRole,
} from "../../access/projects.ts";
import { type ProjectRow, projectMembers, projects } from "../../access/schema.ts";
import { publishInvalidation } from "../../realtime/invalidations.ts";
import { filterByName, requireSingleMatch } from "../name-resolution.ts";
import { indexProject } from "../search-entries.ts";
import { statuses, taskCounts } from "./schema.ts";
import { isStartedCategory } from "./statuses.ts";

const getStatements = definePreparedStatements((db) => ({
  listTaskCounts: db
    .select({ count: taskCounts.count, category: statuses.category })
    .from(taskCounts)
    .innerJoin(statuses, eq(statuses.id, taskCounts.statusId))
    .where(eq(taskCounts.projectId, sql.placeholder("id")))
    .prepare(),
}));

const findByExactKey = createRowFinder(projects, projects.key);
const findProjectByKey = (workspace: Actor, key: string) => findByExactKey(workspace, key.toUpperCase());

export const listVisibleProjects = (context: AccessContext) =>
  context.db
    .select()
    .from(projects)
    .where(buildVisibleProjectCondition(context, projects.id))
    .orderBy(projects.key)
    .all();

export const listArchivedProjectIds = (workspace: Actor) =>
  workspace.db
    .select({ id: projects.id })
    .from(projects)
    .where(isNotNull(projects.archivedAt))
    .all()
    .map((row) => row.id);

export const toProjectCandidate = ({ id, key, name }: ProjectRow): LookupCandidate => ({
  id,
  label: name,
  locator: key,
  hint: key,
});

export function findProjectsByName(context: AccessContext, name: string): ProjectRow[] {
  const exactMatch = findProjectById(context, name) ?? findProjectByKey(context, name);
  if (exactMatch && getProjectRole(context, exactMatch.id)) return [exactMatch];
  return filterByName(listVisibleProjects(context), name, (project) => [project.name]);
}

/** Resolves `name`, which is an id, key or name, to a visible Project. */
export const resolveProject = (context: AccessContext, name: string) =>
  requireSingleMatch("Project", name, findProjectsByName(context, name), toProjectCandidate);

function generateProjectKey(workspace: Actor, name: string): string {
  const letters = extractSearchWords(name)
    .join("")
    .replace(/[^a-z]/g, "");
  const prefix = letters.length >= 2 ? letters.slice(0, 3).toUpperCase() : "PRJ";
  let key = prefix;
  for (let suffix = 2; findProjectByKey(workspace, key); suffix++) key = `${prefix}${suffix}`;
  return key;
}

type NewProject = Pick<ProjectRow, "name"> & Partial<Pick<ProjectRow, "key" | "description" | "visibility" | "sample">>;

export function createProject(workspace: Actor, managerId: string, fields: NewProject): ProjectRow {
  const key = fields.key?.toUpperCase() ?? generateProjectKey(workspace, fields.name);
  if (findProjectByKey(workspace, key)) throw new RequestError("conflict", `The key ${key} is taken. Choose another.`);
  const now = workspace.now();
  const project: ProjectRow = {
    id: createId("proj", now),
    key,
    name: fields.name,
    description: fields.description ?? "",
    visibility: fields.visibility ?? "workspace",
    sample: fields.sample ?? false,
    lastTaskNumber: 0,
    revision: 1,
    createdAt: now,
    updatedAt: now,
    archivedAt: null,
  };
  workspace.db.insert(projects).values(project).run();
  workspace.db.insert(projectMembers).values({ projectId: project.id, membershipId: managerId, role: "manager" }).run();
  indexProject(workspace, project);
  publishInvalidation(workspace, "projects", { id: project.id, projectId: project.id });
  return project;
}

type ProjectPatch = Partial<Pick<ProjectRow, "name" | "description" | "visibility" | "archivedAt" | "sample">>;

export function updateProject(workspace: Actor, before: ProjectRow, patch: ProjectPatch): ProjectRow {
  const changes = { ...patch, revision: before.revision + 1, updatedAt: workspace.now() };
  const project = workspace.db.update(projects).set(changes).where(eq(projects.id, before.id)).returning().get();
  indexProject(workspace, project);
  publishInvalidation(workspace, "projects", { id: project.id, projectId: project.id });
  // Members who just lost access need an invalidation that does not identify the Project.
  if (project.visibility !== before.visibility) publishInvalidation(workspace, "access");
  return project;
}

export function toProjectView(context: AccessContext, project: ProjectRow): Project {
  const counts = { open: 0, started: 0, finished: 0 };
  for (const { count, category } of getStatements(context).listTaskCounts.all({ id: project.id })) {
    counts[category === "done" ? "finished" : "open"] += count;
    if (isStartedCategory(category)) counts.started += count;
  }
  return {
    id: project.id,
    workspace_id: context.name,
    key: project.key,
    name: project.name,
    description: project.description,
    visibility: project.visibility,
    archived_at: formatNullableTimestamp(project.archivedAt),
    sample: project.sample,
    access: requireFound(getProjectRole(context, project.id), "The Project"),
    task_counts: counts,
    revision: project.revision,
    ...formatRowTimestamps(project),
  };
}
