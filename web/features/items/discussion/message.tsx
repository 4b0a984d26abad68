import { Pencil, Reply, Trash2 } from "lucide-react";
import { useEffect, useReducer, useRef, useState } from "react";
import type { ThreadMessage } from "../../../../shared/api/items/schemas.ts";
import type { ItemDiscussion } from "../../../../shared/client/react/index.ts";
import {
  Avatar,
  Badge,
  Button,
  ConfirmDialog,
  IconButton,
  joinClasses,
  Markdown,
  type Mentions,
  Menu,
  MenuItem,
  Notice,
  RelativeTime,
  toast,
} from "../../../ui/index.ts";
import { MessageBox } from "./message-box.tsx";
import { ReactionList, ReactionPicker } from "./reactions.tsx";

const viaLabels = { assistant: "via Assistant", mcp: "via MCP" };

interface MessageProps {
  discussion: ItemDiscussion;
  message: ThreadMessage;
}

/** Returns whether `message` can still be edited or deleted, and re-renders when that period expires. */
function useIsEditable({ discussion, message }: MessageProps): boolean {
  const [, forceRender] = useReducer((count) => count + 1, 0);
  const remainingMs = discussion.thread.changeableMs(message);
  useEffect(() => {
    const timer = remainingMs > 0 ? setTimeout(forceRender, remainingMs) : undefined;
    return () => clearTimeout(timer);
  }, [remainingMs]);
  return remainingMs > 0;
}

function MessageEditor({ discussion, message, onClose }: MessageProps & { onClose(): void }) {
  const [text, setText] = useState(message.body ?? "");
  // After a concurrent edit, the first save is rejected with MESSAGE_CHANGED. A second save overwrites that edit.
  const [revision, setRevision] = useState<number | undefined>(message.revision);
  const [state, setState] = useState<"idle" | "saving" | Error>("idle");
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    textareaRef.current?.focus();
    textareaRef.current?.setSelectionRange(textareaRef.current.value.length, textareaRef.current.value.length);
  }, []);

  async function saveMessage() {
    if (state === "saving" || !text.trim()) return;
    if (text === message.body) return onClose();
    setState("saving");
    try {
      await discussion.edit({ id: message.ref.id, revision: revision ?? message.revision, body: text });
      onClose();
    } catch (error) {
      if (Object(error).code === "MESSAGE_CHANGED") setRevision(undefined);
      setState(error as Error);
    }
  }

  return (
    <div className="grid grid-cols-1 gap-2">
      <MessageBox
        ref={textareaRef}
        label="Edit message"
        value={text}
        onChange={setText}
        onSubmit={saveMessage}
        onEscape={onClose}
      />
      {state instanceof Error && <Notice tone="danger">{state.message}</Notice>}
      <div className="flex justify-end gap-2">
        <Button size="sm" onClick={onClose}>
          Cancel
        </Button>
        <Button size="sm" variant="primary" busy={state === "saving"} onClick={saveMessage}>
          Save
        </Button>
      </div>
    </div>
  );
}

interface MessageViewProps extends MessageProps {
  mentions: Mentions;
  isHighlighted: boolean;
  onSelectMessage(messageId: string): void;
  onReply(): void;
}

export function MessageView({
  discussion,
  message,
  mentions,
  isHighlighted,
  onSelectMessage,
  onReply,
}: MessageViewProps) {
  const { ref, author, body, revision, via, quote, replyTo, reactions } = message;
  const [action, setAction] = useState<"edit" | "delete">();
  const isEditable = useIsEditable({ discussion, message });
  const articleRef = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isHighlighted) articleRef.current?.scrollIntoView({ block: "center" });
  }, [isHighlighted]);
  const handleReact = (emoji: string, isPresent: boolean) =>
    discussion.react(ref.id, emoji, isPresent).catch(toast.error);
  const clearAction = () => setAction(undefined);

  return (
    <article
      ref={articleRef}
      aria-label={`Message from ${author.name}`}
      aria-current={isHighlighted || undefined}
      className={joinClasses("group -m-1.5 flex gap-2.5 rounded-xl p-1.5", isHighlighted && "bg-accent-soft")}
    >
      <Avatar name={author.name} square={author.type === "service_account"} />
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-0.5">
        <div className="flex min-h-7 items-start gap-2">
          <div className="flex min-h-7 min-w-0 flex-1 flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{author.name}</span>
            {via && <Badge tone="accent">{viaLabels[via]}</Badge>}
            <RelativeTime value={message.createdAt} className="text-muted text-xs" />
            {message.editedAt && body !== null && <span className="text-muted text-xs">edited</span>}
          </div>
          {body !== null && (
            <div className="flex pointer-fine:opacity-0 group-focus-within:opacity-100 group-hover:opacity-100 has-aria-expanded:opacity-100">
              <ReactionPicker reactions={reactions} onReact={handleReact} />
              {discussion.canPost && <IconButton size="sm" icon={Reply} label="Reply" onClick={onReply} />}
              {isEditable && (
                <Menu label="Message actions">
                  <MenuItem icon={Pencil} onSelect={() => setAction("edit")}>
                    Edit
                  </MenuItem>
                  <MenuItem icon={Trash2} danger onSelect={() => setAction("delete")}>
                    Delete
                  </MenuItem>
                </Menu>
              )}
            </div>
          )}
        </div>
        {quote && replyTo && body !== null && (
          <button
            type="button"
            className="min-h-6 truncate border-line-strong border-s-2 ps-2 text-start text-[13px] text-muted hover:text-ink"
            onClick={() => onSelectMessage(replyTo)}
          >
            <span className="font-medium">{quote.author}:</span> {quote.preview}
          </button>
        )}
        {body === null ? (
          <p className="text-muted italic">This message was deleted.</p>
        ) : action === "edit" ? (
          <MessageEditor discussion={discussion} message={message} onClose={clearAction} />
        ) : (
          <Markdown text={body} mentions={mentions} />
        )}
        <ReactionList reactions={reactions} onReact={handleReact} />
      </div>
      {action === "delete" && (
        <ConfirmDialog
          title="Delete this message?"
          confirmLabel="Delete"
          onClose={clearAction}
          onConfirm={() => discussion.delete({ id: ref.id, revision })}
        >
          Its text and reactions are removed for everyone. This cannot be undone.
        </ConfirmDialog>
      )}
    </article>
  );
}
