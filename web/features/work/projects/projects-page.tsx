import { FolderKanban, Hash, Lock, Plus } from "lucide-react";
import { useState } from "react";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import { usePages } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { Badge, Button, EmptyState, List, Page, QueryView, Row } from "../../../ui/index.ts";
import { NewProjectDialog } from "./new-project.tsx";

function ProjectProgress({
  counts: { open: openCount, started: startedCount, finished: finishedCount },
}: {
  counts: Project["task_counts"];
}) {
  const getWidthStyle = (count: number) => ({ width: `${(100 * count) / (openCount + finishedCount || 1)}%` });
  return (
    <span className="flex items-center gap-3 text-muted text-xs tabular-nums">
      {finishedCount} of {openCount + finishedCount} finished
      <span className="flex h-1.5 w-24 overflow-hidden rounded-full bg-hover max-sm:hidden">
        <span className="bg-accent-solid" style={getWidthStyle(finishedCount)} />
        <span className="bg-accent-solid opacity-35" style={getWidthStyle(startedCount)} />
      </span>
    </span>
  );
}

export function ProjectsPage() {
  const { id, hasRole } = useWorkspace();
  const [isCreating, setIsCreating] = useState(false);
  const projectsQuery = usePages("GET W/projects", { include_archived: true }, { live: ["projects", "tasks"] });
  const createButton = hasRole("member") && (
    <Button size="sm" icon={Plus} onClick={() => setIsCreating(true)}>
      New Project
    </Button>
  );
  return (
    <Page title="Projects" width="wide" actions={createButton}>
      <QueryView
        query={projectsQuery}
        empty={
          <EmptyState icon={FolderKanban} title="No Projects yet" action={createButton}>
            A Project holds Tasks and Documents, and decides who sees them.
          </EmptyState>
        }
      >
        {(projects) => (
          <List>
            {projects.map((project) => (
              <Row
                key={project.id}
                href={webPaths.project(id, project.key)}
                leading={project.visibility === "private" ? <Lock aria-label="Private" /> : <Hash />}
                title={project.name}
                description={project.description || project.key}
              >
                {project.archived_at && <Badge>Archived</Badge>}
                <ProjectProgress counts={project.task_counts} />
              </Row>
            ))}
          </List>
        )}
      </QueryView>
      {isCreating && <NewProjectDialog onClose={() => setIsCreating(false)} />}
    </Page>
  );
}
