import { DAY, SECOND } from "../../utilities/time.ts";

export const pushLimits = {
  /** Per member. A new device above the limit replaces the oldest. */
  devices: 10,
  /** In UTF-16 code units. At three bytes per unit, the title and the body fit the 3,993-byte payload of a push message. */
  titleChars: 200,
  bodyChars: 300,
  /** How long a push service stores a notification for a device that is offline. */
  keptMs: DAY,
  requestMs: 10 * SECOND,
  /** With exponential backoff, these attempts span about 15 minutes. */
  attempts: 9,
} as const;
