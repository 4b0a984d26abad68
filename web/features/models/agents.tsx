import { Bot, Pause, Pencil, Play, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { AgentRecord } from "../../../shared/api/agents/schemas.ts";
import type { AiProvider } from "../../../shared/api/models/schemas.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { formatCount } from "../../../shared/utilities/text.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  Badge,
  Button,
  ConfirmDialog,
  EmptyState,
  joinMetadata,
  List,
  Menu,
  MenuItem,
  Page,
  QueryView,
  Row,
  Section,
  toast,
} from "../../ui/index.ts";
import { AgentDialog } from "./agent-dialog.tsx";

const getAgentName = (agent: AgentRecord) => agent.name ?? "Unnamed Agent";

function formatAgentSummary({ ai_provider_id, model, permissions }: AgentRecord, providers: AiProvider[]): string {
  const provider = providers.find(({ id }) => id === ai_provider_id);
  return joinMetadata([
    model ?? provider?.default_model ?? "Default model",
    permissions.access === "read" ? "Reads only" : "Proposes changes",
    permissions.project_ids ? formatCount(permissions.project_ids.length, "Project") : "All Projects",
  ]);
}

function AgentActions({ agent, providers }: { agent: AgentRecord; providers: AiProvider[] }) {
  const [openDialog, setOpenDialog] = useState<"edit" | "delete">();
  const closeDialog = () => setOpenDialog(undefined);
  const agent_id = agent.id;
  const isPaused = agent.status === "paused";
  const updateAgent = useWrite("PUT /api/v1/agents/{agent_id}", { onError: toast.error });
  const deleteAgent = useWrite("DELETE /api/v1/agents/{agent_id}");
  return (
    <>
      <Menu label={`Actions for ${getAgentName(agent)}`}>
        <MenuItem icon={Pencil} onSelect={() => setOpenDialog("edit")}>
          Edit
        </MenuItem>
        <MenuItem
          icon={isPaused ? Play : Pause}
          onSelect={() => updateAgent.mutate({ agent_id, status: isPaused ? "active" : "paused" })}
        >
          {isPaused ? "Resume" : "Pause"}
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setOpenDialog("delete")}>
          Delete
        </MenuItem>
      </Menu>
      {openDialog === "edit" && <AgentDialog existingAgent={agent} providers={providers} onClose={closeDialog} />}
      {openDialog === "delete" && (
        <ConfirmDialog
          title={`Delete ${getAgentName(agent)}?`}
          confirmLabel="Delete"
          onConfirm={() => deleteAgent.mutateAsync({ agent_id, force: true })}
          onClose={closeDialog}
        >
          Nobody can ask it any more. Its past answers stay.
        </ConfirmDialog>
      )}
    </>
  );
}

export function AgentsPage() {
  const isAdmin = useWorkspace().hasRole("admin");
  const agents = useRead("GET /api/v1/agents");
  const providers = useRead("GET /api/v1/ai-providers").data ?? [];
  const [isAdding, setIsAdding] = useState(false);
  const empty = (
    <EmptyState icon={Bot} title="No Agents yet">
      An Agent is a model with instructions of its own, such as a reviewer or a release-note writer.
      {!isAdmin && " Admins define them."}
    </EmptyState>
  );
  const addButton = isAdmin && (
    <Button size="sm" variant="primary" icon={Plus} onClick={() => setIsAdding(true)}>
      New Agent
    </Button>
  );
  return (
    <Page title="Agents" actions={addButton}>
      <Section
        title="This Workspace's Agents"
        description="Type @ in Discuss to ask one. It has only the rights that both it and you hold."
      >
        <QueryView query={agents} empty={empty}>
          {(items) => (
            <List label="Agents">
              {items.map((agent) => (
                <Row
                  key={agent.id}
                  leading={<Bot />}
                  title={getAgentName(agent)}
                  description={formatAgentSummary(agent, providers)}
                >
                  {agent.status === "paused" && <Badge tone="warning">Paused</Badge>}
                  {isAdmin && <AgentActions agent={agent} providers={providers} />}
                </Row>
              ))}
            </List>
          )}
        </QueryView>
      </Section>
      {isAdding && <AgentDialog providers={providers} onClose={() => setIsAdding(false)} />}
    </Page>
  );
}
