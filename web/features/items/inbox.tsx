import {
  AtSign,
  CheckCheck,
  Coins,
  Inbox,
  type LucideIcon,
  Mail,
  MailOpen,
  MessageSquare,
  Reply,
  UserCheck,
} from "lucide-react";
import { useState } from "react";
import type { InboxKind } from "../../../shared/api/inbox/schemas.ts";
import { usePages, useWrite } from "../../../shared/client/react/index.ts";
import {
  Button,
  EmptyState,
  IconButton,
  List,
  Page,
  QueryView,
  RelativeTime,
  Row,
  Tabs,
  toast,
} from "../../ui/index.ts";

const iconsByKind: Record<InboxKind, LucideIcon> = {
  mention: AtSign,
  reply: Reply,
  assignment: UserCheck,
  comment: MessageSquare,
  credits_exhausted: Coins,
};

const views = [
  { value: "all", label: "All" },
  { value: "unread", label: "Unread" },
] as const;

export function InboxPage() {
  const [view, setView] = useState<(typeof views)[number]["value"]>("all");
  const entries = usePages("GET W/inbox", { unread: view === "unread" }, { live: ["inbox", "comments", "access"] });
  const markEntry = useWrite("PATCH W/inbox/{entry_id}", { onError: toast.error });
  const markAllRead = useWrite("POST W/inbox/read", { onError: toast.error });
  const newestUnreadEntry = entries.data?.find((entry) => !entry.read_at);

  const empty = (
    <EmptyState icon={Inbox} title={view === "unread" ? "Nothing unread" : "Your Inbox is empty"}>
      Mentions, replies, assignments and comments on your Tasks arrive here.
    </EmptyState>
  );
  const actions = newestUnreadEntry && (
    <Button
      size="sm"
      icon={CheckCheck}
      busy={markAllRead.isPending}
      onClick={() => markAllRead.mutate({ through: newestUnreadEntry.id })}
    >
      Mark all read
    </Button>
  );
  return (
    <Page
      title="Inbox"
      actions={actions}
      toolbar={<Tabs label="Show" options={views} value={view} onChange={(nextView) => setView(nextView)} />}
    >
      <QueryView query={entries} empty={empty}>
        {(items) => (
          <List label="Inbox">
            {items.map(({ id, kind, title, excerpt, href, created_at, read_at }) => {
              const Icon = iconsByKind[kind];
              return (
                <Row
                  key={id}
                  href={href}
                  onClick={() => !read_at && markEntry.mutate({ entry_id: id, read: true })}
                  leading={<Icon className={read_at ? undefined : "text-accent"} />}
                  title={<span className={read_at ? "font-normal text-muted" : undefined}>{title}</span>}
                  description={
                    <>
                      <span className="line-clamp-2">{excerpt}</span>
                      <RelativeTime value={created_at} className="text-xs" />
                    </>
                  }
                >
                  {!read_at && <span role="img" aria-label="Unread" className="size-2 rounded-full bg-accent-solid" />}
                  <IconButton
                    size="sm"
                    icon={read_at ? Mail : MailOpen}
                    label={read_at ? "Mark as unread" : "Mark as read"}
                    onClick={() => markEntry.mutate({ entry_id: id, read: !read_at })}
                  />
                </Row>
              );
            })}
          </List>
        )}
      </QueryView>
    </Page>
  );
}
