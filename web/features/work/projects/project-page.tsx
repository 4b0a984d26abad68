import { CircleDot, FilePlus, Plus, Settings, Upload } from "lucide-react";
import { useState } from "react";
import { useLocation, useParams, useSearchParams } from "wouter";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Button,
  ButtonLink,
  EmptyState,
  Menu,
  MenuItem,
  Notice,
  Page,
  QueryView,
  Select,
  SelectOptions,
  Tabs,
  useLocalStorage,
} from "../../../ui/index.ts";
import { ProjectActivity } from "../activity.tsx";
import { AskButton } from "../ask-button.tsx";
import { DocumentList } from "../documents/list.tsx";
import { NewDocumentDialog } from "../documents/new-document.tsx";
import { isProjectWritable, useMembers } from "../queries.ts";
import { NewTaskDialog } from "../tasks/new-task.tsx";
import { TaskSelectionProvider } from "../tasks/selection.tsx";
import type { TaskFilter } from "../tasks/task-list.tsx";
import { BoardColumn, StatusListGroup } from "./columns.tsx";

const viewOptions = [
  { value: "list", label: "List" },
  { value: "board", label: "Board" },
  { value: "documents", label: "Documents" },
  { value: "activity", label: "Activity" },
] as const;

/** The order of status categories in the list view: started Tasks come before unstarted ones. */
const listCategoryOrder = ["in_review", "in_progress", "todo", "backlog", "done"];

function TaskFilters({
  project,
  filter,
  onChange,
}: {
  project: Project;
  filter: TaskFilter;
  onChange(name: string, value: string): void;
}) {
  const members = useMembers().data;
  const labels = useRead("GET W/projects/{project}/labels", { project: project.id }, { live: ["tasks"] }).data?.items;
  const selectClasses = "w-36 [&>select]:h-7.5";
  return (
    <div className="flex gap-2 sm:ms-auto">
      <Select
        aria-label="Filter by assignee"
        className={selectClasses}
        value={filter.assignee ?? ""}
        onChange={(event) => onChange("assignee", event.target.value)}
      >
        <option value="">Anyone</option>
        <option value="none">Unassigned</option>
        <SelectOptions items={members} />
      </Select>
      {!!labels?.length && (
        <Select
          aria-label="Filter by label"
          className={selectClasses}
          value={filter.label ?? ""}
          onChange={(event) => onChange("label", event.target.value)}
        >
          <option value="">Any label</option>
          <SelectOptions items={labels} />
        </Select>
      )}
    </div>
  );
}

interface ProjectTasksProps {
  project: Project;
  isBoard: boolean;
  filter: TaskFilter;
  onAdd(statusId?: string): void;
}

function ProjectTasks({ project, isBoard, filter, onAdd }: ProjectTasksProps) {
  const { buildPath } = useWorkspace();
  const statusesQuery = useRead("GET W/statuses", { project: project.id }, { live: ["statuses", "tasks"] });
  const columnProps = { filter, editable: isProjectWritable(project), onAdd };
  if (!isBoard && project.task_counts.open + project.task_counts.finished === 0) {
    const emptyStateActions = (
      <>
        <Button variant="primary" onClick={() => onAdd()}>
          Create a Task
        </Button>
        <ButtonLink href={buildPath(`/settings/import?project=${project.id}`)}>Import a backlog</ButtonLink>
      </>
    );
    return (
      <EmptyState icon={CircleDot} title="No Tasks yet" action={columnProps.editable && emptyStateActions}>
        {project.description}
      </EmptyState>
    );
  }
  return (
    <TaskSelectionProvider query={{ project_ids: [project.id] }}>
      <QueryView query={statusesQuery}>
        {({ items }) =>
          isBoard ? (
            <div className="flex min-h-0 flex-1 gap-2.5 overflow-x-auto p-3">
              {items.map((status) => (
                <BoardColumn key={status.id} status={status} {...columnProps} />
              ))}
            </div>
          ) : (
            items
              .filter((status) => status.task_count)
              .sort((a, b) => listCategoryOrder.indexOf(a.category) - listCategoryOrder.indexOf(b.category))
              .map((status) => <StatusListGroup key={status.id} status={status} {...columnProps} />)
          )
        }
      </QueryView>
    </TaskSelectionProvider>
  );
}

export function ProjectPage() {
  const { key } = useParams<{ key: string }>();
  const { buildPath } = useWorkspace();
  const [, navigate] = useLocation();
  const [params, setParams] = useSearchParams();
  const [layout, setLayout] = useLocalStorage("project-layout");
  const [createDialog, setCreateDialog] = useState<{ statusId?: string } | "document">();
  const query = useRead("GET W/projects/{project}", { project: key }, { live: ["projects", "tasks"] });
  const project = query.error?.status === 404 ? undefined : query.data;
  const view = viewOptions.find(({ value }) => value === (params.get("view") ?? layout))?.value ?? "list";
  const isTaskView = view === "list" || view === "board";
  const filter = {
    project: project?.id,
    assignee: params.get("assignee") || undefined,
    label: params.get("label") || undefined,
  };

  function setSearchParam(name: string, value: string) {
    if (name === "view" && (value === "list" || value === "board")) setLayout(value);
    setParams({ ...Object.fromEntries(params), [name]: value }, { replace: true });
  }

  const actions = project && (
    <>
      <AskButton label={project.name} context={{ surface: "project", project: { kind: "project", id: project.id } }} />
      {isProjectWritable(project) && (
        <Button
          size="sm"
          icon={view === "documents" ? FilePlus : Plus}
          onClick={() => setCreateDialog(view === "documents" ? "document" : {})}
        >
          <span className="max-sm:sr-only">{view === "documents" ? "New Document" : "New Task"}</span>
        </Button>
      )}
      <Menu>
        <MenuItem icon={Settings} onSelect={() => navigate(buildPath(`/projects/${project.key}/settings`))}>
          Project settings
        </MenuItem>
        {isProjectWritable(project) && (
          <MenuItem icon={Upload} onSelect={() => navigate(buildPath(`/settings/import?project=${project.id}`))}>
            Import
          </MenuItem>
        )}
      </Menu>
    </>
  );
  const toolbar = project && (
    <>
      <Tabs label="View" value={view} options={viewOptions} onChange={(value) => setSearchParam("view", value)} />
      {isTaskView && <TaskFilters project={project} filter={filter} onChange={setSearchParam} />}
    </>
  );
  return (
    <Page title={project?.name ?? key} width={isTaskView ? "full" : "narrow"} actions={actions} toolbar={toolbar}>
      {project?.archived_at && (
        <Notice tone="warning" className={isTaskView ? "m-3" : undefined}>
          This Project is archived, so it is read-only.
        </Notice>
      )}
      <QueryView query={query}>
        {(project) => (
          <>
            {isTaskView && (
              <ProjectTasks
                key={project.id}
                project={project}
                isBoard={view === "board"}
                filter={filter}
                onAdd={(statusId) => setCreateDialog({ statusId })}
              />
            )}
            {view === "documents" && <DocumentList project={project.id} />}
            {view === "activity" && <ProjectActivity project={project.id} />}
          </>
        )}
      </QueryView>
      {createDialog === "document" ? (
        <NewDocumentDialog projectId={project?.id} onClose={() => setCreateDialog(undefined)} />
      ) : (
        createDialog && <NewTaskDialog {...createDialog} onClose={() => setCreateDialog(undefined)} />
      )}
    </Page>
  );
}
