import { Link } from "wouter";
import { useWrite } from "../../../../shared/client/react/index.ts";
import { CenteredPage, Field, Form, Input } from "../../../ui/index.ts";
import { NewPasswordField } from "../fields.tsx";
import { Footnote, redirectWithReload, SubmitButton, useLinkToken } from "./common.tsx";

export function ResetPage() {
  const reset_token = useLinkToken() || "missing";
  const resetPassword = useWrite("POST /api/v1/password-resets/complete", { onSuccess: () => redirectWithReload() });
  return (
    <CenteredPage title="Choose a new password" description="This signs you out everywhere else.">
      <Form
        mutation={resetPassword}
        onSubmit={({ password }: Record<"password", string>) => resetPassword.mutate({ reset_token, password })}
      >
        <NewPasswordField label="New password" />
        <SubmitButton mutation={resetPassword}>Set password and sign in</SubmitButton>
      </Form>
    </CenteredPage>
  );
}

export function RecoverPage() {
  const recoverAccount = useWrite("POST /api/v1/recovery", { onSuccess: ({ url }) => redirectWithReload(url) });
  return (
    <CenteredPage
      title="Forgot your password?"
      description="Colloquy sends no e-mail. Ask whoever runs this server for a reset link."
    >
      <Form
        mutation={recoverAccount}
        onSubmit={(values: Record<"setup_token", string>) =>
          recoverAccount.mutate({ setup_token: values.setup_token.trim() })
        }
      >
        <Field label="Setup token" hint="If you run this server, its SETUP_TOKEN secret resets your own password.">
          <Input name="setup_token" type="password" autoComplete="off" required />
        </Field>
        <SubmitButton mutation={recoverAccount}>Reset the operator's password</SubmitButton>
      </Form>
      <Footnote>
        <Link href="/sign-in" className="link">
          Back to sign-in
        </Link>
      </Footnote>
    </CenteredPage>
  );
}
