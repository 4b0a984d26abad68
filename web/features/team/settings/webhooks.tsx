import { Plus, Webhook } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { Badge, Button, EmptyState, List, Page, QueryView, Row } from "../../../ui/index.ts";
import { WebhookPage } from "./webhook.tsx";
import { WebhookForm } from "./webhook-form.tsx";

export function WebhooksPage() {
  const listPath = useWorkspace().buildPath("/settings/webhooks");
  const [path, navigate] = useLocation();
  const webhooks = useRead("GET W/webhooks", {});
  const [isCreating, setIsCreating] = useState(false);
  const createWebhook = useWrite("POST W/webhooks", {
    onSuccess({ id }) {
      setIsCreating(false);
      navigate(`${listPath}/${id}`);
    },
  });
  const selectedWebhook = webhooks.data?.items.find(({ id }) => path === `${listPath}/${id}`);
  if (selectedWebhook) return <WebhookPage webhook={selectedWebhook} listPath={listPath} />;

  const addButton = (
    <Button variant="primary" size="sm" icon={Plus} onClick={() => setIsCreating(true)}>
      New webhook
    </Button>
  );
  const empty = (
    <EmptyState icon={Webhook} title="No webhooks">
      A webhook tells your app when work changes. It carries ids, and never anyone's text.
    </EmptyState>
  );
  return (
    <Page title="Webhooks" actions={addButton}>
      <QueryView query={webhooks} empty={empty}>
        {({ items }) => (
          <List label="Webhooks">
            {items.map(({ id, url, events, enabled }) => (
              <Row key={id} title={url} description={formatCount(events.length, "event")} href={`${listPath}/${id}`}>
                <Badge tone={enabled ? "success" : "neutral"}>{enabled ? "Active" : "Paused"}</Badge>
              </Row>
            ))}
          </List>
        )}
      </QueryView>
      {isCreating && (
        <WebhookForm mutation={createWebhook} onSave={createWebhook.mutate} onClose={() => setIsCreating(false)} />
      )}
    </Page>
  );
}
