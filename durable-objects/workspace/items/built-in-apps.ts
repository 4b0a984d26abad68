import {
  type CapabilityResult,
  containersInputSchema,
  type ResourceView,
  readerInputSchema,
  toCapabilityPage,
} from "../../../shared/api/capabilities/schemas.ts";
import { hasRole } from "../../../shared/api/core/caller.ts";
import { createNotFoundError, RequestError } from "../../../shared/api/core/errors.ts";
import { parseInput } from "../../../shared/api/core/input.ts";
import { webPaths } from "../../../shared/api/core/links.ts";
import { extractAppId } from "../../../shared/api/items/ids.ts";
import type { PrefetchedReaderResult } from "../../../shared/api/items/rpc.ts";
import type { ResourceRef } from "../../../shared/api/items/schemas.ts";
import { getPrivateContainerRef } from "../../../shared/server/items/built-in.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import { type AccessContext, getProjectRole, requireVisibleProject } from "../access/projects.ts";
import { createWorkspaceContext } from "../context.ts";
import { defineWorkspaceFeature, type WorkspaceCallHandlers } from "../feature.ts";
import { getWorkspaceName } from "../team/profile.ts";
import { findVisibleDocument, requireVisibleDocument } from "../work/documents/store.ts";
import { matchesWordPrefixes } from "../work/name-resolution.ts";
import { requireStatus } from "../work/projects/statuses.ts";
import { listVisibleProjects } from "../work/projects/store.ts";
import { findVisibleTask, requireVisibleTask } from "../work/tasks/find.ts";

/** The container id for Documents that belong to no Project. */
export const WORKSPACE_CONTAINER_ID = "workspace";

const permissionsByRole = { viewer: "read", contributor: "write", manager: "admin" } as const;

const hasWorkspaceContainer = (context: AccessContext, appId: string) =>
  appId === "docs" && !context.caller.grant.projectIds;

function getContainerView(context: AccessContext, appId: string, id: string): ResourceView {
  const permission = hasRole(context.member.role, "member") ? "write" : "read";
  if (id === WORKSPACE_CONTAINER_ID && hasWorkspaceContainer(context, appId))
    return { title: getWorkspaceName(context), permission };
  if (id === getPrivateContainerRef(context.member.id).id && appId === "docs") return { title: "Private", permission };
  const project = requireVisibleProject(context, id);
  const role = project.archivedAt === null ? getProjectRole(context, id) : undefined;
  return { title: project.name, permission: permissionsByRole[role ?? "viewer"] };
}

function buildItemResult(
  context: AccessContext,
  ref: ResourceRef,
  containerId: string,
  view: Omit<ResourceView, "permission">,
  href: string,
) {
  const appId = extractAppId(ref.type);
  const { title, permission } = getContainerView(context, appId, containerId);
  const container = { ref: { type: `${appId}.project`, id: containerId }, title };
  return { data: { view: { ...view, ref, permission, container } }, links: [{ rel: "open" as const, href }] };
}

function readTask(context: AccessContext, name: string): CapabilityResult {
  const { id, code, title, projectId, statusId, resolution } = requireVisibleTask(context, name);
  const view = { title, context: code, status: requireStatus(context, statusId).label, done: resolution !== null };
  return buildItemResult(context, { type: "tasks.task", id }, projectId, view, webPaths.task(context.name, code));
}

function readDocument(context: AccessContext, id: string): CapabilityResult {
  const { title, projectId, ownerId } = requireVisibleDocument(context, id);
  const containerId = ownerId ? getPrivateContainerRef(ownerId).id : (projectId ?? WORKSPACE_CONTAINER_ID);
  const href = webPaths.document(context.name, id);
  return buildItemResult(context, { type: "docs.document", id }, containerId, { title }, href);
}

function listContainers(context: AccessContext, appId: string, input: unknown): CapabilityResult {
  const { query, cursor = "", limit } = parseInput(containersInputSchema, input);
  const workspaceContainers = hasWorkspaceContainer(context, appId)
    ? [{ id: WORKSPACE_CONTAINER_ID, name: getWorkspaceName(context) }]
    : [];
  const matchingContainers = [...listVisibleProjects(context), ...workspaceContainers]
    .filter(({ id, name }) => id > cursor && (!query || matchesWordPrefixes(query, name)))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const items = matchingContainers
    .slice(0, limit)
    .map(({ id, name }) => ({ ref: { type: `${appId}.project`, id }, title: name }));
  const nextCursor = (matchingContainers.length > limit && items.at(-1)?.ref.id) || null;
  return { data: { items, next: nextCursor }, page: toCapabilityPage(nextCursor) };
}

function executeQuery(context: AccessContext, capability: string, input: unknown): CapabilityResult {
  const appId = extractAppId(capability);
  if (capability === `${appId}.project.list`) return listContainers(context, appId, input);
  const { id } = parseInput(readerInputSchema, input);
  if (capability === `${appId}.project.read`) return { data: { view: getContainerView(context, appId, id) } };
  if (capability === "tasks.task.read") return readTask(context, id);
  if (capability === "docs.document.read") return readDocument(context, id);
  throw createNotFoundError("That Query");
}

/**
 * Returns the read results for an item and its container. Returns none on a `RequestError`, which the Query itself
 * reports later.
 */
export function prefetchReadResults(context: AccessContext, { type, id }: ResourceRef): PrefetchedReaderResult[] {
  const capability = `${type}.read`;
  try {
    const result = executeQuery(context, capability, { id });
    const { container } = (result.data as { view: ResourceView }).view;
    return [{ capability, id, result }, ...(container ? prefetchReadResults(context, container.ref) : [])];
  } catch (error) {
    if (error instanceof RequestError) return [];
    throw error;
  }
}

/** Checks built-in items only. Returns false for other items, whose apps control their visibility. */
export function isItemHidden(context: AccessContext, { type, id }: ResourceRef): boolean {
  if (type === "tasks.task") return !findVisibleTask(context, id);
  return type === "docs.document" && !findVisibleDocument(context, id);
}

/** Exposes Tasks and Documents as item providers. */
export const builtInAppsFeature = defineWorkspaceFeature({
  calls: {
    queryBuiltInApp: disableAutoTransaction<WorkspaceCallHandlers["queryBuiltInApp"]>(
      (workspace, { caller, capability, input }) =>
        executeQuery(createWorkspaceContext(workspace, caller), capability, input),
    ),
  },
});
