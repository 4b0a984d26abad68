import { useState } from "react";
import type { AgentPermissions, AgentRecord } from "../../../shared/api/agents/schemas.ts";
import type { AiProvider } from "../../../shared/api/models/schemas.ts";
import { useWrite } from "../../../shared/client/react/index.ts";
import { ProjectCheckboxes } from "../../shell/index.ts";
import { Dialog, Field, Form, Input, Select, SelectOptions, Textarea } from "../../ui/index.ts";
import { ModelField } from "./model-field.tsx";

type ProjectIds = AgentPermissions["project_ids"];

interface AgentDialogProps {
  existingAgent?: AgentRecord;
  providers: AiProvider[];
  onClose(): void;
}

export function AgentDialog({ existingAgent, providers, onClose }: AgentDialogProps) {
  const [providerId, setProviderId] = useState(existingAgent?.ai_provider_id ?? "");
  const [model, setModel] = useState(existingAgent?.model ?? "");
  const [projectIds, setProjectIds] = useState<ProjectIds>(existingAgent?.permissions.project_ids ?? null);
  const createAgent = useWrite("POST /api/v1/agents", { onSuccess: onClose });
  const updateAgent = useWrite("PUT /api/v1/agents/{agent_id}", { onSuccess: onClose });

  function saveAgent(values: Record<"name" | "instructions" | "access" | "operations", string>) {
    const fields = {
      name: values.name,
      instructions: values.instructions,
      ai_provider_id: providerId || null,
      model: model.trim() || null,
      permissions: {
        access: values.access as AgentPermissions["access"],
        project_ids: projectIds,
        operations: values.operations.match(/[^\s,]+/g),
      },
    };
    if (existingAgent) updateAgent.mutate({ ...fields, agent_id: existingAgent.id });
    else createAgent.mutate(fields);
  }

  return (
    <Dialog title={existingAgent ? "Edit Agent" : "New Agent"} size="lg" onClose={onClose}>
      <Form
        mutation={existingAgent ? updateAgent : createAgent}
        submitLabel="Save"
        onSubmit={saveAgent}
        onCancel={onClose}
      >
        <Field label="Name">
          <Input name="name" required placeholder="Reviewer" defaultValue={existingAgent?.name ?? ""} />
        </Field>
        <Field label="Instructions" hint="Every member can read these.">
          <Textarea
            name="instructions"
            placeholder="Check each Task for missing acceptance criteria. Be brief and specific."
            defaultValue={existingAgent?.instructions ?? ""}
          />
        </Field>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Provider">
            <Select
              value={providerId}
              onChange={({ target }) => {
                setProviderId(target.value);
                setModel("");
              }}
            >
              <option value="">The Workspace's default</option>
              <SelectOptions items={providers} />
            </Select>
          </Field>
          <ModelField
            key={providerId}
            connection={providerId ? { ai_provider_id: providerId } : null}
            placeholder={providers.find(({ id }) => id === providerId)?.default_model ?? "The default"}
            value={model}
            onChange={setModel}
          />
          <Field label="Access">
            <Select name="access" defaultValue={existingAgent?.permissions.access ?? "write"}>
              <option value="write">Read, and propose changes</option>
              <option value="read">Read only</option>
            </Select>
          </Field>
          <Field label="Projects">
            <Select
              value={projectIds ? "some" : "all"}
              onChange={({ target }) => setProjectIds(target.value === "some" ? [] : null)}
            >
              <option value="all">All that the member can see</option>
              <option value="some">Only some</option>
            </Select>
          </Field>
        </div>
        {projectIds && (
          <ProjectCheckboxes required label="Allowed Projects" selectedIds={projectIds} onChange={setProjectIds} />
        )}
        <Field label="Only these operations" hint="Optional. For example: task.get, task.list, search">
          <Input
            name="operations"
            spellCheck={false}
            defaultValue={existingAgent?.permissions.operations?.join(", ")}
          />
        </Field>
      </Form>
    </Dialog>
  );
}
