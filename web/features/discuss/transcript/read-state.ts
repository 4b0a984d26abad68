import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { ConversationState } from "../../../../shared/client/index.ts";
import { useDiscuss } from "../state.ts";

function subscribeToVisibility(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Read state is a single sequence number, so it must stay below the first pending reply. */
const getLastSettledSequence = ({ messages, active }: ConversationState) =>
  Math.min(messages.at(-1)?.sequence ?? 0, (active[0]?.sequence ?? Infinity) - 1);

/**
 * Marks loaded, settled messages as read when the page opens, at any scroll position. Later messages are marked only
 * while `isAtEnd` is true. Nothing is marked while `isBrowsing` is true (following a link or browsing history).
 */
export function useReadState(
  state: ConversationState,
  { isAtEnd, isBrowsing }: { isAtEnd: boolean; isBrowsing: boolean },
) {
  const conversation = useDiscuss();
  const isVisible = useSyncExternalStore(subscribeToVisibility, () => !document.hidden);
  const hasBeenViewedRef = useRef(false);
  const [failedSequence, setFailedSequence] = useState(0);
  const { loaded: isLoaded, hasLater, lastReadSequence } = state;
  const settledSequence = getLastSettledSequence(state);

  useEffect(() => {
    if (!isLoaded || !isVisible) return;
    const isFirstView = !hasBeenViewedRef.current;
    hasBeenViewedRef.current = true;
    if (
      isBrowsing ||
      hasLater ||
      !(isFirstView || isAtEnd) ||
      settledSequence <= Math.max(lastReadSequence, failedSequence)
    )
      return;
    conversation.markRead(settledSequence).catch(() => setFailedSequence(settledSequence));
  }, [
    conversation,
    isLoaded,
    isVisible,
    isBrowsing,
    hasLater,
    isAtEnd,
    settledSequence,
    lastReadSequence,
    failedSequence,
  ]);

  return {
    hasFailed: failedSequence > lastReadSequence,
    // Errors are ignored, because the failure notice stays visible until the server confirms the update.
    retry: () => conversation.markRead(failedSequence).catch(() => {}),
  };
}
