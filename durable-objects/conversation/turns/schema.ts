import { isNull } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Receipt } from "../../../shared/api/core/receipts.ts";
import type { ApprovalReview, MessagePart } from "../../../shared/api/discuss/parts.ts";
import type { SendBody } from "../../../shared/api/discuss/schemas.ts";
import type { TokenUsage } from "../../../shared/api/models/config.ts";
import type { AgentStep, JournalledToolCall } from "../../../shared/server/models/tool-loop.ts";
import type { ToolCall } from "../../../shared/server/models/types.ts";
import { createKeyMapping } from "../../../shared/utilities/key-mapping.ts";
import { defineMappedJsonColumn } from "../json-column.ts";
import type { InteractionQuestion, ToolOutcome } from "../tool.ts";

/** One row per response. The unfinished rows form the turn queue. */
export const conversationTurns = sqliteTable(
  "turns",
  {
    /** The response message's sequence number. */
    sequence: integer("sequence").primaryKey(),
    key: text("key").notNull().unique(),
    fingerprint: text("fingerprint").notNull(),
    /** The sequence number of the message that contains the member's request. */
    requestSequence: integer("request_sequence").notNull(),
    /** The request body, without `content`. */
    requestOptions: text("extras", { mode: "json" }).$type<Omit<SendBody, "content">>().notNull(),
    /** The sequence number of the root turn of this request. A decision continues that turn's journal in a new turn. */
    rootTurnSequence: integer("goal").notNull(),
    interactionId: text("interaction_id"),
    /** The receipts of the original turn. Non-null only for a regeneration. */
    previousReceipts: text("earlier_receipts", { mode: "json" }).$type<Receipt[] | null>(),
    /** `attempts` counts the starts since the journal last grew; `progress` is the journal's progress at that time. */
    attempts: integer("attempts").notNull(),
    progress: integer("progress").notNull(),
    usage: text("usage", { mode: "json" }).$type<TurnUsage | null>(),
    startedAt: integer("started_at"),
    stop: text("stop", { mode: "json" }).$type<{ at: number; afterEvents: number } | null>(),
    finishedAt: integer("finished_at"),
  },
  (table) => [index("turns_open").on(table.sequence).where(isNull(table.finishedAt))],
);

export type ConversationTurnRow = typeof conversationTurns.$inferSelect;

export interface TurnUsage extends TokenUsage {
  providerId: string | null;
  model: string;
  calls: number;
}

/** One execution of a tool call. A call that asked the member a question runs again in a later turn. */
export interface ToolCallExecution {
  turn: number;
  startedAt: number;
  endedAt?: number;
  state: "running" | "completed" | "failed" | "cancelled";
  summary: string;
}

type JournalledOutcome = Omit<ToolOutcome, "result" | "question">;

export interface ToolCallRecord extends JournalledToolCall {
  position: number;
  /** The `tool_call` that wrapped this call, as the model wrote it. */
  wrapper?: Pick<ToolCall, "name" | "arguments">;
  /** Set on the first call of each step: the model's text for the step, and the turn's sequence number. */
  stepStart?: Omit<AgentStep, "calls"> & { turn: number };
  /**
   * `parsed` calls come from the member's explicit command. `proposed` calls were inferred from the message by code,
   * and require approval.
   */
  origin: "model" | "parsed" | "proposed";
  waiting?: { review?: ApprovalReview; question?: InteractionQuestion; interactionId?: string };
  approved?: ApprovalReview;
  answer?: string;
  runs: ToolCallExecution[];
  /** The parts that the tool added with `showPart` while it was running. */
  shownParts?: MessagePart[];
  outcome?: JournalledOutcome;
  /** The sequence number of the turn in which the call got its result, whether or not it ran. */
  resultTurnSequence?: number;
}

const outcomeKeys = createKeyMapping<JournalledOutcome>({ shouldDeferToModel: "handOver" });

const toolCallKeys = createKeyMapping<Omit<ToolCallRecord, "outcome"> & { outcome?: object }>({
  stepStart: "opens",
  shownParts: "shown",
  resultTurnSequence: "closedIn",
});

const toolCallMapping = {
  toStored: (call: ToolCallRecord) =>
    toolCallKeys.toStored(call.outcome ? { ...call, outcome: outcomeKeys.toStored(call.outcome) } : call),
  fromStored(stored: object): ToolCallRecord {
    const call = toolCallKeys.fromStored(stored);
    return call.outcome ? { ...call, outcome: outcomeKeys.fromStored(call.outcome) } : (call as ToolCallRecord);
  },
};

/** The step journal. Each call is stored here before it runs. */
export const toolCalls = sqliteTable(
  "calls",
  {
    rootTurnSequence: integer("goal").notNull(),
    position: integer("position").notNull(),
    call: defineMappedJsonColumn("call", toolCallMapping).notNull(),
  },
  (table) => [primaryKey({ columns: [table.rootTurnSequence, table.position] })],
);

export const withoutRowid = [toolCalls];
