import { DAY } from "../../utilities/time.ts";

export const requestLimits = {
  /** The size of a JSON body, unless its operation sets `maxBodyBytes`. */
  bodyBytes: 1024 * 1024,
  /** Levels of nesting in any input. Deeper values would overflow the stack in recursive code. */
  inputDepth: 32,
  idempotencyKeyChars: 200,
  /** How long a Workspace stores the result of a write with an idempotency key. */
  idempotencyMs: 30 * DAY,
  pageItems: 100,
  cursorChars: 4096,
  /** One socket frame from a client, in UTF-16 code units. */
  frameChars: 128 * 1024,
  /** Sockets that one member holds on one object. */
  socketsPerMember: 200,
  /** Characters sent to one member's sockets on one object before they must reconnect. Bounds the memory that stalled viewers can hold. */
  socketChars: 32 * 1024 * 1024,
} as const;
