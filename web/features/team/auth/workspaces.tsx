import { Redirect } from "wouter";
import { useRead, useWrite } from "../../../../shared/client/react/index.ts";
import { Avatar, Button, CenteredPage, Checkbox, Form, List, QueryView, Row, toast } from "../../../ui/index.ts";
import { NameField } from "../fields.tsx";
import { Footnote, redirectToWorkspace, redirectWithReload, SubmitButton } from "./common.tsx";

function NewWorkspaceForm() {
  const createWorkspace = useWrite("POST /api/v1/workspaces", { onSuccess: redirectToWorkspace });
  return (
    <Form
      mutation={createWorkspace}
      onSubmit={(values: Record<"name", string>) =>
        createWorkspace.mutate({ name: values.name, sample_data: "sample_data" in values })
      }
    >
      <NameField label="New Workspace" placeholder="Its name" />
      <Checkbox name="sample_data" label="Add sample work" />
      <SubmitButton mutation={createWorkspace}>Create Workspace</SubmitButton>
    </Form>
  );
}

export function WorkspacesPage() {
  const session = useRead("GET /api/v1/session", {}, { live: false });
  const signOut = useWrite("DELETE /api/v1/session", {
    onSuccess: () => redirectWithReload("/sign-in"),
    onError: toast.error,
  });
  if (session.error?.status === 401) return <Redirect replace to="/sign-in?next=/workspaces" />;
  return (
    <CenteredPage title="Your Workspaces" description={session.data?.account.email}>
      <QueryView query={session}>
        {({ account, workspaces }) => (
          <>
            {workspaces.length === 0 ? (
              <Footnote>You are in no Workspace. To join one, open an invitation link from its admin.</Footnote>
            ) : (
              <List label="Workspaces">
                {workspaces.map(({ id, name }) => (
                  <Row key={id} title={name} href={`/w/${id}`} leading={<Avatar name={name} size="sm" square />} />
                ))}
              </List>
            )}
            {account.operator && <NewWorkspaceForm />}
          </>
        )}
      </QueryView>
      <Button variant="ghost" busy={signOut.isPending} onClick={() => signOut.mutate({})}>
        Sign out
      </Button>
    </CenteredPage>
  );
}
