import { useEffect } from "react";
import type { Project } from "../../../shared/api/projects/schemas.ts";
import { usePages } from "../../../shared/client/react/index.ts";

/** Fetches every page of `query`. Intended for short lists in menus, where pagination would hide options. */
function useAllPages<
  Query extends { hasNextPage: boolean; isFetching: boolean; isError: boolean; fetchNextPage(): unknown },
>(query: Query) {
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  return query;
}

export const useMembers = () =>
  useAllPages(usePages("GET W/members", { kind: "person", limit: 100 }, { live: ["members"] }));

export const useProjects = () => useAllPages(usePages("GET W/projects", { limit: 100 }, { live: ["projects"] }));

export const isProjectWritable = (project: Project | undefined) =>
  !!project && project.access !== "viewer" && !project.archived_at;
