import { DAY, MINUTE, SECOND } from "../../utilities/time.ts";
import { MIB } from "../files/limits.ts";

const KIB = 1024;

export const itemLimits = {
  /** In Unicode code points, as are the next three. */
  bodyChars: 20_000,
  previewChars: 300,
  itemIdChars: 512,
  reviewTitleChars: 200,
  listedMessages: 20,
  /** Full messages in one page of a live discussion. */
  shownMessages: 50,
  /** Each thread requires a read of its item, so a page must stay within `sessionCalls`. */
  listedThreads: 20,
  /** How long after posting an author may edit or delete a message. */
  mutationMs: 10 * MINUTE,

  /** A session covers the app discovery and all reads of one operation. */
  sessionCalls: 60,
  sessionBytes: 4 * MIB,
  sessionMs: 10 * SECOND,
  /** The timeout of another app's Query that the caller invokes directly. */
  queryMs: 45 * SECOND,
  /** The size of a capability request, an app's response or a manifest. */
  payloadBytes: 256 * KIB,
  providerTokenMs: 30 * SECOND,
  appsPerWorkspace: 50,
  /** Applies separately to the types and to the Queries of one manifest. */
  declarationsPerApp: 200,
  catalogApps: 25,
  catalogBytes: 2 * MIB,

  claimMs: DAY,
  /** An Action that has not reported within this time is treated as interrupted, with an unknown outcome. */
  actionMs: 30 * SECOND,
  /** Posts, edits, deletes and reactions of one member. */
  containerRate: { count: 10, ms: 10 * SECOND },
  overallRate: { count: 60, ms: MINUTE },

  emojiBytes: 32,
  reactionsPerPerson: 20,
  emojiPerMessage: 50,
  namesPerReaction: 10,
  /** Each mention costs two reads, to check that the mentioned member can access the item. */
  mentionsPerMessage: 25,

  inboxExcerptChars: 200,
  /** The maximum count in the unread badge. */
  inboxUnreadCount: 100,
  /** The retention period of Inbox entries. */
  inboxMs: 180 * DAY,
} as const;
