import { eq, sql } from "drizzle-orm";
import type { Receipt } from "../../../shared/api/core/receipts.ts";
import type { AgentStep } from "../../../shared/server/models/tool-loop.ts";
import { type Actor, createPlaceholders, definePreparedStatements } from "../../actor/actor.ts";
import { type ToolCallRecord, toolCalls } from "./schema.ts";

const getStatements = definePreparedStatements((db) => ({
  load: db
    .select({ call: toolCalls.call })
    .from(toolCalls)
    .where(eq(toolCalls.rootTurnSequence, sql.placeholder("rootTurnSequence")))
    .orderBy(toolCalls.position)
    .prepare(),
  save: db
    .insert(toolCalls)
    .values(createPlaceholders(toolCalls))
    .onConflictDoUpdate({ target: [toolCalls.rootTurnSequence, toolCalls.position], set: { call: sql`excluded.call` } })
    .prepare(),
}));

export const loadToolCalls = (conversation: Actor, rootTurnSequence: number): ToolCallRecord[] =>
  getStatements(conversation)
    .load.all({ rootTurnSequence })
    .map((row) => row.call);

export const storeToolCall = (conversation: Actor, rootTurnSequence: number, call: ToolCallRecord) =>
  void getStatements(conversation).save.run({ rootTurnSequence, position: call.position, call });

export function groupCallsIntoSteps(journal: ToolCallRecord[]): (AgentStep & { calls: ToolCallRecord[] })[] {
  const steps: (AgentStep & { calls: ToolCallRecord[] })[] = [];
  for (const call of journal) {
    if (call.stepStart) steps.push({ ...call.stepStart, calls: [] });
    steps.at(-1)?.calls.push(call);
  }
  return steps;
}

/** Returns a count that increases with every journalled call and every result. */
export const measureJournalProgress = (journal: ToolCallRecord[]) =>
  journal.length + journal.filter((call) => call.result).length;

/** Excludes the calls of a misparsed direct request once the model has taken over the turn. */
export const getVisibleCalls = ({ journal, isModelTurn }: { journal: ToolCallRecord[]; isModelTurn: boolean }) =>
  isModelTurn ? journal.filter((call) => call.origin === "model") : journal;

export const listTurnExecutions = (journal: ToolCallRecord[], turnSequence: number) =>
  journal.flatMap((call) =>
    call.runs.filter((execution) => execution.turn === turnSequence).map((execution) => ({ call, execution })),
  );

export const getJournalReceipts = (journal: ToolCallRecord[]): Receipt[] =>
  journal.flatMap((call) => call.outcome?.receipts ?? []);

/** Returns true if `call` was sent but has no stored result, so it may or may not have taken effect. */
export const isCallUnsettled = (call: ToolCallRecord) => call.runs.at(-1)?.state === "running";
