import type { ResourceRef } from "./schemas.ts";

const toRefSearchParams = (ref: ResourceRef) => new URLSearchParams({ type: ref.type, id: ref.id });

/** Builds the web app paths for the items of other apps. */
export const itemWebPaths = {
  apps: (workspaceId: string) => `/w/${workspaceId}/items`,
  container: (workspaceId: string, ref: ResourceRef) => `/w/${workspaceId}/items/container?${toRefSearchParams(ref)}`,
  item: (workspaceId: string, ref: ResourceRef) => `/w/${workspaceId}/items/item?${toRefSearchParams(ref)}`,
  message: (discussionPath: string, messageId: string) =>
    `${discussionPath}${discussionPath.includes("?") ? "&" : "?"}message=${messageId}`,
};
