import { ExternalLink, Sparkles } from "lucide-react";
import { useSearchParams } from "wouter";
import { itemWebPaths } from "../../../shared/api/items/links.ts";
import { useItemDiscussion } from "../../../shared/client/react/index.ts";
import { useAskDiscuss, useWorkspace } from "../../shell/index.ts";
import { Badge, Button, getButtonClasses, joinMetadata, Page, SafeLink } from "../../ui/index.ts";
import { ItemDiscussionSection } from "./discussion/discussion.tsx";

/** Shows an item of a registered app, with its discussion. */
export function ItemPage() {
  const workspace = useWorkspace();
  const [params] = useSearchParams();
  const discussion = useItemDiscussion({ type: params.get("type") ?? "", id: params.get("id") ?? "" });
  const askDiscuss = useAskDiscuss();
  const { item } = discussion;
  const parent = item
    ? { label: item.container.title, href: itemWebPaths.container(workspace.id, item.container.ref) }
    : undefined;
  return (
    <Page title={item?.title ?? "Item"} parent={parent}>
      {item && (
        <div className="flex flex-wrap items-center gap-2">
          <div className="flex min-w-0 flex-1 basis-72 flex-wrap items-center gap-2">
            {item.status && <Badge tone={item.done ? "success" : "neutral"}>{item.status}</Badge>}
            <span className="wrap-anywhere text-muted">{joinMetadata([item.app.name, item.context])}</span>
          </div>
          <Button
            size="sm"
            icon={Sparkles}
            onClick={() => askDiscuss({ label: item.title, context: { surface: "item", item: item.ref } })}
          >
            Ask Discuss
          </Button>
          {item.href && (
            <SafeLink href={item.href} className={getButtonClasses({ size: "sm" })}>
              <ExternalLink />
              Open in {item.app.name}
            </SafeLink>
          )}
        </div>
      )}
      <ItemDiscussionSection discussion={discussion} />
    </Page>
  );
}
