import { memo } from "react";
import type { DiscussMessage } from "../../../../shared/api/discuss/schemas.ts";
import type { PendingSend } from "../../../../shared/client/index.ts";
import { type DiscussDraft, emptyDiscussDraft } from "../../../shell/discuss-draft.ts";
import { Button, formatDateTime, Notice } from "../../../ui/index.ts";
import { MessageParts } from "../parts/parts.tsx";
import { useDiscuss } from "../state.ts";
import { useRestoreDraft } from "./retry.tsx";

export const bubbleClasses =
  "wrap-anywhere max-w-[85%] whitespace-pre-wrap rounded-2xl bg-hover px-3.5 py-2 text-[15px] leading-relaxed";

/** Renders the member's message verbatim, without Markdown. */
export const UserMessage = memo(({ message }: { message: DiscussMessage }) => (
  <article aria-label="You" className="flex flex-col items-end gap-1.5">
    {message.content && (
      <p dir="auto" title={formatDateTime(message.created_at)} className={bubbleClasses}>
        {message.content}
      </p>
    )}
    <div className="flex max-w-[85%] flex-wrap justify-end gap-1.5 empty:hidden">
      <MessageParts message={message} />
    </div>
  </article>
));

function RejectedSendNotice({ pendingSend, reason }: { pendingSend: PendingSend; reason: string }) {
  const conversation = useDiscuss();
  const restoreDraft = useRestoreDraft();
  const draft = (pendingSend.note as DiscussDraft | undefined) ?? {
    ...emptyDiscussDraft,
    text: pendingSend.body.content ?? "",
  };
  const actions = (
    <>
      <Button size="sm" onClick={() => conversation.retrySend(pendingSend.key)}>
        Retry
      </Button>
      <Button size="sm" onClick={() => restoreDraft(draft) && conversation.discardSend(pendingSend.key)}>
        Edit
      </Button>
      <Button size="sm" onClick={() => conversation.discardSend(pendingSend.key)}>
        Discard
      </Button>
    </>
  );
  return (
    <Notice tone="danger" action={actions}>
      Not sent. {reason}
    </Notice>
  );
}

export function PendingUserMessage({ pendingSend }: { pendingSend: PendingSend }) {
  return (
    <article aria-label="You" className="flex flex-col items-end gap-1.5">
      {pendingSend.body.content && (
        <p dir="auto" className={bubbleClasses}>
          {pendingSend.body.content}
        </p>
      )}
      {pendingSend.failure ? (
        <RejectedSendNotice pendingSend={pendingSend} reason={pendingSend.failure.message} />
      ) : (
        <p className="text-muted text-xs">Sending…</p>
      )}
    </article>
  );
}
