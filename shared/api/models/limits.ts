import { MINUTE, SECOND } from "../../utilities/time.ts";

export const modelLimits = {
  /** Applies separately to the secrets, providers and Agents of one Workspace. Their lists are not paginated. */
  recordsOfAKind: 500,
  nameChars: 255,
  secretChars: 16_384,
  addressChars: 2048,
  instructionChars: 32_000,
  /** A free-form setting such as a provider's `config`, as JSON. Keeps its row small. */
  settingChars: 16_384,
  agentSteps: 100,
  /** Retries of a model call, made only while no text has been streamed. */
  retries: 2,
  /** If a provider requests a longer delay before a retry, the call fails instead of waiting. */
  retryWaitMs: 20 * SECOND,
  /** How long an isolate remembers the request features that a model rejected. */
  rejectionCacheMs: 60 * MINUTE,
  /** The models whose rejected request features one isolate remembers. */
  rejectionCacheEntries: 1000,
  /** The idle timeout of a provider's stream. A local model may need this long to load and process its prompt. */
  stallMs: 2 * MINUTE,
  /** The total timeout of one reply. It stops a provider that sends only keep-alives. */
  replyMs: 15 * MINUTE,
  /** The raw stream of one reply, in UTF-16 code units. Most of it is event framing. */
  streamChars: 32 * 1024 * 1024,
  /** The text, tool arguments and signed reasoning of one reply, in UTF-16 code units. It stops a provider that ignores the output limit. */
  replyChars: 500_000,
  /** One event of a stream, or a list of models. */
  eventChars: 8 * 1024 * 1024,
  /** The timeout of all requests that discover one model's context window and capabilities. */
  discoveryMs: 3 * SECOND,
  /** How long an isolate reuses a discovery result. */
  discoveryCacheMs: 10 * MINUTE,
  /** The delay before a failed discovery is repeated. */
  discoveryRetryMs: MINUTE,
  /** The same delay after a connection failure. It is short because a local server may be about to start. */
  discoveryReconnectMs: 5 * SECOND,
  /** The discovery results that one isolate caches. */
  discoveryCacheEntries: 1000,
  /** The most that is used of a discovered context window. It bounds the cost and memory of one request. */
  discoveredContextTokens: 200_000,
  /** The most that is used of a discovered output limit. It leaves room for a model that reasons by default. */
  discoveredOutputTokens: 32_768,
  /** The timeout of each step of a connection test. */
  testMs: MINUTE,
} as const;
