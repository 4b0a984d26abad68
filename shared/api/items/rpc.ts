import type { AppManifest, AppSummary, CapabilityResult } from "../capabilities/schemas.ts";
import type { Caller, WorkspaceRole } from "../core/caller.ts";
import type { InboxKind } from "../inbox/schemas.ts";
import type {
  ItemAuthor,
  ItemMessage,
  ItemMessagePreview,
  MessageChannel,
  Reaction,
  ResourceRef,
  ThreadMessage,
} from "./schemas.ts";

/** An app that an admin registered. */
export interface RegisteredApp {
  manifest: AppManifest;
  /** The manifest's URL. Query URLs are relative to it, and it is the audience of their tokens. */
  url: string;
  /** Colloquy's public URL at the time the app was registered. */
  issuer: string;
}

/** The member identity that is sent to an item provider. */
export interface ItemPrincipal {
  author: ItemAuthor;
  role: WorkspaceRole;
  externalId: string | null;
  /** The service account that assigned `externalId`. */
  managedBy: string | null;
}

export interface InboxRecipient {
  membershipId: string;
  kind: InboxKind;
}

export interface ItemContainer {
  conversationId: string;
  ref: ResourceRef;
}

export interface PrefetchedReaderResult {
  capability: string;
  id: string;
  result: CapabilityResult;
}

export interface WorkspaceItemsCalls {
  /**
   * `app` is null for a built-in or unknown app. If `prefetchRef` is a built-in item or container that `caller` can
   * access, `prefetchedResults` holds the results of its reader and of its container's reader, which saves one call for
   * each.
   */
  discoverApp(input: { caller: Caller; appId: string; prefetchRef?: ResourceRef }): {
    principal: ItemPrincipal;
    app: RegisteredApp | null;
    prefetchedResults: PrefetchedReaderResult[];
  };
  /** In order of app id. */
  listApps(input: { caller: Caller; after: string; limit: number }): RegisteredApp[];
  saveApp(input: { caller: Caller; app: RegisteredApp; summary: AppSummary }): { created: boolean };
  queryBuiltInApp(input: { caller: Caller; capability: string; input: unknown }): CapabilityResult;

  /** Returns the container's conversation id, creating it on first use. Uses `preferredId` if it is available. */
  openItemContainer(input: { ref: ResourceRef; preferredId?: string }): string;
  findItemContainer(input: { conversationId: string }): ResourceRef | null;
  /** Lists the containers that have received a message, in order of conversation id. */
  listItemContainers(input: { after: string; limit: number }): ItemContainer[];

  /** Returns the members to notify of a message. Does not check that they can access its item. */
  listItemMessageRecipients(input: {
    item: ResourceRef;
    body: string;
    authorId: string;
    repliedToId: string | null;
  }): InboxRecipient[];
  /** Updates the Inbox entries of a message. If `summary` is null, deletes them. */
  syncItemMessage(input: {
    messageId: string;
    summary: { item: ResourceRef; title: string; href: string; authorName: string; body: string } | null;
    recipients: InboxRecipient[];
  }): null;
}

export interface ItemWriter {
  author: ItemAuthor;
  /** The remaining delay under the member's rate limit across all containers. */
  overallWaitMs: number;
}

export interface IdempotentItemWrite extends ItemWriter {
  /** Unique per member, Action and idempotency key. */
  clientId: string;
  via: MessageChannel;
}

export interface ItemWriteResult {
  message: ItemMessage;
  replayed: boolean;
}

export interface ThreadMessagePage {
  messages: ThreadMessage[];
  /** The change counter up to which this page is complete. */
  counter: number;
  has_more: boolean;
}

/** A message in the archive format. Times are epoch milliseconds. */
export interface ArchivedItemMessage {
  id: string;
  item: ResourceRef;
  author: ItemAuthor;
  body: string | null;
  revision: number;
  via: MessageChannel;
  replyTo: string | null;
  createdAt: number;
  editedAt: number | null;
  deletedAt: number | null;
  reactions: { emoji: string; memberId: string; name: string }[];
}

/** These methods do not check permissions. The caller must have checked access to the item. */
export interface ItemChatCalls {
  listPreviews(input: { item: ResourceRef; before?: number; limit: number }): {
    previews: ItemMessagePreview[];
    next: number | null;
  };
  /** Returns the message with `id`, and whether its author may still edit or delete it. */
  findMessage(input: { id: string }): { message: ItemMessage; isEditable: boolean } | null;
  postMessage(
    input: IdempotentItemWrite & { container: ResourceRef; item: ResourceRef; body: string; replyTo?: string },
  ): ItemWriteResult;
  /** Edits a message, or deletes it if `body` is null. */
  updateMessage(input: IdempotentItemWrite & { id: string; revision: number; body: string | null }): ItemWriteResult;
  /**
   * Returns the message if the write with `clientId` committed. Otherwise voids `clientId`, so that the write can never
   * commit.
   */
  settle(input: { clientId: string }): ItemMessage | null;

  setReaction(input: ItemWriter & { id: string; emoji: string; present: boolean }): { changed: boolean };
  listReactions(input: { id: string; memberId: string }): Reaction[];

  /** Returns the newest page, or the page before the sequence number `before`. Messages are ordered oldest first. */
  getThreadPage(input: { item: ResourceRef; memberId: string; before?: number }): ThreadMessagePage;
  listChanges(input: { item: ResourceRef; memberId: string; after: number }): ThreadMessagePage;
  /** Lists threads, ordered by their latest message, newest first. */
  listThreads(input: { before?: number }): {
    threads: { item: ResourceRef; latest: ItemMessagePreview }[];
    next: number | null;
  };

  /**
   * Returns up to 50 messages, oldest first. Pass 0 as `after` for the first page, and `item` to return only that
   * item's messages.
   */
  exportMessages(input: { after: number; item?: ResourceRef }): {
    messages: ArchivedItemMessage[];
    next: number | null;
  };
  /** Appends `messages` in their exported order, without notifications. Skips messages that already exist. */
  importMessages(input: { container: ResourceRef; messages: ArchivedItemMessage[] }): { loaded: number };
  /** Deletes the text of the messages of `item`, after they have been migrated to another container. */
  clearMessageBodies(input: { item: ResourceRef }): null;
  erase(input: null): null;
}

export interface IdempotencyClaim {
  /** The Action and its idempotency key. */
  key: string;
  fingerprint: string;
}

export type ItemWriteOutcome =
  { state: "done"; result: CapabilityResult | null; replayed: boolean } | { state: "refused" } | { state: "unknown" };

/**
 * A member's Conversation stores the state that spans containers: their idempotency claims and their overall rate
 * limit.
 */
export interface ConversationItemsCalls {
  /** Acquires `claim` and a rate-limit slot. A retry with the same `attemptId` may acquire them again. */
  beginItemWrite(input: {
    attemptId: string;
    claim?: IdempotencyClaim;
  }): { replay: CapabilityResult } | { waitMs: number };
  endItemWrite(input: { attemptId: string; claim?: IdempotencyClaim; outcome: ItemWriteOutcome }): null;
}
