import { Bot, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { MemberView } from "../../../../shared/api/team/schemas.ts";
import { usePages, useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Button,
  Card,
  ConfirmDialog,
  Dialog,
  EmptyState,
  Field,
  Form,
  formatDate,
  IconButton,
  Page,
  QueryView,
  Section,
} from "../../../ui/index.ts";
import { NameField } from "../fields.tsx";
import { NewTokenDialog } from "./new-token.tsx";
import { ROLE_HINT, RoleSelect, roleLabels } from "./roles.tsx";
import { TokenList } from "./tokens.tsx";

function NewServiceAccountDialog({ onClose }: { onClose(): void }) {
  const createAccount = useWrite("POST W/service-accounts", { onSuccess: onClose });
  const handleSubmit = ({ name, role }: Record<"name" | "role", string>) =>
    createAccount.mutate({ name, role: role as "viewer" | "member" | "admin" });
  return (
    <Dialog title="New service account" onClose={onClose}>
      <Form mutation={createAccount} submitLabel="Create" onCancel={onClose} onSubmit={handleSubmit}>
        <NameField label="Name" placeholder="Your app's name" />
        <Field label="Role" hint={ROLE_HINT}>
          <RoleSelect name="role" defaultValue="member" maxRole="admin" />
        </Field>
      </Form>
    </Dialog>
  );
}

function ServiceAccountSection({ serviceAccount }: { serviceAccount: MemberView }) {
  const { membershipId, account } = useWorkspace();
  const [dialog, setDialog] = useState<"token" | "remove">();
  const closeDialog = () => setDialog(undefined);
  const removeAccount = useWrite("DELETE W/members/{membership_id}");
  const canIssueToken = serviceAccount.managed_by === membershipId || account.operator;
  const actions = (
    <>
      {canIssueToken && (
        <Button size="sm" icon={Plus} onClick={() => setDialog("token")}>
          New token
        </Button>
      )}
      <IconButton size="sm" icon={Trash2} label={`Remove ${serviceAccount.name}`} onClick={() => setDialog("remove")} />
    </>
  );
  return (
    <Section
      title={serviceAccount.name}
      description={`${roleLabels[serviceAccount.role]} · Made ${formatDate(serviceAccount.created_at)}`}
      actions={actions}
    >
      <TokenList
        serviceAccountId={serviceAccount.id}
        empty={<Card className="text-muted">No tokens. Only its maker and the operator can issue one.</Card>}
      />
      {dialog === "token" && <NewTokenDialog serviceAccountId={serviceAccount.id} onClose={closeDialog} />}
      {dialog === "remove" && (
        <ConfirmDialog
          title={`Remove ${serviceAccount.name}?`}
          confirmLabel="Remove"
          onConfirm={() => removeAccount.mutateAsync({ membership_id: serviceAccount.id })}
          onClose={closeDialog}
        >
          Its tokens stop working at once.
        </ConfirmDialog>
      )}
    </Section>
  );
}

export function ServiceAccountsPage() {
  const serviceAccounts = usePages("GET W/members", { kind: "service" });
  const [isCreating, setIsCreating] = useState(false);
  const createButton = (
    <Button variant="primary" size="sm" icon={Plus} onClick={() => setIsCreating(true)}>
      New service account
    </Button>
  );
  const empty = (
    <EmptyState icon={Bot} title="No service accounts">
      A service account lets your own app's backend work here, and bring its users without a Colloquy sign-in.
    </EmptyState>
  );
  return (
    <Page title="Service accounts" actions={createButton}>
      <QueryView query={serviceAccounts} empty={empty}>
        {(items) =>
          items.map((serviceAccount) => (
            <ServiceAccountSection key={serviceAccount.id} serviceAccount={serviceAccount} />
          ))
        }
      </QueryView>
      {isCreating && <NewServiceAccountDialog onClose={() => setIsCreating(false)} />}
    </Page>
  );
}
