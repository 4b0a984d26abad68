import { Plug } from "lucide-react";
import { useState } from "react";
import { useRead, useWrite } from "../../../shared/client/react/index.ts";
import {
  Badge,
  Button,
  ConfirmDialog,
  CopyField,
  EmptyState,
  List,
  Notice,
  Page,
  QueryView,
  RelativeTime,
  Row,
  Section,
} from "../../ui/index.ts";

export function ConnectedAppsPage() {
  const apps = useRead("GET W/connected-apps");
  const disconnectApp = useWrite("DELETE W/connected-apps/{connected_app_id}");
  const [appToDisconnect, setAppToDisconnect] = useState<{ id: string; name: string }>();
  const empty = (
    <EmptyState icon={Plug} title="No apps are connected">
      An app appears here once you have allowed it.
    </EmptyState>
  );
  return (
    <Page title="Connected apps">
      {apps.data && (
        <Section
          title="Connect an assistant"
          description="Add this address to any MCP client. It will send you here to sign in and allow it."
        >
          <CopyField label="MCP address" value={apps.data.mcp_url} />
          {!apps.data.oauth_available && (
            <Notice tone="warning">
              Signing in from an app needs Colloquy to be served over HTTPS. Until then, give the app a token.
            </Notice>
          )}
        </Section>
      )}
      <Section title="Apps that act as you" description="They never read your Discuss, and cannot approve anything.">
        <QueryView query={apps} empty={empty}>
          {({ items }) => (
            <List label="Connected apps">
              {items.map((app) => (
                <Row
                  key={app.id}
                  leading={<Plug />}
                  title={app.name}
                  description={
                    <>
                      {app.redirect_host} · {app.last_used_at ? "Used " : "Connected "}
                      <RelativeTime value={app.last_used_at ?? app.created_at} />
                    </>
                  }
                >
                  <Badge>{app.access === "read" ? "Read only" : "Read and write"}</Badge>
                  <Button size="sm" aria-label={`Disconnect ${app.name}`} onClick={() => setAppToDisconnect(app)}>
                    Disconnect
                  </Button>
                </Row>
              ))}
            </List>
          )}
        </QueryView>
      </Section>
      {appToDisconnect && (
        <ConfirmDialog
          title={`Disconnect ${appToDisconnect.name}?`}
          confirmLabel="Disconnect"
          onConfirm={() => disconnectApp.mutateAsync({ connected_app_id: appToDisconnect.id })}
          onClose={() => setAppToDisconnect(undefined)}
        >
          It loses access at once. What it has already done stays.
        </ConfirmDialog>
      )}
    </Page>
  );
}
