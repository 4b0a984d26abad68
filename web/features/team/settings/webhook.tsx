import { Pencil, RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import type { WebhookView } from "../../../../shared/api/webhooks/schemas.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import {
  Button,
  Card,
  ConfirmDialog,
  CopyField,
  Menu,
  MenuItem,
  Page,
  QueryView,
  Section,
  Switch,
  toast,
} from "../../../ui/index.ts";
import { WebhookDeliveries } from "./webhook-deliveries.tsx";
import { WebhookForm } from "./webhook-form.tsx";

function SigningSecretSection({ webhookId }: { webhookId: string }) {
  const [isRevealed, setIsRevealed] = useState(false);
  const secret = useRead("GET W/webhooks/{webhook_id}/secret", isRevealed ? { webhook_id: webhookId } : null, {
    live: false,
  });
  return (
    <Section
      title="Signing secret"
      description="Give it to any Standard Webhooks library to verify a delivery."
      actions={
        <Button size="sm" onClick={() => setIsRevealed(!isRevealed)}>
          {isRevealed ? "Hide" : "Show secret"}
        </Button>
      }
    >
      {isRevealed && (
        <QueryView query={secret}>{(data) => <CopyField label="Signing secret" value={data.secret} />}</QueryView>
      )}
    </Section>
  );
}

export function WebhookPage({ webhook, listPath }: { webhook: WebhookView; listPath: string }) {
  const { id: webhook_id, url, events, enabled: isEnabled } = webhook;
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<"edit" | "rotate" | "delete">();
  const closeDialog = () => setDialog(undefined);
  const updateWebhook = useWrite("PATCH W/webhooks/{webhook_id}", { onSuccess: closeDialog });
  const toggleWebhook = useWrite("PATCH W/webhooks/{webhook_id}", { onError: toast.error });
  const deleteWebhook = useWrite("DELETE W/webhooks/{webhook_id}", { onSuccess: () => navigate(listPath) });
  const menu = (
    <Menu>
      <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
        Edit
      </MenuItem>
      <MenuItem icon={RotateCw} onSelect={() => setDialog("rotate")}>
        Replace secret
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
        Delete
      </MenuItem>
    </Menu>
  );
  return (
    <Page title={new URL(url).host} parent={{ label: "Webhooks", href: listPath }} actions={menu}>
      <Card className="wrap-anywhere">
        <Switch
          label={`Send to ${url}`}
          hint={isEnabled ? events.join(", ") : "Paused. Events that happen meanwhile are not kept."}
          checked={isEnabled}
          onChange={() => toggleWebhook.mutate({ webhook_id, enabled: !isEnabled })}
        />
      </Card>
      <SigningSecretSection webhookId={webhook_id} />
      <WebhookDeliveries webhookId={webhook_id} />
      {dialog === "edit" && (
        <WebhookForm
          webhook={webhook}
          mutation={updateWebhook}
          onSave={(values) => updateWebhook.mutate({ webhook_id, ...values })}
          onClose={closeDialog}
        />
      )}
      {dialog === "rotate" && (
        <ConfirmDialog
          title="Replace the signing secret?"
          confirmLabel="Replace"
          onConfirm={() => updateWebhook.mutateAsync({ webhook_id, rotate_secret: true })}
          onClose={closeDialog}
        >
          Your receiver will reject deliveries until it has the new one. They are retried meanwhile.
        </ConfirmDialog>
      )}
      {dialog === "delete" && (
        <ConfirmDialog
          title="Delete this webhook?"
          confirmLabel="Delete"
          onConfirm={() => deleteWebhook.mutateAsync({ webhook_id })}
          onClose={closeDialog}
        >
          Its deliveries go too, pending ones included.
        </ConfirmDialog>
      )}
    </Page>
  );
}
