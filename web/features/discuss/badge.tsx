import { Lock } from "lucide-react";
import { useEffect } from "react";
import { useConversationState } from "../../../shared/client/react/index.ts";
import { UnreadCount } from "../../ui/index.ts";
import { useAvailability, useDiscuss } from "./state.ts";

function DiscussUnreadCount() {
  const conversation = useDiscuss();
  const { unread: unreadCount } = useConversationState(conversation);
  // Reloads on focus, because reading the messages in another tab emits no event.
  useEffect(() => {
    if (unreadCount === 0) return;
    const handleFocus = () => conversation.reload();
    addEventListener("focus", handleFocus);
    return () => removeEventListener("focus", handleFocus);
  }, [conversation, unreadCount]);
  return <UnreadCount value={unreadCount} />;
}

export function DiscussBadge() {
  const access = useAvailability().data?.access;
  if (access === "preview") return <Lock role="img" aria-label="Locked" className="size-3.5" />;
  return access && <DiscussUnreadCount />;
}
