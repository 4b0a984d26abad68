import { DAY, SECOND } from "../../utilities/time.ts";

export const ceremonyLimits = {
  /** A brief that is overdue by more than this is skipped as stale. */
  catchUpMs: DAY,
  tasksPerSection: 10,
  /** The timeout for the model's introduction. After it, the brief is posted without one. */
  modelMs: 30 * SECOND,
} as const;
