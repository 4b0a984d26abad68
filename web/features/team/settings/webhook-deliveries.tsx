import { Send } from "lucide-react";
import type { WebhookDelivery } from "../../../../shared/api/webhooks/schemas.ts";
import { usePages, useWrite } from "../../../../shared/client/react/index.ts";
import { formatCount } from "../../../../shared/utilities/text.ts";
import { SECOND } from "../../../../shared/utilities/time.ts";
import {
  Badge,
  Button,
  EmptyState,
  formatDateTime,
  joinMetadata,
  List,
  QueryView,
  Row,
  Section,
  toast,
} from "../../../ui/index.ts";

const stateBadges = {
  pending: { label: "Pending", tone: "warning" },
  delivered: { label: "Delivered", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
} as const;

function formatDeliverySummary({ payload, attempts, last_result, next_attempt_at }: WebhookDelivery): string {
  const details = [
    formatDateTime(payload.timestamp),
    last_result,
    attempts > 1 && formatCount(attempts, "attempt"),
    attempts > 0 && next_attempt_at && `Next at ${formatDateTime(next_attempt_at)}`,
  ];
  return joinMetadata(details);
}

export function WebhookDeliveries({ webhookId: webhook_id }: { webhookId: string }) {
  const deliveries = usePages("GET W/webhooks/{webhook_id}/deliveries", { webhook_id }, { every: 3 * SECOND });
  const sendPing = useWrite("POST W/webhooks/{webhook_id}/ping", { onError: toast.error });
  const resendDelivery = useWrite("POST W/webhooks/{webhook_id}/deliveries/{delivery_id}/resend", {
    onError: toast.error,
  });
  const testButton = (
    <Button size="sm" icon={Send} busy={sendPing.isPending} onClick={() => sendPing.mutate({ webhook_id })}>
      Send a test
    </Button>
  );
  return (
    <Section title="Deliveries" description="Failed ones are retried for about a day." actions={testButton}>
      <QueryView query={deliveries} empty={<EmptyState icon={Send} title="Nothing sent yet" />}>
        {(items) => (
          <List label="Deliveries">
            {items.map((delivery) => (
              <Row key={delivery.id} title={delivery.payload.type} description={formatDeliverySummary(delivery)}>
                <Badge tone={stateBadges[delivery.state].tone}>{stateBadges[delivery.state].label}</Badge>
                <Button size="sm" onClick={() => resendDelivery.mutate({ webhook_id, delivery_id: delivery.id })}>
                  Resend
                </Button>
              </Row>
            ))}
          </List>
        )}
      </QueryView>
    </Section>
  );
}
