import { filterPartsByType } from "../../../shared/api/discuss/parts.ts";
import type { DiscussMessage, DiscussServerFrame } from "../../../shared/api/discuss/schemas.ts";
import type { Preferences } from "../../../shared/api/preferences/schemas.ts";
import { voiceLimits } from "../../../shared/api/voice/limits.ts";
import type { VoiceCommand } from "../../../shared/api/voice/schemas.ts";
import { type Client, newKey } from "../../../shared/client/index.ts";

function truncateReply(text: string): string {
  const { read: readLength } = new TextEncoder().encodeInto(text, new Uint8Array(voiceLimits.replyBytes));
  return readLength < text.length ? `${text.slice(0, readLength)}… (The rest is on screen.)` : text;
}

function describeOutcome({ state, content, parts }: DiscussMessage): string {
  const receipts = filterPartsByType(parts, "operation_receipts").flatMap((part) => part.receipts);
  const receiptSummary =
    receipts.length > 0 ? ` Done so far: ${receipts.map(({ summary }) => summary).join("; ")}.` : "";
  const openInteraction = filterPartsByType(parts, "interaction").find((part) => part.state === "open");
  if (openInteraction)
    return `Not done yet. It waits for the member's decision on screen: ${openInteraction.prompt}${receiptSummary}`;
  if (state === "cancelled") return `The request was stopped.${receiptSummary}`;
  if (state === "failed")
    return `The request failed. ${filterPartsByType(parts, "response_failure")[0]?.message ?? ""}${receiptSummary}`;
  return `Result: ${content}`;
}

interface RelayOptions {
  client: Client;
  /** Event cursor at the end of the history that the session started with. */
  cursor: number;
  mode: Preferences["spoken_response_mode"];
  sendCommand(command: VoiceCommand): void;
  onPending(count: number): void;
  onAccessEnded(): void;
}

/**
 * Submits the voice provider's delegations as ordinary turns, and relays their results and other new messages back to
 * the provider.
 */
export function startRelay({ client, cursor, mode, sendCommand, onPending, onAccessEnded }: RelayOptions) {
  /** Maps a pending response's message id to its delegation id. */
  const delegationIdsByResponse = new Map<string, string>();
  const sentMessageIds = new Set<string>();
  const relayedRevisions = new Map<string, number>();
  /** Serializes sends and events, so a response event is never handled before its send request has returned. */
  let taskQueue = Promise.resolve();
  let lastCursor = cursor;

  function sendToProvider(content: string, delegation_id: string | null): void {
    const shouldSpeak = delegation_id !== null && mode !== "off";
    sendCommand({
      type: shouldSpeak ? "session.commentary.append" : "session.thinking.append",
      content: truncateReply(content),
      delegation_id,
    });
  }

  function handleMessage(message: DiscussMessage): void {
    if (message.state === "pending" || sentMessageIds.has(message.id)) return;
    if ((relayedRevisions.get(message.id) ?? 0) >= message.revision) return;
    relayedRevisions.set(message.id, message.revision);
    const delegationId = delegationIdsByResponse.get(message.id);
    delegationIdsByResponse.delete(message.id);
    onPending(delegationIdsByResponse.size);
    if (delegationId) sendToProvider(describeOutcome(message), delegationId);
    else
      sendToProvider(
        `Context, not a request. ${message.role === "user" ? "The member wrote" : "Discuss wrote"}: ${message.content}`,
        null,
      );
  }

  async function submitTurn(delegationId: string, content: string): Promise<void> {
    if (!content) return sendToProvider("No request was heard. Ask the member to say it again.", delegationId);
    try {
      const { user, response } = await client.request("POST W/discuss/turns", { content }, { key: newKey() });
      sentMessageIds.add(user.id);
      delegationIdsByResponse.set(response.id, delegationId);
      onPending(delegationIdsByResponse.size);
    } catch (error) {
      sendToProvider(`The request was not confirmed. ${(error as Error).message}`, delegationId);
    }
  }

  const socket = client.socket<DiscussServerFrame>("GET W/discuss/socket", () => ({ after: lastCursor }), {
    onFrame(frame) {
      if (frame.type !== "events") return;
      lastCursor = frame.cursor;
      for (const { message } of frame.events) taskQueue = taskQueue.then(() => handleMessage(message));
    },
    onStatus: (status) => status === "ended" && onAccessEnded(),
  });

  return {
    delegate(delegationId: string, content: string): void {
      taskQueue = taskQueue.then(() => submitTurn(delegationId, content));
    },
    stop: socket.close,
  };
}
