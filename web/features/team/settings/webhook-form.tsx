import type { WebhookEvent, WebhookView } from "../../../../shared/api/webhooks/schemas.ts";
import { Checkbox, Dialog, Field, Form, Input, type MutationState } from "../../../ui/index.ts";

const eventLabels: Record<WebhookEvent, string> = {
  "task.created": "A Task is created",
  "task.updated": "A Task changes",
  "task.archived": "A Task is archived",
  "task.trashed": "A Task is trashed",
  "task.restored": "A Task is restored",
  "discussion_run.finished": "A panel finishes",
  "item_message.posted": "An item gets a post",
  "reminder.due": "A reminder is due",
};

interface WebhookFormProps {
  webhook?: WebhookView;
  mutation: MutationState;
  onSave(values: Pick<WebhookView, "url" | "events">): void;
  onClose(): void;
}

export function WebhookForm({ webhook, mutation, onSave, onClose }: WebhookFormProps) {
  return (
    <Dialog title={webhook ? "Edit webhook" : "New webhook"} onClose={onClose}>
      <Form
        mutation={mutation}
        submitLabel={webhook ? "Save" : "Create"}
        onCancel={onClose}
        onSubmit={({ url }: Record<"url", string>, data) =>
          onSave({ url, events: data.getAll("events") as WebhookEvent[] })
        }
      >
        <Field label="Address">
          <Input name="url" type="url" required placeholder="https://" defaultValue={webhook?.url} />
        </Field>
        <fieldset className="grid gap-2 sm:grid-cols-2">
          <legend className="mb-2 font-medium text-[13px]">Send when</legend>
          {Object.entries(eventLabels).map(([event, label]) => (
            <Checkbox
              key={event}
              name="events"
              value={event}
              label={label}
              defaultChecked={webhook?.events.includes(event as WebhookEvent) ?? true}
            />
          ))}
        </fieldset>
      </Form>
    </Dialog>
  );
}
