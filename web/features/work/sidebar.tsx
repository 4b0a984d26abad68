import { Hash, LayoutGrid, Lock } from "lucide-react";
import { useRead } from "../../../shared/client/react/index.ts";
import { NavGroup, NavLink, useWorkspace } from "../../shell/index.ts";

export function ProjectLinks() {
  const { buildPath } = useWorkspace();
  const projectsQuery = useRead("GET W/projects", { limit: 15 }, { live: ["projects"] });
  return (
    <NavGroup label="Projects">
      {projectsQuery.data?.items.map(({ id, key, name, visibility }) => (
        <NavLink
          key={id}
          href={buildPath(`/projects/${key}`)}
          label={name}
          icon={visibility === "private" ? Lock : Hash}
        />
      ))}
      <NavLink href={buildPath("/projects")} label="All Projects" icon={LayoutGrid} exact />
    </NavGroup>
  );
}
