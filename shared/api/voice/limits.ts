import { MINUTE, SECOND } from "../../utilities/time.ts";

export const voiceLimits = {
  sdpChars: 65_536,
  sessionMs: 10 * MINUTE,
  /** Sessions that one member requests from the provider, whether or not they open. */
  startRate: { count: 20, ms: 10 * MINUTE },
  /** The interval at which a voice session's credential and access are revalidated. */
  recheckMs: 15 * SECOND,
  providerMs: 15 * SECOND,
  /** How long a session blocks the next one if the provider does not confirm that it has closed. */
  closingMs: 20 * SECOND,
  historyMessages: 20,
  /** The provider accepts 8,192 tokens of history. Our token estimate errs on the high side. */
  historyTokens: 6000,
  /** In UTF-8 bytes. The provider accepts 500 tokens in one reply. */
  replyBytes: 1400,
} as const;
