import { useLocation } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { Checkbox, Dialog, Field, Form, Input, Textarea } from "../../../ui/index.ts";

export type ProjectFormValues = Record<"name" | "key" | "description" | "private", string>;

export const toProjectInput = (values: ProjectFormValues) =>
  ({
    name: values.name,
    description: values.description,
    visibility: values.private ? "private" : "workspace",
  }) as const;

export function ProjectFields({ project }: { project?: Project }) {
  return (
    <>
      <div className="grid grid-cols-[minmax(0,1fr)_7rem] gap-3">
        <Field label="Name">
          <Input
            name="name"
            required
            autoFocus={!project}
            maxLength={workLimits.projectNameChars}
            defaultValue={project?.name}
          />
        </Field>
        <Field label="Key">
          <Input
            name="key"
            disabled={!!project}
            defaultValue={project?.key}
            placeholder="Automatic"
            pattern="[A-Za-z][A-Za-z0-9]{1,7}"
            title="2 to 8 letters or digits, starting with a letter. It starts each Task's code and cannot be changed."
            className="uppercase placeholder:normal-case"
          />
        </Field>
      </div>
      <Field label="Description">
        <Textarea
          name="description"
          maxLength={workLimits.projectDescriptionChars}
          defaultValue={project?.description}
        />
      </Field>
      <Checkbox
        name="private"
        label="Private"
        hint="Only its members and the Workspace's admins see it."
        defaultChecked={project?.visibility === "private"}
      />
    </>
  );
}

export function NewProjectDialog({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const createProject = useWrite("POST W/projects", {
    onSuccess({ workspace_id, key }) {
      onClose();
      navigate(webPaths.project(workspace_id, key));
    },
  });
  return (
    <Dialog title="New Project" onClose={onClose}>
      <Form
        mutation={createProject}
        submitLabel="Create Project"
        onCancel={onClose}
        onSubmit={(values: ProjectFormValues) =>
          createProject.mutate({ ...toProjectInput(values), key: values.key || undefined })
        }
      >
        <ProjectFields />
      </Form>
    </Dialog>
  );
}
