import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { useSearchParams } from "wouter";
import type { ItemDiscussion } from "../../../../shared/client/react/index.ts";
import { useRead } from "../../../../shared/client/react/index.ts";
import { type Slots, useWorkspace } from "../../../shell/index.ts";
import { Button, ErrorState, LoadingSkeleton, Notice, Section, Tabs } from "../../../ui/index.ts";
import { ItemComposer, useMessageDraft } from "./composer.tsx";
import { MessageView } from "./message.tsx";

/** Maximum number of messages loaded while searching for a linked message. */
const MAX_SEARCHED_MESSAGES = 1000;

const modes = [
  { value: "message", label: "Message" },
  { value: "comment", label: "Comment" },
] as const;

const modeHints = {
  message: "For talking it over, with replies and reactions.",
  comment: "For the record: part of the Task, and found by search.",
};

interface DiscussionProps {
  discussion: ItemDiscussion;
  /** Additional timeline entries, such as a Task's comments. */
  entries?: Slots["task.timeline"]["entries"];
  commentComposer?: ReactNode;
}

/** Tracks the message id in the `?message=` URL parameter, and loads earlier pages until that message is found. */
function useTargetMessage({ thread, messages, hasEarlier }: ItemDiscussion) {
  const [params, setParams] = useSearchParams();
  const targetMessageId = params.get("message");
  const loadedCount = messages.some((message) => message.ref.id === targetMessageId)
    ? MAX_SEARCHED_MESSAGES
    : messages.length;
  useEffect(() => {
    if (targetMessageId && hasEarlier && loadedCount < MAX_SEARCHED_MESSAGES) void thread.loadEarlier();
  }, [thread, targetMessageId, hasEarlier, loadedCount]);
  const selectMessage = (message: string) => setParams({ ...Object.fromEntries(params), message }, { replace: true });
  return [targetMessageId, selectMessage] as const;
}

function useMentionLinks() {
  const membersPath = useWorkspace().buildPath("/settings/members");
  const { data } = useRead("GET W/members", { kind: "person", limit: 100 }, { live: ["members"] });
  return useMemo(() => new Map(data?.items.map(({ name }) => [`@${name}`, membersPath])), [data, membersPath]);
}

export function ItemDiscussionSection({ discussion, entries = [], commentComposer }: DiscussionProps) {
  const { item, messages, hasEarlier, canPost, error, connection, thread } = discussion;
  const [draft, setDraft] = useMessageDraft(thread.ref);
  const [mode, setMode] = useState<(typeof modes)[number]["value"]>("message");
  const [targetMessageId, selectMessage] = useTargetMessage(discussion);
  const mentions = useMentionLinks();
  const textareaRef = useRef<HTMLTextAreaElement>(null);

  const messageEntries = messages.map((message) => ({
    id: message.ref.id,
    at: message.createdAt,
    node: (
      <MessageView
        discussion={discussion}
        message={message}
        mentions={mentions}
        isHighlighted={message.ref.id === targetMessageId}
        onSelectMessage={selectMessage}
        onReply={() => {
          setDraft((currentDraft) => ({
            ...currentDraft,
            key: undefined,
            reply: { id: message.ref.id, author: message.author.name },
          }));
          setMode("message");
          requestAnimationFrame(() => textareaRef.current?.focus());
        }}
      />
    ),
  }));
  // Hides entries older than the loaded messages, since the messages between them would be missing.
  const oldestTimestamp = (hasEarlier && messageEntries[0]?.at) || "";
  const timeline = [...entries.filter(({ at }) => at >= oldestTimestamp), ...messageEntries].sort(
    (a, b) => Date.parse(a.at) - Date.parse(b.at),
  );

  return (
    <Section title="Discussion">
      {!item && (error ? <ErrorState error={error} onRetry={() => thread.refresh()} /> : <LoadingSkeleton rows={2} />)}
      {hasEarlier && (
        <Button size="sm" className="justify-self-center" onClick={() => thread.loadEarlier()}>
          Show earlier
        </Button>
      )}
      {item && timeline.length === 0 && <p className="text-muted">No messages yet.</p>}
      {(item || error) && (
        <div role="log" aria-label="Timeline" className="grid grid-cols-1 gap-3 empty:hidden">
          {timeline.map(({ id, node }) => (
            <div key={id}>{node}</div>
          ))}
        </div>
      )}
      {item && (error || connection === "reconnecting") && (
        <Notice tone="warning">New messages may be missing. {error?.message ?? "Reconnecting…"}</Notice>
      )}
      {canPost && commentComposer && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Tabs label="What to write" options={modes} value={mode} onChange={(nextMode) => setMode(nextMode)} />
          <span className="text-muted text-xs">{modeHints[mode]}</span>
        </div>
      )}
      {canPost && mode === "message" ? (
        <ItemComposer ref={textareaRef} discussion={discussion} draft={draft} setDraft={setDraft} />
      ) : (
        (item || error) && commentComposer
      )}
      {item && !canPost && <p className="text-[13px] text-muted">You can read this discussion, but not write in it.</p>}
    </Section>
  );
}
