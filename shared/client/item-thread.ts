import type { DiscussionItem } from "../api/capabilities/schemas.ts";
import { isSameRef } from "../api/items/ids.ts";
import { itemLimits } from "../api/items/limits.ts";
import type { ThreadPage } from "../api/items/operations.ts";
import type { ItemFrame, ResourceRef, ThreadMessage } from "../api/items/schemas.ts";
import { takeCodePoints } from "../utilities/text.ts";
import { SECOND } from "../utilities/time.ts";
import type { Client } from "./client.ts";
import { ApiError } from "./errors.ts";
import type { SocketStatus } from "./socket.ts";

export interface ItemThreadState {
  /** Null until the item has loaded, and after the member loses access to it. */
  item: DiscussionItem | null;
  readerId: string | null;
  canPost: boolean;
  /** Oldest first. */
  messages: ThreadMessage[];
  hasEarlier: boolean;
  connection: SocketStatus;
  /** The error of the last read, if it failed. */
  error: Error | null;
}

const UNLOADED_STATE = { item: null, readerId: null, canPost: false, messages: [], hasEarlier: false };
const RETRY_DELAY_MS = 3 * SECOND;
/** Each refresh makes two calls to the item's app, so a busy container must not trigger one refresh per message. */
const REFRESH_THROTTLE_MS = 100;

/** Merges `changedMessages` into `knownMessages`, and updates the quotes of the messages that reply to them. */
function mergeMessages(knownMessages: ThreadMessage[], changedMessages: ThreadMessage[]): ThreadMessage[] {
  const changedMessagesById = new Map(changedMessages.map((message) => [message.ref.id, message]));
  const unchangedMessages = knownMessages.filter((message) => !changedMessagesById.has(message.ref.id));
  const messagesWithUpdatedQuotes = unchangedMessages.map((message) => {
    const quotedMessage = changedMessagesById.get(message.replyTo ?? "");
    if (!quotedMessage) return message;
    if (quotedMessage.body === null) return { ...message, replyTo: null, quote: null };
    const preview = takeCodePoints(quotedMessage.body, itemLimits.previewChars);
    return { ...message, quote: { author: quotedMessage.author.name, preview } };
  });
  return [...messagesWithUpdatedQuotes, ...changedMessages].sort((a, b) => a.sequence - b.sequence);
}

/** One item's discussion, synchronized with the server while it has at least one subscriber. */
export class ItemThread {
  state: ItemThreadState = { ...UNLOADED_STATE, connection: "connecting", error: null };
  readonly ref: ResourceRef;
  readonly #client: Client;
  readonly #listeners = new Set<() => void>();
  #socket: { close(): void } | undefined;
  #changeCounter = 0;
  #clockOffsetMs = 0;
  #isCatchUpQueued = false;
  #scheduledRefresh: { dueAt: number; timer: ReturnType<typeof setTimeout> } | undefined;
  /** Serializes reads, so that an older response never overwrites a newer one. */
  #readQueue: Promise<void> = Promise.resolve();

  constructor(client: Client, ref: ResourceRef) {
    this.#client = client;
    this.ref = ref;
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    if (this.#listeners.size === 1) void this.refresh();
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.#disconnect();
    };
  };

  /**
   * Returns the milliseconds left, by the server's clock, in which the current member may edit or delete the message.
   */
  changeableMs({ author, createdAt, deletedAt }: ThreadMessage): number {
    if (!this.state.canPost || author.id !== this.state.readerId || deletedAt) return 0;
    return Math.max(0, Date.parse(createdAt) + itemLimits.mutationMs - (Date.now() + this.#clockOffsetMs));
  }

  /** Resolves once the state includes everything that happened before the call, or holds an `error`. */
  refresh(): Promise<void> {
    if (this.#isCatchUpQueued) return this.#readQueue;
    this.#isCatchUpQueued = true;
    return this.#enqueueRead(() => {
      this.#isCatchUpQueued = false;
      return this.state.item ? this.#fetchChanges(this.state.item) : this.#loadLatestPage();
    });
  }

  loadEarlier(): Promise<void> {
    return this.#enqueueRead(async () => {
      const page = await this.#client.request("GET W/items/thread", {
        ...this.ref,
        before: this.state.messages[0]?.sequence,
      });
      this.#setState({ messages: mergeMessages(this.state.messages, page.messages), hasEarlier: page.has_more });
    });
  }

  #enqueueRead(runRead: () => Promise<void>): Promise<void> {
    this.#readQueue = this.#readQueue.then(runRead).catch((error) => this.#handleError(error));
    return this.#readQueue;
  }

  async #loadLatestPage(): Promise<void> {
    const page = await this.#client.request("GET W/items/thread", this.ref);
    this.#disconnect();
    this.#applyPage(page, { messages: page.messages, hasEarlier: page.has_more });
  }

  async #fetchChanges({ container }: DiscussionItem): Promise<void> {
    for (let hasMore = true; hasMore;) {
      const page = await this.#client
        .request("GET W/items/changes", { ...this.ref, after: this.#changeCounter })
        .catch((error) => {
          if (error.code !== "resync_required") throw error;
        });
      // An item that was moved starts a new discussion in another container, which has its own counter and socket.
      if (!page || !isSameRef(page.item.container.ref, container.ref)) return this.#loadLatestPage();
      const firstSequence = (this.state.hasEarlier && this.state.messages[0]?.sequence) || 0;
      const messages = mergeMessages(this.state.messages, page.messages).filter(
        (message) => message.sequence >= firstSequence,
      );
      this.#applyPage(page, { messages });
      hasMore = page.has_more;
    }
  }

  #applyPage(page: ThreadPage, changes: Partial<ItemThreadState>): void {
    this.#changeCounter = page.counter;
    this.#clockOffsetMs = Date.parse(page.now) - Date.now();
    this.#setState({ item: page.item, readerId: page.reader_id, canPost: page.can_post, error: null, ...changes });
    if (this.#listeners.size === 0) return;
    this.#socket ??= this.#client.socket<ItemFrame>("GET W/items/socket", () => this.ref, {
      onStatus: (connection) => {
        // A rejected socket does not expose the reason, so make an HTTP request to get it.
        if (connection === "reconnecting" || connection === "ended") this.#scheduleRefresh(RETRY_DELAY_MS);
        this.#setState({ connection });
      },
      onFrame: ({ counter }) => counter !== this.#changeCounter && this.#scheduleRefresh(REFRESH_THROTTLE_MS),
    });
  }

  #scheduleRefresh(delayMs: number): void {
    const dueAt = Date.now() + delayMs;
    if (this.#listeners.size === 0 || (this.#scheduledRefresh && this.#scheduledRefresh.dueAt <= dueAt)) return;
    clearTimeout(this.#scheduledRefresh?.timer);
    const timer = setTimeout(() => {
      this.#scheduledRefresh = undefined;
      void this.refresh();
    }, delayMs);
    this.#scheduledRefresh = { dueAt, timer };
  }

  #disconnect(): void {
    this.#socket?.close();
    clearTimeout(this.#scheduledRefresh?.timer);
    this.#socket = this.#scheduledRefresh = undefined;
  }

  #handleError(error: Error): void {
    const isAccessLost = error instanceof ApiError && [400, 401, 403, 404].includes(error.status);
    if (isAccessLost) this.#disconnect();
    else this.#scheduleRefresh(RETRY_DELAY_MS);
    this.#setState({ error, ...(isAccessLost && UNLOADED_STATE) });
  }

  #setState(changes: Partial<ItemThreadState>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.#listeners) listener();
  }
}
