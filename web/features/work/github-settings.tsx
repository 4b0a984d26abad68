import { GitCommitHorizontal } from "lucide-react";
import { useState } from "react";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import { Button, Card, ConfirmDialog, CopyField, EmptyState, Page, QueryView, Section, toast } from "../../ui/index.ts";

export function GitHubSettingsPage() {
  const query = useRead("GET W/github-webhook", {}, { live: false });
  const createWebhook = useWrite("POST W/github-webhook", { onError: toast.error });
  const deleteWebhook = useWrite("DELETE W/github-webhook");
  const [isConfirmingDisconnect, setIsConfirmingDisconnect] = useState(false);
  return (
    <Page title="GitHub">
      <Section
        title="Verified CI"
        description="A Task shows Verified CI when GitHub reports that every run for its exact commit has passed. Colloquy gets no access to your code."
      >
        <QueryView query={query}>
          {({ webhook }) =>
            webhook ? (
              <Card className="grid grid-cols-1 gap-2">
                <p className="text-muted">
                  Add a webhook to your repository or organisation, with the content type application/json and the
                  events “Workflow runs” and “Check runs”.
                </p>
                <h3 className="mt-2 font-medium text-[13px]">Payload URL</h3>
                <CopyField label="Payload URL" value={location.origin + webhook.path} />
                <h3 className="mt-2 font-medium text-[13px]">Secret</h3>
                <CopyField label="Secret" value={webhook.secret} />
                <Button className="mt-2 justify-self-end" onClick={() => setIsConfirmingDisconnect(true)}>
                  Disconnect
                </Button>
              </Card>
            ) : (
              <Card>
                <EmptyState
                  icon={GitCommitHorizontal}
                  title="GitHub is not connected"
                  action={
                    <Button variant="primary" busy={createWebhook.isPending} onClick={() => createWebhook.mutate({})}>
                      Create a webhook address
                    </Button>
                  }
                />
              </Card>
            )
          }
        </QueryView>
      </Section>
      {isConfirmingDisconnect && (
        <ConfirmDialog
          title="Disconnect GitHub?"
          confirmLabel="Disconnect"
          onConfirm={() => deleteWebhook.mutateAsync({})}
          onClose={() => setIsConfirmingDisconnect(false)}
        >
          This address and secret stop working. Runs that are already recorded stay.
        </ConfirmDialog>
      )}
    </Page>
  );
}
