import { Bell, BookOpen, Link2, type LucideIcon, RefreshCw, Sunrise } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { buildEntityPath, webPaths } from "../../../../shared/api/core/links.ts";
import { filterPartsByType } from "../../../../shared/api/discuss/parts.ts";
import type { DiscussMessage } from "../../../../shared/api/discuss/schemas.ts";
import { useMessageText, useWrite } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import {
  Avatar,
  Badge,
  Button,
  CopyButton,
  IconButton,
  joinClasses,
  Markdown,
  type MarkdownLinkOptions,
  RelativeTime,
  toast,
} from "../../../ui/index.ts";
import { MessageParts } from "../parts/parts.tsx";
import { getMessageSources, SourceList } from "../parts/sources.tsx";
import { ToolTimeline } from "../parts/tool-timeline.tsx";
import { useDiscuss } from "../state.ts";
import { UnfinishedAnswerNotice } from "./retry.tsx";

const kindBadges: Partial<Record<DiscussMessage["kind"], [string, LucideIcon]>> = {
  reminder: ["Reminder", Bell],
  ceremony: ["Brief", Sunrise],
};

export const getAuthorName = ({ author, role }: DiscussMessage) =>
  author?.name ?? { user: "You", agent: "Agent", assistant: "Discuss", system: "Discuss" }[role];

const toAbsoluteUrl = (href: string | null) => URL.parse(href ?? "", location.origin)?.href ?? href;

/**
 * Builds the Markdown link options. A generated answer may link only to settings pages and to URLs that a tool
 * returned. A pending message has no clickable URLs.
 */
function buildLinkOptions(message: DiscussMessage, workspaceId: string): Required<MarkdownLinkOptions> {
  const mentions = new Map<string, string>();
  for (const reference of filterPartsByType(message.parts, "entity_references").flatMap((part) => part.references)) {
    const href = buildEntityPath(workspaceId, reference);
    if (href) mentions.set(reference.kind === "task" ? reference.locator : reference.label, href);
  }
  const urls = filterPartsByType(message.parts, "web_links").flatMap((part) => part.urls);
  const allowedUrls = new Set(
    [...mentions.values(), ...urls, ...getMessageSources(message).map(({ href }) => href)].map(toAbsoluteUrl),
  );
  function isLinkAllowed(href: string) {
    if (message.state === "pending") return false;
    return (
      allowedUrls.has(toAbsoluteUrl(href)) || href.startsWith(webPaths.settings(workspaceId, "")) || !message.run_state
    );
  }
  return { mentions, isLinkAllowed };
}

const runStateLabels = { queued: "Queued", cancel_requested: "Stopping…" };

/** The only component that re-renders when a streamed chunk arrives. */
function AnswerText({ message }: { message: DiscussMessage }) {
  const text = useMessageText(useDiscuss(), message.id);
  const { id } = useWorkspace();
  const linkOptions = useMemo(() => buildLinkOptions(message, id), [message, id]);
  const isRepeatedQuestion = filterPartsByType(message.parts, "interaction").some(({ prompt }) => prompt === text);
  const status = runStateLabels[message.run_state as keyof typeof runStateLabels] ?? (text ? null : "Working…");
  return (
    <>
      {text && !isRepeatedQuestion && <Markdown text={text} className="text-[15px]" {...linkOptions} />}
      {message.state === "pending" && (
        <p className="flex items-center gap-2 text-muted">
          <span className="size-2 animate-pulse rounded-full bg-accent" />
          {status}
        </p>
      )}
    </>
  );
}

function RegenerateButton({ messageId }: { messageId: string }) {
  const conversation = useDiscuss();
  const regenerateAnswer = useWrite("POST W/discuss/messages/{message_id}/regenerate", {
    onSuccess: ({ user, response }) => conversation.receive(user, response),
    onError: toast.error,
  });
  return (
    <IconButton
      size="sm"
      icon={RefreshCw}
      label="Regenerate"
      onClick={() => regenerateAnswer.mutate({ message_id: messageId })}
    />
  );
}

function AnswerActions({ message, canSend, isLatest }: AnswerProps) {
  const { id } = useWorkspace();
  const hasOpenInteraction = filterPartsByType(message.parts, "interaction").some((part) => part.state === "open");
  const sources = getMessageSources(message);
  const [isSourceListOpen, setIsSourceListOpen] = useState(false);
  return (
    <>
      <div className="-ms-1.5 -mt-1 flex items-center gap-0.5">
        {message.content && <CopyButton text={message.content} />}
        {sources.length > 0 && (
          <Button
            size="sm"
            variant="ghost"
            icon={BookOpen}
            aria-expanded={isSourceListOpen}
            onClick={() => setIsSourceListOpen(!isSourceListOpen)}
          >
            Sources <span className="font-normal">{sources.length}</span>
          </Button>
        )}
        <div
          className={joinClasses(
            "flex items-center gap-0.5",
            !isLatest && "pointer-fine:not-group-hover:not-focus-within:opacity-0",
          )}
        >
          {isLatest && canSend && message.run_state && !hasOpenInteraction && (
            <RegenerateButton messageId={message.id} />
          )}
          <CopyButton icon={Link2} label="Copy link" text={location.origin + webPaths.message(id, message.id)} />
          <RelativeTime value={message.created_at} className="ms-1.5 text-muted text-xs" />
        </div>
      </div>
      {isSourceListOpen && <SourceList sources={sources} />}
    </>
  );
}

interface AnswerProps {
  message: DiscussMessage;
  canSend: boolean;
  isLatest: boolean;
}

/**
 * Renders any message that the member did not write: an answer from Discuss or an Agent, a reminder, or an app's post.
 */
export const AnswerMessage = memo((props: AnswerProps) => {
  const { message, canSend } = props;
  const author = getAuthorName(message);
  const kindBadge = kindBadges[message.kind];
  const isPending = message.state === "pending";
  return (
    <article aria-label={author} aria-busy={isPending} className="group grid grid-cols-1 justify-items-stretch gap-3">
      {(author !== "Discuss" || kindBadge) && (
        <div className="flex items-center gap-2 font-medium">
          {author !== "Discuss" && (
            <>
              <Avatar name={author} size="sm" square />
              {author}
              {message.author && <Badge>{message.author.type === "app" ? "Connected app" : "Agent"}</Badge>}
            </>
          )}
          {kindBadge && (
            <Badge tone="accent" icon={kindBadge[1]}>
              {kindBadge[0]}
            </Badge>
          )}
        </div>
      )}
      <ToolTimeline calls={filterPartsByType(message.parts, "tool_activity")} />
      <AnswerText message={message} />
      <MessageParts message={message} />
      {(message.state === "failed" || message.state === "cancelled") && (
        <UnfinishedAnswerNotice message={message} canSend={canSend} />
      )}
      {!isPending && <AnswerActions {...props} />}
    </article>
  );
});
