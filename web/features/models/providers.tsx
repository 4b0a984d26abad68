import { Cpu, Pencil, PlugZap, Plus, Star, Trash2 } from "lucide-react";
import { useState } from "react";
import { DEPLOYMENT_PROVIDER_ID, providerPresets } from "../../../shared/api/models/presets.ts";
import type { AiProvider } from "../../../shared/api/models/schemas.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  Badge,
  Button,
  ConfirmDialog,
  EmptyState,
  List,
  Menu,
  MenuItem,
  Page,
  QueryView,
  Row,
  Section,
  toast,
} from "../../ui/index.ts";
import { ProviderDialog } from "./provider-dialog.tsx";

function ProviderActions({ provider, isDefault }: { provider: AiProvider; isDefault: boolean }) {
  const [openDialog, setOpenDialog] = useState<"edit" | "delete">();
  const closeDialog = () => setOpenDialog(undefined);
  const { id: ai_provider_id, name } = provider;
  const isWorkspaceProvider = ai_provider_id !== DEPLOYMENT_PROVIDER_ID;
  const deleteProvider = useWrite("DELETE /api/v1/ai-providers/{ai_provider_id}");
  const setDefaultProvider = useWrite("PUT W/default-model", { onError: toast.error });
  const testConnection = useWrite("POST W/provider-checks/connection", {
    onSuccess: ({ problem, warning }) =>
      problem ? toast.error(problem.message) : toast(warning ?? `${name} is working.`),
    onError: toast.error,
  });
  return (
    <>
      {testConnection.isPending && <Badge>Testing…</Badge>}
      <Menu label={`Actions for ${name}`}>
        <MenuItem icon={PlugZap} onSelect={() => testConnection.mutate({ ai_provider_id })}>
          Test connection
        </MenuItem>
        {!isDefault && (
          <MenuItem
            icon={Star}
            onSelect={() => setDefaultProvider.mutate({ ai_provider_id: isWorkspaceProvider ? ai_provider_id : null })}
          >
            Make default
          </MenuItem>
        )}
        {isWorkspaceProvider && (
          <>
            <MenuItem icon={Pencil} onSelect={() => setOpenDialog("edit")}>
              Edit
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={() => setOpenDialog("delete")}>
              Delete
            </MenuItem>
          </>
        )}
      </Menu>
      {openDialog === "edit" && (
        <ProviderDialog existingProvider={provider} isDefault={isDefault} onClose={closeDialog} />
      )}
      {openDialog === "delete" && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          confirmLabel="Delete"
          onConfirm={() => deleteProvider.mutateAsync({ ai_provider_id })}
          onClose={closeDialog}
        >
          {isDefault && "Discuss will stop using it. "}A key that was entered for it is deleted too.
        </ConfirmDialog>
      )}
    </>
  );
}

export function ProvidersPage() {
  const isAdmin = useWorkspace().hasRole("admin");
  const providers = useRead("GET /api/v1/ai-providers");
  const defaultModel = useRead("GET W/default-model").data;
  const [isAdding, setIsAdding] = useState(false);
  const defaultId = defaultModel?.source === "deployment" ? DEPLOYMENT_PROVIDER_ID : defaultModel?.ai_provider_id;
  const empty = (
    <EmptyState icon={Cpu} title="No model is connected">
      Discuss can still look up, move and comment on Tasks.{" "}
      {isAdmin ? "Add a provider" : "Ask an admin to add a provider"} for open questions, Agents and panels.
    </EmptyState>
  );
  const addButton = isAdmin && (
    <Button size="sm" variant="primary" icon={Plus} onClick={() => setIsAdding(true)}>
      Add provider
    </Button>
  );
  return (
    <Page title="Model providers" actions={addButton}>
      <Section title="Providers" description="Discuss answers with the default. Agents and panels can use any of them.">
        <QueryView query={providers} empty={empty}>
          {(items) => (
            <List label="Model providers">
              {items.map((provider) => {
                const isDefault = provider.id === defaultId;
                const model = isDefault ? defaultModel?.model : provider.default_model;
                return (
                  <Row
                    key={provider.id}
                    leading={<Cpu />}
                    title={provider.name}
                    description={`${providerPresets[provider.provider].label} · ${model}`}
                  >
                    {provider.config?.supports_tools === false && <Badge tone="warning">No tools</Badge>}
                    {isDefault && <Badge tone="accent">Default</Badge>}
                    {isAdmin && <ProviderActions provider={provider} isDefault={isDefault} />}
                  </Row>
                );
              })}
            </List>
          )}
        </QueryView>
      </Section>
      {isAdding && (
        <ProviderDialog isDefault={defaultModel?.source !== "workspace"} onClose={() => setIsAdding(false)} />
      )}
    </Page>
  );
}
