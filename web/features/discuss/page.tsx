import { Archive, Eraser, Search } from "lucide-react";
import { useState } from "react";
import { filterPartsByType } from "../../../shared/api/discuss/parts.ts";
import type { DiscussAvailability, DiscussMessage } from "../../../shared/api/discuss/schemas.ts";
import { useConversationState } from "../../../shared/client/react/index.ts";
import { ErrorBoundary } from "../../shell/boundary.tsx";
import { createLazyComponent, Slot } from "../../shell/index.ts";
import { Button, ErrorState, IconButton, LoadingSkeleton, Notice, Page } from "../../ui/index.ts";
import { AccessNotice, NoModelHint } from "./access.tsx";
import { DiscussComposer } from "./composer/composer.tsx";
import { useAvailability, useDiscuss } from "./state.ts";
import { useClearedSequence, useLinkedMessage } from "./transcript/position.ts";
import { useReadState } from "./transcript/read-state.ts";
import { ConversationTranscript, columnClasses } from "./transcript/transcript.tsx";

const LockedPreview = createLazyComponent(() => import("./locked-preview.tsx"), "LockedPreview");
const HistorySearchDialog = createLazyComponent(() => import("./history.tsx"), "HistorySearchDialog");
const ArchivesDialog = createLazyComponent(() => import("./history.tsx"), "ArchivesDialog");

const isAwaitingDecision = (message: DiscussMessage) =>
  filterPartsByType(message.parts, "interaction").some(
    (part) => part.state === "open" && Date.parse(part.expires_at) > Date.now(),
  );

function ConversationView({ availability }: { availability: DiscussAvailability }) {
  const conversation = useDiscuss();
  const state = useConversationState(conversation);
  const linkedMessage = useLinkedMessage(state.loaded);
  const [clearedSequence, setClearedSequence] = useClearedSequence();
  const [openDialog, setOpenDialog] = useState<"search" | "archives" | null>(null);
  const [isAtEnd, setIsAtEnd] = useState(false);
  const readState = useReadState(state, { isAtEnd, isBrowsing: linkedMessage.isRequested || openDialog !== null });

  const canSend = availability.access === "full";
  const lastHiddenSequence = linkedMessage.isRequested ? 0 : clearedSequence;
  const lastSequence = state.messages.at(-1)?.sequence ?? 0;
  const hasUnfinishedTurn = state.active.length > 0 || state.messages.some(isAwaitingDecision);
  const closeDialog = () => setOpenDialog(null);

  const actions = (
    <>
      <Slot name="discuss.header" />
      <IconButton icon={Search} label="Search Discuss history" onClick={() => setOpenDialog("search")} />
      <IconButton icon={Archive} label="Archives" onClick={() => setOpenDialog("archives")} />
      <IconButton
        icon={Eraser}
        label="Clear page"
        disabled={hasUnfinishedTurn || linkedMessage.isRequested || lastSequence <= clearedSequence}
        onClick={() => setClearedSequence(lastSequence)}
      />
    </>
  );

  return (
    <Page title="Discuss" width="full" actions={actions}>
      {state.loaded ? (
        <ConversationTranscript
          state={state}
          availability={availability}
          linkedMessage={linkedMessage}
          lastHiddenSequence={lastHiddenSequence}
          onUndoClear={() => setClearedSequence(0)}
          onAtEnd={setIsAtEnd}
        />
      ) : (
        <div className={`${columnClasses} flex-1`}>
          {state.error ? <ErrorState error={state.error} onRetry={() => conversation.reload()} /> : <LoadingSkeleton />}
        </div>
      )}
      <div className={`${columnClasses} grid grid-cols-1 gap-2 pb-3 md:pb-5`}>
        {linkedMessage.error && (
          <Notice
            tone="warning"
            action={
              <Button size="sm" onClick={linkedMessage.clearLink}>
                Dismiss
              </Button>
            }
          >
            {linkedMessage.error.message}
          </Notice>
        )}
        {readState.hasFailed && (
          <Notice
            tone="warning"
            action={
              <Button size="sm" onClick={readState.retry}>
                Retry updating read status
              </Button>
            }
          >
            These messages are still marked unread.
          </Notice>
        )}
        {state.connection === "reconnecting" && (
          <Notice>Reconnecting… Running responses go on, and what you send is delivered once you are back.</Notice>
        )}
        {canSend ? (
          <DiscussComposer isRunning={state.active.length > 0} onSend={linkedMessage.clearLink} />
        ) : (
          <AccessNotice availability={availability} isRunning={state.active.length > 0} />
        )}
        {canSend && !availability.model_connected && <NoModelHint />}
      </div>
      <ErrorBoundary>
        {openDialog === "search" && <HistorySearchDialog onClose={closeDialog} />}
        {openDialog === "archives" && <ArchivesDialog onClose={closeDialog} />}
      </ErrorBoundary>
    </Page>
  );
}

export function DiscussPage() {
  const { data, error, refetch } = useAvailability();
  if (data && data.access !== "preview") return <ConversationView availability={data} />;
  return (
    <Page title="Discuss">
      {data ? (
        <LockedPreview availability={data} />
      ) : error ? (
        <ErrorState error={error} onRetry={refetch} />
      ) : (
        <LoadingSkeleton />
      )}
    </Page>
  );
}
