import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Project, StatusCategory, TaskStatus } from "../../../../shared/api/projects/schemas.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Badge,
  Button,
  Dialog,
  Field,
  Form,
  Input,
  List,
  Menu,
  MenuItem,
  QueryView,
  Row,
  Section,
  Select,
  SelectOptions,
} from "../../../ui/index.ts";
import { useReceiptToast } from "../tasks/mutations.ts";
import { StatusIcon } from "../tasks/task-indicators.tsx";

const stageLabels = {
  backlog: "Backlog",
  todo: "Not started",
  in_progress: "In progress",
  in_review: "In review",
  done: "Completed",
  cancelled: "Cancelled",
};

function StatusDialog({ project, status, onClose }: { project: string; status?: TaskStatus; onClose(): void }) {
  const createStatus = useWrite("POST W/statuses", { onSuccess: onClose });
  const renameStatus = useWrite("PATCH W/statuses/{status_id}", { onSuccess: onClose });

  function handleSubmit({ label, stage }: Record<"label" | "stage", string>) {
    if (status) renameStatus.mutate({ status_id: status.id, label, expected_revision: status.revision });
    else if (stage === "cancelled") createStatus.mutate({ project, label, category: "done", resolution: stage });
    else createStatus.mutate({ project, label, category: stage as StatusCategory });
  }
  return (
    <Dialog
      title={status ? "Rename status" : "New status"}
      description={status?.project_id === null && "This renames it in every Project."}
      onClose={onClose}
    >
      <Form
        mutation={status ? renameStatus : createStatus}
        submitLabel="Save"
        onSubmit={handleSubmit}
        onCancel={onClose}
      >
        <Field label="Label">
          <Input autoFocus required name="label" maxLength={workLimits.labelChars} defaultValue={status?.label} />
        </Field>
        {!status && (
          <Field label="Stage">
            <Select name="stage" defaultValue="in_progress">
              <SelectOptions items={stageLabels} />
            </Select>
          </Field>
        )}
      </Form>
    </Dialog>
  );
}

export function ProjectStatuses({ project }: { project: Project }) {
  const { hasRole } = useWorkspace();
  const [statusDialog, setStatusDialog] = useState<{ status?: TaskStatus }>();
  const query = useRead("GET W/statuses", { project: project.id }, { live: ["statuses"] });
  const deleteStatus = useWrite("DELETE W/statuses/{status_id}", useReceiptToast());
  const isManager = project.access === "manager";
  return (
    <Section
      title="Statuses"
      actions={
        isManager && (
          <Button size="sm" icon={Plus} onClick={() => setStatusDialog({})}>
            Add status
          </Button>
        )
      }
    >
      <QueryView query={query}>
        {({ items }) => (
          <List>
            {items.map((status) => (
              <Row key={status.id} leading={<StatusIcon status={status} />} title={status.label}>
                {!status.project_id && <Badge>All Projects</Badge>}
                {(status.project_id ? isManager : hasRole("admin")) && (
                  <Menu label={`Actions for ${status.label}`}>
                    <MenuItem icon={Pencil} onSelect={() => setStatusDialog({ status })}>
                      Rename
                    </MenuItem>
                    {status.project_id && (
                      <MenuItem icon={Trash2} danger onSelect={() => deleteStatus.mutate({ status_id: status.id })}>
                        Delete
                      </MenuItem>
                    )}
                  </Menu>
                )}
              </Row>
            ))}
          </List>
        )}
      </QueryView>
      {statusDialog && (
        <StatusDialog project={project.id} {...statusDialog} onClose={() => setStatusDialog(undefined)} />
      )}
    </Section>
  );
}
