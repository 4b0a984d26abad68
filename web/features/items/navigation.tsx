import { Blocks } from "lucide-react";
import { useRead } from "../../../shared/client/react/index.ts";
import { NavGroup, NavLink, useWorkspace } from "../../shell/index.ts";
import { UnreadCount } from "../../ui/index.ts";

export function InboxBadge() {
  const { data } = useRead("GET W/inbox/unread", {}, { live: ["inbox", "comments", "access"] });
  return <UnreadCount value={data?.unread_count} />;
}

/** Rendered only if at least one registered app has discussable items. */
export function AppsLink() {
  const href = useWorkspace().buildPath("/items");
  const { data } = useRead("GET W/apps", {}, { live: ["apps"] });
  if (!data?.items.some((app) => app.item_type)) return null;
  return (
    <NavGroup label="Apps">
      <NavLink href={href} label="App discussions" icon={Blocks} />
    </NavGroup>
  );
}
