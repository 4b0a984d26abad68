export const socketCloseCodes = {
  /** The credential or the membership ended. Reconnect only with a new credential. */
  accessEnded: 4401,
  /** The client should reconnect immediately and resume from its last cursor. */
  reconnect: 4408,
  frameTooLarge: 1009,
} as const;
