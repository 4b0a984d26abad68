import { useState } from "react";
import { useLocation, useParams } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import type { Project } from "../../../../shared/api/projects/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Button,
  Card,
  Dialog,
  Field,
  Form,
  Input,
  List,
  Notice,
  Page,
  QueryView,
  Row,
  Section,
  toast,
} from "../../../ui/index.ts";
import { useReceiptToast } from "../tasks/mutations.ts";
import { ProjectMembers } from "./members.tsx";
import { ProjectFields, type ProjectFormValues, toProjectInput } from "./new-project.tsx";
import { ProjectStatuses } from "./statuses.tsx";

function GeneralSection({ project }: { project: Project }) {
  const updateProject = useWrite("PATCH W/projects/{project}", { onSuccess: () => toast("Saved") });
  const handleSubmit = (values: ProjectFormValues) =>
    updateProject.mutate({ project: project.id, ...toProjectInput(values), expected_revision: project.revision });
  const isManager = project.access === "manager";
  return (
    <Section title="General">
      <Card>
        <Form
          key={project.revision}
          mutation={updateProject}
          submitLabel={isManager ? "Save" : undefined}
          onSubmit={handleSubmit}
        >
          <fieldset disabled={!isManager} className="grid min-w-0 gap-4">
            <ProjectFields project={project} />
          </fieldset>
        </Form>
      </Card>
    </Section>
  );
}

function ArchiveAndDeleteSection({ project }: { project: Project }) {
  const { buildPath } = useWorkspace();
  const [, navigate] = useLocation();
  const [isConfirmingDelete, setIsConfirmingDelete] = useState(false);
  const archiveProject = useWrite("PATCH W/projects/{project}", useReceiptToast());
  const deleteProject = useWrite("DELETE W/projects/{project}", { onSuccess: () => navigate(buildPath("/projects")) });
  return (
    <Section title="Archive or delete">
      <List>
        <Row
          title={project.archived_at ? "Reopen" : "Archive"}
          description="An archived Project is read-only, and left out of lists and search."
        >
          <Button
            size="sm"
            busy={archiveProject.isPending}
            onClick={() => archiveProject.mutate({ project: project.id, archived: !project.archived_at })}
          >
            {project.archived_at ? "Reopen" : "Archive"} Project
          </Button>
        </Row>
        <Row title="Delete" description="Its Tasks, Documents and everything else in it go for good.">
          <Button size="sm" variant="danger" onClick={() => setIsConfirmingDelete(true)}>
            Delete Project
          </Button>
        </Row>
      </List>
      {isConfirmingDelete && (
        <Dialog
          title={`Delete ${project.name}?`}
          description="This cannot be undone."
          onClose={() => setIsConfirmingDelete(false)}
        >
          <Form mutation={deleteProject} onSubmit={() => deleteProject.mutate({ project: project.id, force: true })}>
            <Field label={`Type ${project.key} to confirm`}>
              <Input autoFocus required pattern={project.key} autoComplete="off" />
            </Field>
            <Button type="submit" variant="danger" busy={deleteProject.isPending}>
              Delete for good
            </Button>
          </Form>
        </Dialog>
      )}
    </Section>
  );
}

export function ProjectSettingsPage() {
  const { key } = useParams<{ key: string }>();
  const { id } = useWorkspace();
  const query = useRead("GET W/projects/{project}", { project: key }, { live: ["projects"] });
  return (
    <Page title="Project settings" parent={{ label: query.data?.name ?? key, href: webPaths.project(id, key) }}>
      <QueryView query={query}>
        {(project) => (
          <>
            {project.access !== "manager" && <Notice>Only this Project's managers can change its settings.</Notice>}
            <GeneralSection project={project} />
            <ProjectMembers project={project} />
            <ProjectStatuses project={project} />
            {project.access === "manager" && <ArchiveAndDeleteSection project={project} />}
          </>
        )}
      </QueryView>
    </Page>
  );
}
