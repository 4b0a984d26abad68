export const reminderLimits = {
  titleChars: 500,
  noteChars: 4000,
  /** The free-form subject as JSON, in UTF-16 code units. It is sized for a reference, not for a document. */
  subjectChars: 4000,
  /** Reminders that are neither completed nor cancelled, per member. */
  open: 1000,
  perPage: 100,
} as const;
