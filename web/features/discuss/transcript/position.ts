import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";
import { useWorkspace } from "../../../shell/index.ts";
import { useLocalStorage } from "../../../ui/index.ts";
import { useDiscuss } from "../state.ts";

/** The highest sequence number hidden by "Clear page". Stored in this browser only. */
export function useClearedSequence() {
  const [storedSequence, setStoredSequence] = useLocalStorage(`cleared:${useWorkspace().membershipId}`);
  return [Number(storedSequence), (sequence: number) => setStoredSequence(String(sequence))] as const;
}

/**
 * Loads the message selected by the `?message=` or `?sequence=` URL parameter. `sequence` is set once its page is
 * loaded.
 */
export function useLinkedMessage(isLoaded: boolean) {
  const conversation = useDiscuss();
  const [params, setParams] = useSearchParams();
  const messageId = params.get("message");
  const requestedSequence = Number(params.get("sequence"));
  const isRequested = Boolean(messageId || requestedSequence);
  const [lookupResult, setLookupResult] = useState<{ sequence?: number; error?: Error }>({});

  useEffect(() => {
    if (!isLoaded || !(messageId || requestedSequence)) return;
    let isActive = true;
    async function loadLinkedMessage() {
      const sequence = messageId ? (await conversation.fetchMessage(messageId)).sequence : requestedSequence;
      await conversation.showAround(sequence);
      return { sequence };
    }
    void loadLinkedMessage()
      .catch((error: Error) => ({ error }))
      .then((result) => isActive && setLookupResult(result));
    return () => {
      isActive = false;
      setLookupResult({});
    };
  }, [conversation, isLoaded, messageId, requestedSequence]);

  useEffect(() => {
    if (!isRequested) conversation.showLatest();
  }, [conversation, isRequested]);

  return { ...lookupResult, isRequested, clearLink: () => isRequested && setParams({}, { replace: true }) };
}

export type LinkedMessage = ReturnType<typeof useLinkedMessage>;
