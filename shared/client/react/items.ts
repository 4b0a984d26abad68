import { useMemo, useSyncExternalStore } from "react";
import type { ResourceRef } from "../../api/items/schemas.ts";
import { ItemThread } from "../item-thread.ts";
import { type ChatArgs, itemsOf } from "../items.ts";
import { useIdempotentSend } from "./idempotency.ts";
import { useClient } from "./provider.tsx";

/**
 * Returns an item's live discussion. Each write resolves once the state includes it. Repeating a write whose response
 * was lost or is still pending reuses its idempotency key.
 */
export function useItemDiscussion({ type, id }: ResourceRef) {
  const client = useClient();
  const thread = useMemo(() => new ItemThread(client, { type, id }), [client, type, id]);
  const state = useSyncExternalStore(thread.subscribe, () => thread.state);
  const sendIdempotently = useIdempotentSend();

  const actions = useMemo(() => {
    const itemsClient = itemsOf(client);
    const sendWrite = <Input>(
      sendRequest: (input: Input, options: { key: string }) => Promise<unknown>,
      input: Input,
      explicitKey?: string,
    ) =>
      sendIdempotently(input, async (key) => void (await sendRequest(input, { key })), explicitKey).finally(() =>
        thread.refresh(),
      );
    return {
      /** Pass a `key` that is stored with the draft to also prevent duplicates across a page reload. */
      post: (body: string, { replyTo, key }: { replyTo?: string; key?: string } = {}) =>
        sendWrite(itemsClient.post, { ref: thread.ref, body, replyTo }, key),
      edit: (input: ChatArgs<"chat.message.edit">) => sendWrite(itemsClient.edit, input),
      delete: (input: ChatArgs<"chat.message.delete">) => sendWrite(itemsClient.delete, input),
      react: (...reaction: Parameters<typeof itemsClient.react>) =>
        itemsClient.react(...reaction).finally(() => thread.refresh()),
    };
  }, [client, thread, sendIdempotently]);

  return { ...state, ...actions, thread };
}

export type ItemDiscussion = ReturnType<typeof useItemDiscussion>;
