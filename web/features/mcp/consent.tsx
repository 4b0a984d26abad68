import { Redirect } from "wouter";
import type { AccountSession } from "../../../shared/api/accounts/schemas.ts";
import type { Result } from "../../../shared/client/index.ts";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import {
  Button,
  CenteredPage,
  Checkbox,
  Field,
  Form,
  LoadingSkeleton,
  Notice,
  Select,
  SelectOptions,
} from "../../ui/index.ts";

interface ConsentFormProps {
  session: AccountSession;
  request: Result<"GET /api/v1/consent">;
  query: string;
}

function ConsentForm({ session, request, query }: ConsentFormProps) {
  const grantAccess = useWrite("POST W/connected-apps", {
    onSuccess: ({ redirect_url }) => location.assign(redirect_url),
  });
  const canWrite = request.access === "write";
  // A redirect to a custom URL scheme opens the app and leaves this page visible.
  if (grantAccess.isSuccess) return <Notice tone="success">Allowed. You can return to the app.</Notice>;
  return (
    <Form
      mutation={grantAccess}
      onSubmit={({ workspace_id, access }: Record<"workspace_id" | "access", string>) => {
        const args = { workspace_id, query, access: access as typeof request.access };
        grantAccess.mutate(args);
      }}
    >
      <Notice tone="warning">
        The app chose its own name. Access goes to <strong>{request.redirect_host}</strong>
        {request.is_local && ", a program on this computer"}. Allow it only if you have just started connecting from
        there.
      </Notice>
      <Field label="Workspace">
        <Select name="workspace_id" required>
          <SelectOptions items={session.workspaces} />
        </Select>
      </Field>
      <fieldset className="grid gap-2">
        <legend className="mb-1.5 font-medium text-[13px]">It may</legend>
        {canWrite && (
          <Checkbox
            type="radio"
            name="access"
            value="write"
            defaultChecked
            label="Read and write"
            hint="Also change work, run panels and post as you."
          />
        )}
        <Checkbox
          type="radio"
          name="access"
          value="read"
          defaultChecked={!canWrite}
          label="Read only"
          hint="See the work and discussions that you can see."
        />
      </fieldset>
      <p className="text-[13px] text-muted">It can never read your Discuss, approve anything or change settings.</p>
      <div className="grid grid-cols-2 gap-2">
        <Button onClick={() => location.assign(request.deny_url)}>Deny</Button>
        <Button type="submit" variant="primary" busy={grantAccess.isPending}>
          Allow
        </Button>
      </div>
    </Form>
  );
}

export function ConsentPage() {
  const query = location.search.slice(1);
  const session = useRead("GET /api/v1/session");
  const request = useRead("GET /api/v1/consent", session.data ? { query } : null);
  const error = session.error ?? request.error;
  if (error?.status === 401) {
    return <Redirect replace to={`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`} />;
  }
  if (!session.data || !request.data) {
    return (
      <CenteredPage title="Connect an app">
        {error ? <Notice tone="danger">{error.message}</Notice> : <LoadingSkeleton />}
      </CenteredPage>
    );
  }
  return (
    <CenteredPage title={`Connect ${request.data.name}?`} description={`It will act as ${session.data.account.email}.`}>
      <ConsentForm session={session.data} request={request.data} query={query} />
    </CenteredPage>
  );
}
