import { DAY, HOUR, MINUTE, SECOND } from "../../utilities/time.ts";

export const teamLimits = {
  nameChars: 100,
  passwordMinChars: 8,
  /** Bounds the input to the password hash. */
  passwordMaxChars: 128,
  /** Failed password attempts per account in one window. Further attempts are rejected until the window ends. */
  passwordAttempts: 10,
  passwordWindowMs: 5 * MINUTE,
  /** How long after a sign-in that browser's failed attempts are counted separately from those of unknown browsers. */
  knownBrowserMs: 365 * DAY,
  sessionMs: 30 * DAY,
  sessionIdleMs: 7 * DAY,
  /** How stale a credential's last-used time may be. It saves a database write on most requests. */
  lastUsedMs: HOUR,
  invitationMs: 7 * DAY,
  openInvitations: 500,
  resetLinkMs: DAY,
  ticketMs: 30 * SECOND,
  /** Tokens per member or service account, excluding short-lived member tokens. */
  tokensPerMember: 100,
  memberTokenSeconds: 15 * 60,
  memberTokenMaxSeconds: 24 * 60 * 60,
  /** Applies to both input and output tokens. Each charge is rounded up to a whole credit. */
  tokensPerCredit: 1000,
  /** The cost of an input token read from the provider's prompt cache, as a percentage of an uncached token. */
  cacheReadPercent: 10,
  /** The same for a token that the provider reports as written to its prompt cache. */
  cacheWritePercent: 125,
  usageDays: 90,
  webhooks: 20,
  webhookTimeoutMs: 15 * SECOND,
  /** The delays between the attempts of one webhook delivery. They total a little over a day. */
  webhookRetryMs: [5 * SECOND, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR],
  webhookHistoryMs: 30 * DAY,
} as const;
