import { Blocks, Plus, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Result } from "../../../shared/client/index.ts";
import { useClient, useRead, useWrite } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import {
  Badge,
  Button,
  ConfirmDialog,
  CopyField,
  Dialog,
  EmptyState,
  Field,
  Form,
  Input,
  List,
  Menu,
  MenuItem,
  Page,
  QueryView,
  Row,
  Section,
  toast,
} from "../../ui/index.ts";

function RegisterDialog({ onClose }: { onClose(): void }) {
  const registerApp = useWrite("POST W/apps", { onSuccess: onClose });
  return (
    <Dialog
      title="Register an app"
      description="The app will learn the name and role of each member who opens its items."
      onClose={onClose}
    >
      <Form
        mutation={registerApp}
        submitLabel="Register"
        onCancel={onClose}
        onSubmit={(values: Record<"manifest_url", string>) => registerApp.mutate(values)}
      >
        <Field label="Manifest address" hint="Public HTTPS. The operator may also enter a private address.">
          <Input name="manifest_url" type="url" required placeholder="https://inventory.example/colloquy/manifest" />
        </Field>
      </Form>
    </Dialog>
  );
}

function AppRow({ app }: { app: Result<"GET W/apps">["items"][number] }) {
  const { app_id, name, manifest_url, item_type, problems } = app;
  const [isRemoving, setIsRemoving] = useState(false);
  const reloadManifest = useWrite("POST W/apps", {
    onSuccess: () => toast(`${name} is up to date`),
    onError: toast.error,
  });
  const removeApp = useWrite("DELETE W/apps/{app_id}");
  const description = (
    <>
      {manifest_url}
      <span className="block text-danger">{problems.join(" ")}</span>
    </>
  );
  return (
    <Row title={name} description={description}>
      <Badge tone={problems.length > 0 ? "warning" : "neutral"}>{item_type ? "Discussions" : "Queries only"}</Badge>
      <Menu label={`Actions for ${name}`}>
        <MenuItem icon={RefreshCw} onSelect={() => reloadManifest.mutate({ manifest_url })}>
          Read the manifest again
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setIsRemoving(true)}>
          Remove
        </MenuItem>
      </Menu>
      {isRemoving && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          confirmLabel="Remove"
          onClose={() => setIsRemoving(false)}
          onConfirm={() => removeApp.mutateAsync({ app_id })}
        >
          Its items can no longer be read or discussed. The messages are kept, and return if you register it again.
        </ConfirmDialog>
      )}
    </Row>
  );
}

export function ItemProvidersPage() {
  const workspace = useWorkspace();
  const client = useClient();
  const apps = useRead("GET W/apps", {}, { live: ["apps"] });
  const [isRegistering, setIsRegistering] = useState(false);
  const actions = (
    <Button size="sm" variant="primary" icon={Plus} onClick={() => setIsRegistering(true)}>
      Register an app
    </Button>
  );
  const empty = (
    <EmptyState icon={Blocks} title="No apps yet">
      Tasks and Documents are built in, and need no registration.
    </EmptyState>
  );
  return (
    <Page title="Item providers" actions={actions}>
      <Section
        title="Apps"
        description="Members can discuss an app's items, and Discuss can read them. The app decides who sees what."
      >
        <QueryView query={apps} empty={empty}>
          {({ items }) => (
            <List label="Apps">
              {items.map((app) => (
                <AppRow key={app.app_id} app={app} />
              ))}
            </List>
          )}
        </QueryView>
      </Section>
      <Section
        title="Verifying calls"
        description="Each call to an app carries a signed token. The app should check it against these."
      >
        <div className="grid grid-cols-1 gap-1.5">
          <span className="font-medium text-[13px]">Public keys</span>
          <CopyField label="Public keys" value={client.url("GET /api/capabilities/v1/jwks.json")} />
        </div>
        <div className="grid grid-cols-1 gap-1.5">
          <span className="font-medium text-[13px]">Workspace id</span>
          <CopyField label="Workspace id" value={workspace.id} />
        </div>
      </Section>
      {isRegistering && <RegisterDialog onClose={() => setIsRegistering(false)} />}
    </Page>
  );
}
