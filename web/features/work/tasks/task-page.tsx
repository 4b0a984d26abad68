import { Archive, Link2, Trash2 } from "lucide-react";
import { useParams } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { Task } from "../../../../shared/api/tasks/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { Button, CopyButton, Menu, MenuItem, Notice, Page, QueryView, toast } from "../../../ui/index.ts";
import { AskButton } from "../ask-button.tsx";
import { TextEditor, TitleEditor } from "../editors.tsx";
import { isProjectWritable } from "../queries.ts";
import { TaskCodeEvidence } from "./code-evidence.tsx";
import { useReceiptToast } from "./mutations.ts";
import { TaskProperties } from "./properties.tsx";
import { TaskRelations } from "./relations.tsx";
import { TaskActivityTimeline } from "./timeline.tsx";

function TaskActions({ task, editable }: { task: Task; editable: boolean }) {
  const archiveTask = useWrite("POST W/tasks/{task}/archive", useReceiptToast());
  const trashTask = useWrite("POST W/tasks/{task}/trash", useReceiptToast());
  return (
    <>
      <AskButton
        label={task.code}
        context={{
          surface: "task",
          project: { kind: "project", id: task.project_id },
          active_entity: { kind: "task", id: task.id },
        }}
      />
      <CopyButton icon={Link2} label="Copy link" text={location.origin + webPaths.task(task.workspace_id, task.code)} />
      {editable && (
        <Menu>
          <MenuItem icon={Archive} onSelect={() => archiveTask.mutate({ task: task.id })}>
            Archive
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={() => trashTask.mutate({ task: task.id })}>
            Move to trash
          </MenuItem>
        </Menu>
      )}
    </>
  );
}

function TaskBody({ task, writable, editable }: { task: Task; writable: boolean; editable: boolean }) {
  const updateTitle = useWrite("PATCH W/tasks/{task}", { onError: toast.error });
  const updateDescription = useWrite("PATCH W/tasks/{task}");
  const restoreTask = useWrite("POST W/tasks/{task}/restore", useReceiptToast());
  return (
    <div className="grid grid-cols-1 items-start gap-x-12 gap-y-7 lg:grid-cols-[minmax(0,1fr)_16rem] lg:grid-rows-[auto_1fr]">
      <div className="grid grid-cols-1 gap-3">
        {task.lifecycle !== "active" && (
          <Notice
            tone="warning"
            action={
              writable && (
                <Button size="sm" onClick={() => restoreTask.mutate({ task: task.id })}>
                  Restore
                </Button>
              )
            }
          >
            This Task is {task.lifecycle === "archived" ? "archived" : "in the trash"}.
          </Notice>
        )}
        <TitleEditor
          value={task.title}
          onSave={editable ? (title) => updateTitle.mutateAsync({ task: task.id, title }) : undefined}
        />
        <TextEditor
          name="description"
          draftKey={`description:${task.id}`}
          value={task.description}
          mutation={updateDescription}
          onSave={
            editable
              ? (description) =>
                  updateDescription.mutateAsync({ task: task.id, description, expected_revision: task.revision })
              : undefined
          }
        />
      </div>
      <div className="grid grid-cols-1 gap-6 max-lg:border-y max-lg:py-5 lg:row-span-2">
        <TaskProperties task={task} editable={editable} />
        <TaskRelations task={task} editable={editable} />
      </div>
      <div className="grid grid-cols-1 gap-7">
        <TaskCodeEvidence task={task} />
        <TaskActivityTimeline task={task} editable={editable} />
      </div>
    </div>
  );
}

export function TaskPage() {
  const { code } = useParams<{ code: string }>();
  const query = useRead("GET W/tasks/{task}", { task: code });
  const task = query.error?.status === 404 ? undefined : query.data;
  const isWritable = isProjectWritable(
    useRead("GET W/projects/{project}", task ? { project: task.project.key } : null, { live: ["projects"] }).data,
  );
  const isEditable = isWritable && task?.lifecycle === "active";
  return (
    <Page
      title={task?.code ?? code}
      width="wide"
      parent={task && { label: task.project.name, href: webPaths.project(task.workspace_id, task.project.key) }}
      actions={task && <TaskActions task={task} editable={isEditable} />}
    >
      <QueryView query={query}>
        {(task) => <TaskBody key={task.id} task={task} writable={isWritable} editable={isEditable} />}
      </QueryView>
    </Page>
  );
}
