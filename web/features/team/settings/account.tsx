import { useState } from "react";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Button,
  Card,
  ConfirmDialog,
  Dialog,
  Field,
  Form,
  getBrowserTimezone,
  Input,
  List,
  listTimezones,
  Notice,
  Page,
  Row,
  Section,
  Select,
  SelectOptions,
  toast,
} from "../../../ui/index.ts";
import { NameField, NewPasswordField, PasswordField } from "../fields.tsx";
import { OidcErrorNotice, useOidcProvider } from "../oidc.tsx";
import { SecretDialog } from "./secret-dialog.tsx";

function ProfileSection() {
  const { account } = useWorkspace();
  const saveProfile = useWrite("PATCH /api/v1/account", { onSuccess: () => toast("Profile saved") });
  const localTimezone = getBrowserTimezone();
  const timezones = listTimezones(account.timezone, localTimezone);
  return (
    <Section title="Profile" description={`You sign in as ${account.email}. These apply in all your Workspaces.`}>
      {account.timezone !== localTimezone && (
        <Notice
          action={
            <Button size="sm" onClick={() => saveProfile.mutate({ timezone: localTimezone })}>
              Use it
            </Button>
          }
        >
          This browser's timezone is {localTimezone}.
        </Notice>
      )}
      <Card>
        <Form
          mutation={saveProfile}
          submitLabel="Save"
          onSubmit={(values: Record<"name" | "timezone", string>) => saveProfile.mutate(values)}
        >
          <NameField label="Name" autoComplete="name" defaultValue={account.name} />
          <Field label="Timezone" hint="It decides what today means for due dates, reminders and briefs.">
            <Select key={account.timezone} name="timezone" defaultValue={account.timezone}>
              <SelectOptions items={timezones} />
            </Select>
          </Field>
        </Form>
      </Card>
    </Section>
  );
}

function ChangePasswordDialog({ onClose }: { onClose(): void }) {
  const changePassword = useWrite("POST /api/v1/account/password", {
    onSuccess() {
      toast("Password changed");
      onClose();
    },
  });
  return (
    <Dialog title="Change password" description="This signs you out everywhere else." onClose={onClose}>
      <Form
        mutation={changePassword}
        submitLabel="Change password"
        onCancel={onClose}
        onSubmit={(values: Record<"current_password" | "new_password", string>) => changePassword.mutate(values)}
      >
        <PasswordField label="Current password" name="current_password" />
        <NewPasswordField label="New password" name="new_password" />
      </Form>
    </Dialog>
  );
}

function OidcRow({ name }: { name: string }) {
  const isLinked = useWorkspace().account.oidc_linked;
  const onError = toast.error;
  const linkIdentity = useWrite("POST /api/v1/account/oidc", { onSuccess: ({ url }) => location.assign(url), onError });
  const unlinkIdentity = useWrite("DELETE /api/v1/account/oidc", { onError });
  return (
    <Row title={`Sign in with ${name}`} description={isLinked ? "Linked to this account." : "Not linked."}>
      <Button
        size="sm"
        busy={linkIdentity.isPending || unlinkIdentity.isPending}
        onClick={() => (isLinked ? unlinkIdentity.mutate({}) : linkIdentity.mutate({ next: location.pathname }))}
      >
        {isLinked ? "Unlink" : "Link"}
      </Button>
    </Row>
  );
}

function SecuritySection() {
  const { account } = useWorkspace();
  const provider = useOidcProvider();
  const [dialog, setDialog] = useState<"password" | "sign-out">();
  const closeDialog = () => setDialog(undefined);
  const signOut = useWrite("DELETE /api/v1/session", { onSuccess: () => location.assign("/sign-in") });
  return (
    <Section title="Signing in">
      <OidcErrorNotice />
      <List>
        <Row
          title="Password"
          description={!account.has_password && "None. The operator can give you a link to set one."}
        >
          {account.has_password && (
            <Button size="sm" onClick={() => setDialog("password")}>
              Change password
            </Button>
          )}
        </Row>
        {provider && <OidcRow name={provider.name} />}
        <Row title="Sessions" description="A session lasts 30 days, or 7 without use.">
          <Button size="sm" onClick={() => setDialog("sign-out")}>
            Sign out everywhere
          </Button>
        </Row>
      </List>
      {dialog === "password" && <ChangePasswordDialog onClose={closeDialog} />}
      {dialog === "sign-out" && (
        <ConfirmDialog
          title="Sign out everywhere?"
          confirmLabel="Sign out"
          onConfirm={() => signOut.mutateAsync({ everywhere: true })}
          onClose={closeDialog}
        >
          Every browser is signed out, this one too. Your tokens keep working.
        </ConfirmDialog>
      )}
    </Section>
  );
}

function ResetLinkSection() {
  const issueResetLink = useWrite("POST /api/v1/password-resets");
  return (
    <Section title="Reset someone's password" description="As this server's operator, only you can.">
      <Card>
        <Form
          mutation={issueResetLink}
          submitLabel="Make reset link"
          onSubmit={(values: Record<"email", string>) => issueResetLink.mutate(values)}
        >
          <Field label="Their e-mail">
            <Input name="email" type="email" autoComplete="off" required />
          </Field>
        </Form>
      </Card>
      {issueResetLink.data && (
        <SecretDialog title="Reset link" value={issueResetLink.data.url} onClose={issueResetLink.reset}>
          It works once, for a day. It unlinks single sign-on. Whoever opens it becomes {issueResetLink.data.email}, so
          send it to them alone.
        </SecretDialog>
      )}
    </Section>
  );
}

export function AccountPage() {
  const { account } = useWorkspace();
  return (
    <Page title="Account">
      <ProfileSection />
      <SecuritySection />
      {account.operator && <ResetLinkSection />}
    </Page>
  );
}
