import type { EntityReference } from "../discuss/parts.ts";

/** Builds the paths of the web app's pages. */
export const webPaths = {
  discuss: (workspaceId: string) => `/w/${workspaceId}/discuss`,
  message: (workspaceId: string, messageId: string) => `/w/${workspaceId}/discuss?message=${messageId}`,
  inbox: (workspaceId: string) => `/w/${workspaceId}/inbox`,
  task: (workspaceId: string, code: string) => `/w/${workspaceId}/tasks/${code}`,
  project: (workspaceId: string, key: string) => `/w/${workspaceId}/projects/${key}`,
  document: (workspaceId: string, id: string) => `/w/${workspaceId}/documents/${id}`,
  changeSet: (workspaceId: string, id: string) => `/w/${workspaceId}/proposals/${id}`,
  evidence: (workspaceId: string, id: string) => `/w/${workspaceId}/evidence/${id}`,
  run: (workspaceId: string, id: string) => `/w/${workspaceId}/panels/runs/${id}`,
  settings: (workspaceId: string, page: string) => `/w/${workspaceId}/settings/${page}`,
};

export function buildEntityPath(
  workspaceId: string,
  { kind, locator }: Pick<EntityReference, "kind" | "locator">,
): string | null {
  return kind === "user" || kind === "agent" ? null : webPaths[kind](workspaceId, locator);
}
