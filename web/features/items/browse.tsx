import { Blocks, Folder, MessagesSquare } from "lucide-react";
import { useSearchParams } from "wouter";
import { itemWebPaths } from "../../../shared/api/items/links.ts";
import { usePages, useRead } from "../../../shared/client/react/index.ts";
import { useWorkspace } from "../../shell/index.ts";
import { Badge, ButtonLink, EmptyState, List, Page, QueryView, RelativeTime, Row, Section } from "../../ui/index.ts";

function ContainerList({ appId, name }: { appId: string; name: string }) {
  const workspace = useWorkspace();
  const containers = usePages("GET W/items/containers", { app_id: appId }, { live: false });
  return (
    <Section title={name}>
      <QueryView query={containers} empty={<EmptyState title={`Nothing in ${name} is shared with you`} />}>
        {(items) => (
          <List label={name}>
            {items.map(({ ref, title }) => (
              <Row key={ref.id} leading={<Folder />} title={title} href={itemWebPaths.container(workspace.id, ref)} />
            ))}
          </List>
        )}
      </QueryView>
    </Section>
  );
}

export function AppsPage() {
  const workspace = useWorkspace();
  const apps = useRead("GET W/apps", {}, { live: ["apps"] });
  const registerLink = workspace.hasRole("admin") && (
    <ButtonLink href={workspace.buildPath("/settings/apps")}>Register an app</ButtonLink>
  );
  const discussableApps = apps.data?.items.filter((app) => app.item_type);
  const empty = (
    <EmptyState icon={Blocks} title="No apps yet" action={registerLink}>
      Once an app is registered, its items can be discussed here.
    </EmptyState>
  );
  return (
    <Page title="Apps">
      <QueryView query={{ data: discussableApps, error: apps.error, refetch: apps.refetch }} empty={empty}>
        {(items) => items.map((app) => <ContainerList key={app.app_id} appId={app.app_id} name={app.name} />)}
      </QueryView>
    </Page>
  );
}

export function ContainerPage() {
  const workspace = useWorkspace();
  const [params] = useSearchParams();
  const ref = { type: params.get("type") ?? "", id: params.get("id") ?? "" };
  const container = useRead("GET W/items/container", ref, { live: false });
  const threads = usePages("GET W/items/threads", ref, { live: false });
  const empty = (
    <EmptyState icon={MessagesSquare} title="No discussions yet">
      Start one from an item in its own app, or ask Discuss to post.
    </EmptyState>
  );
  return (
    <Page
      title={container.data?.title ?? "Discussions"}
      parent={{ label: "Apps", href: itemWebPaths.apps(workspace.id) }}
    >
      <QueryView query={threads} empty={empty}>
        {(items) => (
          <List label="Discussions">
            {items.map(({ item, latest }) => (
              <Row
                key={item.ref.id}
                title={item.title}
                href={itemWebPaths.item(workspace.id, item.ref)}
                description={
                  <span className="line-clamp-1">
                    {latest.author.name}: {latest.preview || "Deleted a message"}
                  </span>
                }
              >
                {item.status && <Badge>{item.status}</Badge>}
                <RelativeTime value={latest.createdAt} className="text-muted text-xs" />
              </Row>
            ))}
          </List>
        )}
      </QueryView>
    </Page>
  );
}
