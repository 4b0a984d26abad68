import { FolderKanban } from "lucide-react";
import { useState } from "react";
import { useLocation, useRoute } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import type { TaskPriority } from "../../../../shared/api/tasks/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Button,
  Dialog,
  EmptyState,
  ErrorState,
  Field,
  Form,
  Input,
  LoadingSkeleton,
  Select,
  SelectOptions,
  Textarea,
  toast,
  useDraft,
} from "../../../ui/index.ts";
import { NewProjectDialog } from "../projects/new-project.tsx";
import { isProjectWritable, useMembers, useProjects } from "../queries.ts";
import { priorityLabels } from "./task-indicators.tsx";

interface NewTaskDialogProps {
  statusId?: string;
  defaultsToSelf?: boolean;
  onClose(): void;
}

const emptyDraft = { title: "", description: "" };

function TaskForm({ projects, statusId, defaultsToSelf, onClose }: NewTaskDialogProps & { projects: Project[] }) {
  const workspace = useWorkspace();
  const [, navigate] = useLocation();
  const [, routeParams] = useRoute("/w/:workspace/:section/:name");
  const [projectId, setProjectId] = useState(
    (projects.find(({ key }) => key === routeParams?.name.split("-")[0]) ?? projects[0])?.id as string,
  );
  const [draft, setDraft] = useDraft(`new-task:${workspace.membershipId}`, emptyDraft);
  const [assignee, setAssignee] = useState(defaultsToSelf ? workspace.membershipId : "");
  const statuses = useRead("GET W/statuses", { project: projectId }, { live: ["statuses"] }).data?.items;
  const members = useMembers().data;
  const createTask = useWrite("POST W/tasks", {
    onSuccess({ code }) {
      toast(`Created ${code}`, { label: "Open", onClick: () => navigate(webPaths.task(workspace.id, code)) });
      setDraft(emptyDraft);
      onClose();
    },
  });

  const handleSubmit = ({ status, priority, due_on }: Record<"status" | "priority" | "due_on", string>) =>
    createTask.mutate({
      ...draft,
      project_id: projectId,
      status: status ?? statusId,
      priority: priority as TaskPriority,
      assignee: assignee || null,
      due_on: due_on || null,
    });

  return (
    <Form mutation={createTask} submitLabel="Create Task" onSubmit={handleSubmit} onCancel={onClose}>
      <Field label="Title">
        <Input
          autoFocus
          required
          dir="auto"
          maxLength={workLimits.titleChars}
          value={draft.title}
          onChange={(event) => setDraft({ ...draft, title: event.target.value })}
        />
      </Field>
      <Field label="Description">
        <Textarea
          dir="auto"
          placeholder="Markdown works here"
          value={draft.description}
          onChange={(event) => setDraft({ ...draft, description: event.target.value })}
        />
      </Field>
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-6">
        <Field label="Project" className="col-span-2 sm:col-span-3">
          <Select value={projectId} onChange={(event) => setProjectId(event.target.value)}>
            <SelectOptions items={projects} />
          </Select>
        </Field>
        <Field label="Assignee" className="sm:col-span-3">
          <Select value={assignee} onChange={(event) => setAssignee(event.target.value)}>
            <option value="">Unassigned</option>
            <SelectOptions items={members} />
          </Select>
        </Field>
        <Field label="Status" className="sm:col-span-2">
          <Select
            key={statuses && projectId}
            name="status"
            defaultValue={statusId ?? statuses?.find(({ category }) => category === "todo")?.id}
          >
            <SelectOptions items={statuses} />
          </Select>
        </Field>
        <Field label="Priority" className="sm:col-span-2">
          <Select name="priority" defaultValue="none">
            <SelectOptions items={priorityLabels} />
          </Select>
        </Field>
        <Field label="Due date" className="sm:col-span-2">
          <Input type="date" name="due_on" max="9999-12-31" />
        </Field>
      </div>
    </Form>
  );
}

/** The Project field defaults to the Project in the current route. */
export function NewTaskDialog(props: NewTaskDialogProps) {
  const { data, error, hasNextPage, refetch } = useProjects();
  const [isCreatingProject, setIsCreatingProject] = useState(false);
  const projects = hasNextPage ? undefined : data?.filter(isProjectWritable);
  if (isCreatingProject) return <NewProjectDialog onClose={props.onClose} />;
  return (
    <Dialog title="New Task" size="lg" onClose={props.onClose}>
      {!projects && (error ? <ErrorState error={error} onRetry={refetch} /> : <LoadingSkeleton />)}
      {projects?.length === 0 && (
        <EmptyState
          icon={FolderKanban}
          title="A Task needs a Project"
          action={
            <Button variant="primary" onClick={() => setIsCreatingProject(true)}>
              New Project
            </Button>
          }
        >
          There is none that you can add to yet.
        </EmptyState>
      )}
      {!!projects?.length && <TaskForm projects={projects} {...props} />}
    </Dialog>
  );
}
