import { Mail } from "lucide-react";
import type { WorkspaceRole } from "../../../../shared/api/core/caller.ts";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import {
  Badge,
  Button,
  Dialog,
  EmptyState,
  Field,
  Form,
  formatDate,
  Input,
  List,
  QueryView,
  Row,
  Section,
  toast,
} from "../../../ui/index.ts";
import { ROLE_HINT, RoleSelect, roleLabels } from "./roles.tsx";
import { SecretDialog } from "./secret-dialog.tsx";

export function InviteDialog({ onClose }: { onClose(): void }) {
  const createInvitation = useWrite("POST W/invitations");
  if (createInvitation.data) {
    const { invitation_token, email, expires_at } = createInvitation.data;
    return (
      <SecretDialog
        title="Invitation link"
        value={`${location.origin}/invite#token=${invitation_token}`}
        onClose={onClose}
      >
        Send it to {email} yourself: Colloquy sends no e-mail. It works once, until {formatDate(expires_at)}.
      </SecretDialog>
    );
  }
  return (
    <Dialog title="Invite someone" onClose={onClose}>
      <Form
        mutation={createInvitation}
        submitLabel="Make link"
        onCancel={onClose}
        onSubmit={({ email, role }: Record<"email" | "role", string>) =>
          createInvitation.mutate({ email, role: role as WorkspaceRole })
        }
      >
        <Field label="E-mail">
          <Input name="email" type="email" autoComplete="off" required />
        </Field>
        <Field label="Role" hint={ROLE_HINT}>
          <RoleSelect name="role" defaultValue="member" />
        </Field>
      </Form>
    </Dialog>
  );
}

export function OpenInvitations() {
  const invitations = useRead("GET W/invitations", {});
  const withdrawInvitation = useWrite("DELETE W/invitations/{invitation_id}", { onError: toast.error });
  const empty = (
    <EmptyState icon={Mail} title="No open invitations">
      An invitation is a link that works once, for seven days.
    </EmptyState>
  );
  return (
    <Section title="Invitations">
      <QueryView query={invitations} empty={empty}>
        {({ items }) => (
          <List label="Invitations">
            {items.map(({ id, email, role, expires_at }) => (
              <Row key={id} title={email} description={`Open until ${formatDate(expires_at)}`}>
                <Badge>{roleLabels[role]}</Badge>
                <Button
                  size="sm"
                  aria-label={`Withdraw ${email}`}
                  onClick={() => withdrawInvitation.mutate({ invitation_id: id })}
                >
                  Withdraw
                </Button>
              </Row>
            ))}
          </List>
        )}
      </QueryView>
    </Section>
  );
}
