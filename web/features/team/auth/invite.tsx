import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import {
  ButtonLink,
  CenteredPage,
  Field,
  Form,
  getBrowserTimezone,
  Input,
  LoadingSkeleton,
} from "../../../ui/index.ts";
import { NameField, NewPasswordField, PasswordField } from "../fields.tsx";
import { OidcButton, OidcErrorNotice } from "../oidc.tsx";
import { Footnote, redirectToWorkspace, SubmitButton, useLinkToken } from "./common.tsx";

export function InvitePage() {
  const invitation_token = useLinkToken() || "missing";
  const acceptInvitation = useWrite("POST /api/v1/invitations/accept", { onSuccess: redirectToWorkspace });
  const options = { live: false, paused: acceptInvitation.isPending || acceptInvitation.isSuccess };
  const preview = useRead("POST /api/v1/invitations/preview", { invitation_token }, options);
  const session = useRead("GET /api/v1/session", {}, options);

  if (preview.error && !preview.data) {
    return (
      <CenteredPage title="This invitation cannot be opened" description={preview.error.message}>
        <ButtonLink href="/">Go to Colloquy</ButtonLink>
      </CenteredPage>
    );
  }
  if (!preview.data || !session.isFetched) return <LoadingSkeleton />;

  const { workspace_name, invited_by_name, email, role, account_exists } = preview.data;
  const isSignedIn = session.data?.account.email === email;
  return (
    <CenteredPage
      title={`Join ${workspace_name}`}
      description={`${invited_by_name} invited you as ${role === "admin" || role === "owner" ? "an" : "a"} ${role}.`}
    >
      <OidcErrorNotice />
      <Form
        mutation={acceptInvitation}
        onSubmit={(values) => acceptInvitation.mutate({ ...values, invitation_token, timezone: getBrowserTimezone() })}
      >
        <Field label="E-mail">
          <Input type="email" autoComplete="username" value={email} readOnly />
        </Field>
        {!account_exists && <NameField label="Your name" autoComplete="name" />}
        {!isSignedIn && (account_exists ? <PasswordField /> : <NewPasswordField />)}
        <SubmitButton mutation={acceptInvitation}>Join Workspace</SubmitButton>
      </Form>
      {!isSignedIn && <OidcButton next={`/invite${location.hash}`} invitationToken={invitation_token} />}
      {!isSignedIn && account_exists && <Footnote>This address already has an account. Use its password.</Footnote>}
    </CenteredPage>
  );
}
