import type { DiscussMessage, DiscussServerFrame, MessagePage } from "../../api/discuss/schemas.ts";
import type { Client } from "../client.ts";
import type { ApiError } from "../errors.ts";
import type { SocketStatus } from "../socket.ts";
import { countIncomingMessages, MessageStore } from "./message-store.ts";
import { MessageOutbox, type OutboxOptions, type PendingSend, type Send } from "./outbox.ts";

export interface ConversationState {
  loaded: boolean;
  /** The error from loading the first page. Call `reload` to retry. */
  error: ApiError | null;
  connection: SocketStatus;
  /** A contiguous range of messages, oldest first. */
  messages: DiscussMessage[];
  hasEarlier: boolean;
  /** True if `messages` ends before the newest message, which happens after `showAround`. */
  hasLater: boolean;
  sending: PendingSend[];
  /** Queued and running responses, earliest first. */
  active: DiscussMessage[];
  lastReadSequence: number;
  /** The number of finished messages that the member has not read. */
  unread: number;
}

export type ConversationOptions = OutboxOptions;

const PAGE_SIZE = 50;
/** The number of messages that `showAround` loads before its target. */
const PRECEDING_MESSAGE_COUNT = 10;

/** A member's Discuss conversation, synchronized with the server while it has at least one subscriber. */
export class Conversation {
  readonly #client: Client;
  readonly #messageStore = new MessageStore();
  readonly #outbox: MessageOutbox;
  readonly #listeners = new Set<() => void>();
  #socket: { close(): void } | undefined;
  #connectionStatus: SocketStatus = "connecting";
  #error: ApiError | null = null;
  #isLoading = false;
  /**
   * The socket delivers every message after `liveAfterSequence`. `olderUnreadCount` counts the unread messages up to
   * that sequence number.
   */
  #liveRange: { cursor: number; liveAfterSequence: number; olderUnreadCount: number } | undefined;
  #visibleRange = { from: 1, to: Infinity };
  #lastReadSequence = 0;
  #state: ConversationState | undefined;

  constructor(client: Client, options: ConversationOptions = {}) {
    this.#client = client;
    this.#outbox = new MessageOutbox(
      client,
      {
        getLastSequence: () => this.#getLastSequence(),
        onAccepted: ({ user, response }) => this.#messageStore.applyMessages([user, response]),
        onChange: () => this.#invalidateState(),
      },
      options,
    );
  }

  /**
   * The current state. The object's identity is stable until something other than a running response's text changes.
   */
  get state(): ConversationState {
    this.#state ??= this.#computeState();
    return this.#state;
  }

  /** Returns the text of the message with `messageId`, including the text streamed so far. */
  textOf(messageId: string): string {
    return this.#messageStore.getText(messageId);
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    if (this.#liveRange) this.#connectSocket();
    else if (!this.#isLoading) void this.reload();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size > 0) return;
      this.#socket?.close();
      this.#socket = undefined;
    };
  };

  /**
   * Sends a message. It appears in `state.sending` immediately, and is retried with one idempotency key until the
   * server accepts or rejects it.
   */
  send(body: Send | string, note?: unknown) {
    this.showLatest();
    return this.#outbox.add(typeof body === "string" ? { content: body } : body, note);
  }

  retrySend(key: string): void {
    this.#outbox.retry(key);
  }

  discardSend(key: string): void {
    this.#outbox.discard(key);
  }

  /** Cancels the running response or, if there is none, the earliest queued one. Committed changes are not reverted. */
  async stop(): Promise<void> {
    const { active: activeResponses } = this.state;
    const targetResponse = activeResponses.find((message) => message.run_state !== "queued") ?? activeResponses[0];
    if (!targetResponse) return;
    const route = "POST W/discuss/messages/{message_id}/cancel";
    this.receive(await this.#client.request(route, { message_id: targetResponse.id }, { retries: 3 }));
  }

  /** Fetches the stored state of the message with `messageId`. */
  async fetchMessage(messageId: string): Promise<DiscussMessage> {
    const message = await this.#client.request("GET W/discuss/messages/{message_id}", { message_id: messageId });
    this.receive(message);
    return message;
  }

  /** Merges `messages` returned by another request, such as a decision, into the state. */
  receive(...messages: DiscussMessage[]): void {
    this.#messageStore.applyMessages(messages);
    this.#invalidateState();
  }

  async markRead(throughSequence: number): Promise<void> {
    const body = { through_sequence: throughSequence };
    const readState = await this.#client.request("POST W/discuss/read-state", body, { retries: 1 });
    this.#lastReadSequence = Math.max(this.#lastReadSequence, readState.last_read_sequence);
    this.#invalidateState();
  }

  /** Fetches the newest page and the read state again. */
  async reload(): Promise<void> {
    this.#isLoading = true;
    try {
      this.#applyLatestPage(await this.#fetchPage({}));
      this.#error = null;
      this.#connectSocket();
      void this.#outbox.flush();
    } catch (error) {
      if (!this.#liveRange) this.#error = error as ApiError;
    }
    this.#isLoading = false;
    this.#invalidateState();
  }

  async loadEarlier(): Promise<void> {
    const visibleRange = this.#visibleRange;
    const { messages } = await this.#fetchPage({ before: visibleRange.from });
    if (visibleRange === this.#visibleRange) this.#setVisibleRange(messages[0]?.sequence ?? 1, visibleRange.to);
  }

  async loadLater(): Promise<void> {
    const visibleRange = this.#visibleRange;
    if (visibleRange.to === Infinity) return;
    const { messages } = await this.#fetchPage({ after: visibleRange.to });
    if (visibleRange === this.#visibleRange)
      this.#setVisibleRange(visibleRange.from, messages.at(-1)?.sequence ?? Infinity);
  }

  /** Shows the page around `sequence`, without loading the messages between that page and the newest one. */
  async showAround(sequence: number): Promise<void> {
    if (sequence >= this.#visibleRange.from && sequence <= this.#visibleRange.to) return;
    const after = Math.max(0, sequence - 1 - PRECEDING_MESSAGE_COUNT);
    const { messages } = await this.#fetchPage({ after });
    this.#setVisibleRange(after + 1, messages.at(-1)?.sequence ?? Infinity);
  }

  showLatest(): void {
    if (this.#visibleRange.to !== Infinity)
      this.#setVisibleRange((this.#liveRange?.liveAfterSequence ?? 0) + 1, Infinity);
  }

  async #fetchPage(pageQuery: { before?: number; after?: number }): Promise<MessagePage> {
    const page = await this.#client.request("GET W/discuss/messages", { ...pageQuery, limit: PAGE_SIZE });
    this.#messageStore.applyMessages(page.messages);
    return page;
  }

  #applyLatestPage({ messages, event_cursor, unread_count, last_read_sequence, last_sequence }: MessagePage): void {
    const contiguousRange =
      this.#liveRange && this.#messageStore.isContiguousAfter(this.#liveRange.liveAfterSequence)
        ? this.#liveRange
        : undefined;
    const liveAfterSequence = contiguousRange?.liveAfterSequence ?? (messages[0]?.sequence ?? 1) - 1;
    if (!contiguousRange) this.#visibleRange = { from: liveAfterSequence + 1, to: Infinity };
    const countedMessages = this.#messageStore.listInOrder().filter(({ sequence }) => sequence <= last_sequence);
    const olderUnreadCount =
      unread_count - countIncomingMessages(countedMessages, Math.max(last_read_sequence, liveAfterSequence));
    this.#liveRange = { cursor: this.#liveRange?.cursor ?? event_cursor, liveAfterSequence, olderUnreadCount };
    this.#lastReadSequence = Math.max(this.#lastReadSequence, last_read_sequence);
  }

  #setVisibleRange(fromSequence: number, toSequence: number): void {
    this.#visibleRange = {
      from: fromSequence,
      to: toSequence >= (this.#liveRange?.liveAfterSequence ?? 0) ? Infinity : toSequence,
    };
    this.#invalidateState();
  }

  #connectSocket(): void {
    if (this.#socket || this.#listeners.size === 0) return;
    this.#socket = this.#client.socket<DiscussServerFrame>(
      "GET W/discuss/socket",
      () => ({ after: this.#liveRange?.cursor }),
      {
        onFrame: (frame) => this.#handleFrame(frame),
        onStatus: (status) => {
          if (status === "open" && this.#connectionStatus === "reconnecting") this.#outbox.retryNow();
          this.#connectionStatus = status;
          this.#invalidateState();
        },
      },
    );
  }

  #handleFrame(frame: DiscussServerFrame): void {
    if (frame.type === "events" && this.#liveRange) {
      this.#liveRange.cursor = frame.cursor;
      this.receive(...frame.events.map((event) => event.message));
      // An import emits an event only for its last message, which leaves a gap.
      if (!frame.has_more && !this.#messageStore.isContiguousAfter(this.#liveRange.liveAfterSequence))
        void this.reload();
    } else if (frame.type === "text") {
      this.#messageStore.applyText(frame.message_id, frame.offset, frame.text);
      this.#notifyListeners();
      // With a long queue, the running response can be older than the first page, so fetch it.
      if (frame.offset === 0 && !this.#messageStore.get(frame.message_id)) {
        this.fetchMessage(frame.message_id).catch(() => {});
      }
    }
  }

  #getLastSequence(): number {
    return this.#messageStore.listInOrder().at(-1)?.sequence ?? 0;
  }

  #computeState(): ConversationState {
    const allMessages = this.#messageStore.listInOrder();
    const { from: fromSequence, to: toSequence } = this.#visibleRange;
    const { liveAfterSequence = 0, olderUnreadCount = 0 } = this.#liveRange ?? {};
    const finishedMessages = allMessages.filter((message) => message.state !== "pending");
    return {
      loaded: this.#liveRange !== undefined,
      error: this.#error,
      connection: this.#connectionStatus,
      messages: allMessages.filter(({ sequence }) => sequence >= fromSequence && sequence <= toSequence),
      hasEarlier: fromSequence > 1,
      hasLater: toSequence !== Infinity,
      sending: this.#outbox.listUndisplayed(allMessages),
      active: allMessages.filter((message) => message.state === "pending"),
      lastReadSequence: this.#lastReadSequence,
      unread:
        countIncomingMessages(finishedMessages, Math.max(this.#lastReadSequence, liveAfterSequence)) +
        (this.#lastReadSequence < liveAfterSequence ? olderUnreadCount : 0),
    };
  }

  #invalidateState(): void {
    this.#state = undefined;
    this.#notifyListeners();
  }

  #notifyListeners(): void {
    for (const listener of this.#listeners) listener();
  }
}
