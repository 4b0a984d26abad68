import { Cpu } from "lucide-react";
import { useLocation, useParams, useSearchParams } from "wouter";
import { webPaths } from "../../../shared/api/core/links.ts";
import { panelTemplateNames, panelTemplates } from "../../../shared/api/panels/templates.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import { ButtonLink, EmptyState, Page, QueryView } from "../../ui/index.ts";
import { PanelForm } from "./form.tsx";

function NoModelState() {
  const { id, hasRole } = useWorkspace();
  const connectLink = <ButtonLink href={webPaths.settings(id, "models")}>Connect a model</ButtonLink>;
  return (
    <EmptyState icon={Cpu} title="No model is connected" action={hasRole("admin") && connectLink}>
      A panel needs an AI provider, which an admin can add.
    </EmptyState>
  );
}

export function NewPanelPage() {
  const { buildPath } = useWorkspace();
  const [, navigate] = useLocation();
  const [searchParams] = useSearchParams();
  const template = panelTemplateNames.find((name) => name === searchParams.get("template"));
  const providers = useRead("GET /api/v1/ai-providers");
  const createPanel = useWrite("POST /api/v1/discussions", {
    onSuccess: ({ id }) => navigate(buildPath(`/panels/${id}`)),
  });
  return (
    <Page title="New panel" parent={{ label: "Panels", href: buildPath("/panels") }}>
      <QueryView query={providers} empty={<NoModelState />}>
        {(availableProviders) => (
          <PanelForm
            isNew
            initialValues={{
              ...(template ? panelTemplates[template] : { name: "" }),
              ai_provider_id: availableProviders[0]?.id ?? "",
            }}
            providers={availableProviders}
            mutation={createPanel}
            onSubmit={(panel, project_id) => createPanel.mutate({ ...panel, project_id })}
            onCancel={() => navigate(buildPath("/panels"))}
          />
        )}
      </QueryView>
    </Page>
  );
}

export function EditPanelPage() {
  const { id } = useParams<{ id: string }>();
  const href = useWorkspace().buildPath(`/panels/${id}`);
  const [, navigate] = useLocation();
  const query = useRead("GET /api/v1/discussions/{discussion_id}", { discussion_id: id });
  const providers = useRead("GET /api/v1/ai-providers");
  const updatePanel = useWrite("PATCH /api/v1/discussions/{discussion_id}", { onSuccess: () => navigate(href) });
  return (
    <Page title="Edit panel" parent={{ label: query.data?.name ?? "Panel", href }}>
      <QueryView query={query}>
        {({ id: _, project_id, run_count, template_warnings, created_at, updated_at, ...panel }) => (
          <QueryView query={providers}>
            {(availableProviders) => (
              <PanelForm
                initialValues={panel}
                providers={availableProviders}
                mutation={updatePanel}
                onSubmit={(updatedPanel) => updatePanel.mutate({ ...updatedPanel, discussion_id: id })}
                onCancel={() => navigate(href)}
              />
            )}
          </QueryView>
        )}
      </QueryView>
    </Page>
  );
}
