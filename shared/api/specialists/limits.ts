import { DAY, HOUR, MINUTE } from "../../utilities/time.ts";

export const specialistLimits = {
  /** Runs per conversation that are queued, running or waiting for an answer. */
  activeRuns: 2,
  instructionChars: 2000,
  answerChars: 2000,
  reportChars: 4000,
  /** Tasks that one run reads. The report states when there were more. */
  tasksRead: 500,
  findings: 20,
  modelCalls: 8,
  toolCalls: 20,
  /** One tool result sent to the model, in UTF-16 code units. All results of a run share one row. */
  toolResultChars: 12_000,
  /** How long a run waits for the member's answer. */
  waitMs: 24 * HOUR,
  keptMs: 90 * DAY,
  /** The batching window: changes within this time of a trigger join the same run. */
  gatherMs: MINUTE,
  /** Attempts to start a triggered run while `activeRuns` is reached. With exponential backoff they span about two hours. */
  triggerAttempts: 12,
} as const;
