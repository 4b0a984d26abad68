import { Redirect } from "wouter";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { CenteredPage, Checkbox, Field, Form, getBrowserTimezone, Input } from "../../../ui/index.ts";
import { NameField, NewPasswordField } from "../fields.tsx";
import { redirectToWorkspace, SubmitButton, useLinkToken } from "./common.tsx";

type SetupFormValues = Record<"setup_token" | "name" | "email" | "password" | "workspace_name" | "sample_data", string>;

export function SetupPage() {
  const token = useLinkToken();
  const deployment = useRead("GET /api/v1/deployment", {}, { live: false });
  const completeSetup = useWrite("POST /api/v1/setup", { onSuccess: redirectToWorkspace });
  if (deployment.data?.set_up && completeSetup.isIdle) return <Redirect replace to="/" />;

  const handleSubmit = (values: SetupFormValues) =>
    completeSetup.mutate({
      ...values,
      setup_token: token ?? values.setup_token.trim(),
      sample_data: "sample_data" in values,
      timezone: getBrowserTimezone(),
    });
  return (
    <CenteredPage title="Set up Colloquy" description="Make your account and your first Workspace.">
      <Form mutation={completeSetup} onSubmit={handleSubmit}>
        {!token && (
          <Field label="Setup token" hint="The server's SETUP_TOKEN. It is in the link printed at start.">
            <Input name="setup_token" autoComplete="off" required />
          </Field>
        )}
        <NameField label="Your name" autoComplete="name" />
        <Field label="E-mail">
          <Input name="email" type="email" autoComplete="username" required />
        </Field>
        <NewPasswordField />
        <NameField label="Workspace name" name="workspace_name" autoComplete="organization" />
        <Checkbox name="sample_data" defaultChecked label="Add sample work" hint="You can remove it later." />
        <SubmitButton mutation={completeSetup}>Create Workspace</SubmitButton>
      </Form>
    </CenteredPage>
  );
}
