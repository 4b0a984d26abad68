import { useState } from "react";
import { useLocation } from "wouter";
import { webPaths } from "../../../../shared/api/core/links.ts";
import { workLimits } from "../../../../shared/api/work/limits.ts";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { Checkbox, Dialog, Field, Form, Input, Select, SelectOptions } from "../../../ui/index.ts";
import { isProjectWritable, useProjects } from "../queries.ts";

export function NewDocumentDialog({ projectId = "", onClose }: { projectId?: string; onClose(): void }) {
  const [, navigate] = useLocation();
  const [selectedProjectId, setSelectedProjectId] = useState(projectId);
  const projects = useProjects().data?.filter(isProjectWritable);
  const createDocument = useWrite("POST W/documents", {
    onSuccess({ workspace_id, id }) {
      onClose();
      navigate(webPaths.document(workspace_id, id));
    },
  });
  const handleSubmit = (values: Record<"title" | "private", string>) =>
    createDocument.mutate({
      title: values.title,
      project_id: selectedProjectId || undefined,
      private: !!values.private,
    });
  return (
    <Dialog title="New Document" onClose={onClose}>
      <Form mutation={createDocument} submitLabel="Create Document" onSubmit={handleSubmit} onCancel={onClose}>
        <Field label="Title">
          <Input autoFocus required name="title" dir="auto" maxLength={workLimits.titleChars} />
        </Field>
        <Field label="Project">
          <Select value={selectedProjectId} onChange={(event) => setSelectedProjectId(event.target.value)}>
            <option value="">None: for the whole Workspace</option>
            <SelectOptions items={projects} />
          </Select>
        </Field>
        <Checkbox name="private" label="Private" hint="Only you see it, until you publish it." />
      </Form>
    </Dialog>
  );
}
