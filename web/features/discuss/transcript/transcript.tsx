import { ArrowDown } from "lucide-react";
import { Fragment, useEffectEvent, useLayoutEffect, useState } from "react";
import type { DiscussAvailability, DiscussMessage } from "../../../../shared/api/discuss/schemas.ts";
import type { ConversationState } from "../../../../shared/client/index.ts";
import { Button, formatDate, joinClasses, toast } from "../../../ui/index.ts";
import { useDiscuss } from "../state.ts";
import { WelcomeScreen } from "../welcome.tsx";
import { AnswerMessage } from "./answer.tsx";
import type { LinkedMessage } from "./position.ts";
import { useScroller } from "./scrolling.ts";
import { PendingUserMessage, UserMessage } from "./user-message.tsx";

export const columnClasses = "mx-auto w-full max-w-3xl px-4 md:px-6";

const getDayKey = (message: DiscussMessage | undefined) => message && new Date(message.created_at).toDateString();

function DayLabel({ message }: { message: DiscussMessage }) {
  const label = getDayKey(message) === new Date().toDateString() ? "Today" : formatDate(message.created_at);
  return <p className="text-center font-medium text-muted text-xs">{label}</p>;
}

function LoadButton({ onLoad, children }: { onLoad(): Promise<void>; children: string }) {
  const [isLoading, setIsLoading] = useState(false);
  function handleClick() {
    setIsLoading(true);
    void onLoad()
      .catch(toast.error)
      .finally(() => setIsLoading(false));
  }
  return (
    <Button size="sm" className="self-center" busy={isLoading} onClick={handleClick}>
      {children}
    </Button>
  );
}

interface TranscriptProps {
  state: ConversationState;
  availability: DiscussAvailability;
  linkedMessage: LinkedMessage;
  lastHiddenSequence: number;
  onUndoClear(): void;
  onAtEnd(isAtEnd: boolean): void;
}

export function ConversationTranscript({
  state,
  availability,
  linkedMessage,
  lastHiddenSequence,
  onUndoClear,
  onAtEnd,
}: TranscriptProps) {
  const conversation = useDiscuss();
  const [scroller, isAtEnd] = useScroller(onAtEnd);
  const messages = state.messages.filter(({ sequence }) => sequence > lastHiddenSequence);
  const canSend = availability.access === "full";

  /** On mount, scrolls to the latest user message, unless a response is still running. */
  const showLatestPrompt = useEffectEvent(() => {
    const prompt = messages.at(-2);
    if (prompt?.role === "user" && state.active.length === 0) scroller.scrollToMessage(prompt.sequence);
  });
  useLayoutEffect(() => showLatestPrompt(), []);

  useLayoutEffect(() => {
    if (linkedMessage.sequence) scroller.scrollToMessage(linkedMessage.sequence);
  }, [scroller, linkedMessage.sequence]);

  const lastSendKey = state.sending.at(-1)?.key;
  useLayoutEffect(() => {
    if (lastSendKey) scroller.scrollToEnd();
  }, [scroller, lastSendKey]);

  const createLoadHandler = (loadPage: () => Promise<void>) => () => {
    scroller.stopFollowing();
    return loadPage();
  };

  return (
    <div className="relative min-h-0 flex-1">
      <div
        ref={scroller.attach}
        role="log"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard scrolling requires focus
        tabIndex={0}
        className="relative h-full overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
      >
        <div
          className={joinClasses(
            columnClasses,
            "flex min-h-full flex-col gap-5 py-6",
            linkedMessage.isRequested && "pb-14",
          )}
        >
          {lastHiddenSequence > 0 ? (
            <p className="flex items-center justify-center gap-2 text-[13px] text-muted">
              Earlier messages are hidden in this browser.
              <Button size="sm" onClick={onUndoClear}>
                Undo
              </Button>
            </p>
          ) : (
            state.hasEarlier && (
              <LoadButton onLoad={createLoadHandler(() => conversation.loadEarlier())}>Load earlier</LoadButton>
            )
          )}
          {messages.length + state.sending.length === 0 && canSend && <WelcomeScreen />}
          {messages.map((message, index) => (
            <Fragment key={message.id}>
              {getDayKey(message) !== getDayKey(messages[index - 1]) && <DayLabel message={message} />}
              <div
                data-sequence={message.sequence}
                data-message={message.id}
                aria-current={message.sequence === linkedMessage.sequence || undefined}
                className="rounded-lg aria-[current]:outline-2 aria-[current]:outline-accent/40 aria-[current]:outline-offset-6"
              >
                {message.role === "user" && !message.author ? (
                  <UserMessage message={message} />
                ) : (
                  <AnswerMessage
                    message={message}
                    canSend={canSend}
                    isLatest={index === messages.length - 1 && !state.hasLater}
                  />
                )}
              </div>
            </Fragment>
          ))}
          {state.hasLater && (
            <LoadButton onLoad={createLoadHandler(() => conversation.loadLater())}>Load later</LoadButton>
          )}
          {state.sending.map((pendingSend) => (
            <PendingUserMessage key={pendingSend.key} pendingSend={pendingSend} />
          ))}
        </div>
      </div>
      {(!isAtEnd || linkedMessage.isRequested) && messages.length > 0 && (
        <Button
          size="sm"
          icon={ArrowDown}
          className="absolute inset-x-0 bottom-3 mx-auto w-fit"
          onClick={() => {
            linkedMessage.clearLink();
            scroller.scrollToEnd();
          }}
        >
          Jump to latest
        </Button>
      )}
    </div>
  );
}
