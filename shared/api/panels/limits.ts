import { MINUTE, SECOND } from "../../utilities/time.ts";

export const panelLimits = {
  participants: 5,
  rounds: 3,
  /** The minimum for a blind review. A reviewer may not rank itself, so with fewer participants it has nothing to compare. */
  blindReviewParticipants: 3,
  nameChars: 255,
  promptChars: 20_000,
  /** Placeholders in one prompt. Each can expand to a whole transcript. */
  promptPlaceholders: 16,
  topicChars: 100_000,
  /** One turn's text, in UTF-16 code units. All turns of a run must fit in one RPC call. */
  turnChars: 100_000,
  tags: 50,
  /** The timeout of one model call, including retries and delays. The synthesis always gets the full timeout. */
  defaultTurnSeconds: 60,
  maxTurnSeconds: 600,
  /** The total timeout of all turns before the synthesis. */
  defaultDeliberationSeconds: 120,
  maxDeliberationSeconds: 3600,
  minTokenBudget: 1000,
  /** The fraction of a token budget that is reserved for the synthesis. */
  synthesisBudgetShare: 0.25,
  /** A turn with a smaller remaining token budget is skipped, because it would be truncated mid-sentence. */
  minOutputTokens: 64,
  /** Retries after a provider responds with 429. */
  rateLimitRetries: 3,
  retriesPerRun: 20,
  /** The number of times that an object reset may interrupt one turn before the turn fails. */
  turnAttempts: 3,
  watchdogMs: 5 * SECOND,
  /** The interval between live frames. Each batch costs one permission check in the Workspace. */
  liveFrameMs: 100,
  /** Per Workspace, as are the next two. The limits keep these lists cheap to count. */
  discussions: 1000,
  tools: 1000,
  actors: 10_000,
  toolParametersChars: 20_000,
  /** A generation that has not reported within this time is treated as having lost its request. */
  generationMs: 60 * MINUTE,
} as const;
