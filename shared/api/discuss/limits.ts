import { HOUR, MINUTE, SECOND } from "../../utilities/time.ts";

export const discussLimits = {
  /** The length of a member's message, in Unicode code points. */
  messageChars: 8000,
  /** The stored length of an answer, in UTF-16 code units. A longer answer is truncated and marked. */
  answerChars: 16_000,
  partsPerMessage: 20,
  metadataParts: 4,
  referencesPerMessage: 5,
  /** Content of the Tasks and Documents that one message references, together, in UTF-16 units. */
  referenceChars: 24_000,
  selectedEntities: 20,
  attachmentsPerMessage: 5,
  sourcesPerAnswer: 20,
  /** URLs in one answer that are rendered as links. */
  linksPerAnswer: 100,
  /** Turns waiting behind the running one. */
  queuedTurns: 100,
  eventsPerPage: 100,
  toolCallsPerTurn: 20,
  modelCallsPerTurn: 16,
  /** Questions and approvals that one response may leave open. */
  interactionsPerResponse: 8,
  /** The most recent receipts that a regenerated response repeats. They must fit in its row. */
  repeatedReceipts: 200,
  /** The size of all steps of a specialist run, as UTF-8 JSON. They share one 2 MB row. */
  specialistJournalBytes: 1_800_000,
  rememberedApprovals: 200,
  /** Earlier messages that a prompt includes verbatim before its history is compacted. */
  historyMessages: 100,
  /** Messages that a compaction keeps verbatim. Older ones are summarised. */
  recentMessages: 20,
  /** The length of each of those messages, in UTF-16 code units. */
  recalledMessageChars: 6000,
  summaryChars: 3000,
  /** The delay between a compaction and its summary, so that the summary does not compete with the turn. */
  summaryDelayMs: 2 * MINUTE,
  /** The length of one tool result sent to the model, in UTF-16 code units. */
  toolResultChars: 24_000,
  /** The length of one tool call's arguments, in UTF-16 code units. Longer arguments are discarded, so the call is rejected. */
  toolArgumentChars: 200_000,
  /** Consecutive attempts at a turn that make no progress before the turn fails. */
  attemptsWithoutProgress: 3,
  /** Retries to determine the outcome of a sent change before it is reported as unknown. */
  attemptsToSettle: 20,
  /** The watchdog interval, which bounds how soon a turn resumes after its object is reset. Each interval of a running turn costs row writes. */
  watchdogMs: 3 * SECOND,
  textFrameMs: 75,
  interactionMs: 24 * HOUR,
  noteChars: 1000,
  notes: 32,
  notesPerPrompt: 16,
  noteBytesPerPrompt: 8000,
  /** The length of a web search query. This is Brave's limit. */
  webQueryChars: 400,
  /** The word count of a web search query. This is Brave's limit. */
  webQueryWords: 50,
  /** Results returned by one web search. */
  webResults: 8,
  /** The timeout of a request to the search service. */
  webSearchMs: 10 * SECOND,
} as const;
