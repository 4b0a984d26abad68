import { Reply } from "lucide-react";
import { type Ref, useState } from "react";
import type { ResourceRef } from "../../../../shared/api/items/schemas.ts";
import { type ApiError, newKey } from "../../../../shared/client/index.ts";
import type { ItemDiscussion } from "../../../../shared/client/react/index.ts";
import { useWorkspace } from "../../../shell/index.ts";
import { Button, Chip, Notice, useDraft } from "../../../ui/index.ts";
import { MessageBox } from "./message-box.tsx";

interface ItemMessageDraft {
  text: string;
  reply?: { id: string; author: string };
  /** Idempotency key. Set on the first send and cleared when the draft changes, so a retry cannot post a duplicate. */
  key?: string;
}

export const useMessageDraft = ({ type, id }: ResourceRef) =>
  useDraft<ItemMessageDraft>(`item:${useWorkspace().membershipId}:${type}:${id}`, { text: "" });

interface ComposerProps {
  ref: Ref<HTMLTextAreaElement>;
  discussion: ItemDiscussion;
  draft: ItemMessageDraft;
  setDraft: ReturnType<typeof useMessageDraft>[1];
}

export function ItemComposer({ ref, discussion, draft, setDraft }: ComposerProps) {
  const [state, setState] = useState<"idle" | "sending" | ApiError>("idle");
  const updateDraft = (changes: Partial<ItemMessageDraft>) =>
    setDraft((currentDraft) => ({ ...currentDraft, ...changes, key: undefined }));
  const clearReply = () => draft.reply && updateDraft({ reply: undefined });

  async function sendMessage() {
    if (state === "sending" || !draft.text.trim()) return;
    const { text, reply, key = newKey() } = draft;
    setDraft({ text, reply, key });
    setState("sending");
    try {
      await discussion.post(text, { replyTo: reply?.id, key });
      // Preserves text typed while the request was in flight.
      setDraft((currentDraft) => ({
        text: currentDraft.text.startsWith(text) ? currentDraft.text.slice(text.length).trimStart() : currentDraft.text,
      }));
      setState("idle");
    } catch (error) {
      const apiError = error as ApiError;
      if (apiError.definite) updateDraft({});
      setState(apiError);
    }
  }

  return (
    <div className="grid grid-cols-1 gap-2">
      {draft.reply && (
        <div>
          <Chip icon={Reply} label={`Reply to ${draft.reply.author}`} onRemove={clearReply} />
        </div>
      )}
      <MessageBox
        ref={ref}
        label="Message"
        placeholder="Write a message. Type @ to mention someone."
        value={draft.text}
        onChange={(text) => updateDraft({ text })}
        onSubmit={sendMessage}
        onEscape={clearReply}
      />
      {state instanceof Error && <Notice tone="danger">{state.message}</Notice>}
      <div className="flex items-center justify-between gap-3">
        <span className="text-muted text-xs">Markdown. You can edit or delete it for ten minutes.</span>
        <Button
          variant="primary"
          size="sm"
          busy={state === "sending"}
          disabled={!draft.text.trim()}
          onClick={sendMessage}
        >
          Send
        </Button>
      </div>
    </div>
  );
}
