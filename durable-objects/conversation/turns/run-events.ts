import { filterPartsByType } from "../../../shared/api/discuss/parts.ts";
import type { OperationOutput } from "../../../shared/api/operations.ts";
import { formatTimestamp } from "../../../shared/utilities/time.ts";
import type { ConversationActor } from "../context.ts";
import type { ConversationMessageRow } from "../messages/schema.ts";
import { listTurnExecutions, loadToolCalls } from "./journal.ts";
import { toToolActivityPart } from "./parts.ts";
import type { ConversationTurnRow, ToolCallExecution, ToolCallRecord } from "./schema.ts";

type RunEvent = OperationOutput<"discuss.run_event.list">["events"][number];
type RunEventEntry = Pick<RunEvent, "kind" | "state" | "summary" | "tool_call_id" | "detail"> & { at: number };

function buildToolEntries(
  conversation: ConversationActor,
  call: ToolCallRecord,
  execution: ToolCallExecution,
): RunEventEntry[] {
  const { tool_call_id, public_name, label, operation, duration_ms, result_count } = toToolActivityPart(
    conversation,
    call,
    execution,
  );
  const commonFields = { state: "running", tool_call_id } as const;
  const startEntry: RunEventEntry = {
    ...commonFields,
    kind: "tool.started",
    summary: label,
    at: execution.startedAt,
    detail: { public_name, operation, state: "running" },
  };
  if (execution.endedAt === undefined) return [startEntry];
  const detail = { public_name, operation, state: execution.state, duration_ms, result_count };
  return [
    startEntry,
    { ...commonFields, kind: `tool.${execution.state}`, summary: execution.summary, at: execution.endedAt, detail },
  ];
}

function buildFinalEntries(
  { finishedAt: at }: ConversationTurnRow,
  { parts, runState }: ConversationMessageRow,
): RunEventEntry[] {
  if (at === null || !runState) return [];
  const interactionEntries = filterPartsByType(parts, "interaction").map(
    ({ kind }): RunEventEntry => ({
      kind: "interaction.required",
      state: "running",
      summary: kind === "approval" ? "Asked for approval" : "Asked a question",
      at,
    }),
  );
  const summary =
    filterPartsByType(parts, "response_failure")[0]?.message ?? (runState === "cancelled" ? "Stopped" : "Completed");
  return [...interactionEntries, { kind: `run.${runState}`, state: runState, summary, at }];
}

/** Derives the run events from `turn` and its journal, so that they need no rows. New events are only ever appended. */
export function buildRunEvents(
  conversation: ConversationActor,
  turn: ConversationTurnRow,
  response: ConversationMessageRow,
): RunEvent[] {
  const entries: RunEventEntry[] = [{ kind: "run.queued", state: "queued", summary: "Queued", at: response.createdAt }];
  if (turn.interactionId)
    entries.push({ kind: "interaction.resolved", state: "queued", summary: "You decided", at: response.createdAt });
  if (turn.startedAt !== null)
    entries.push({ kind: "run.started", state: "running", summary: "Started", at: turn.startedAt });
  for (const { call, execution } of listTurnExecutions(
    loadToolCalls(conversation, turn.rootTurnSequence),
    turn.sequence,
  )) {
    entries.push(...buildToolEntries(conversation, call, execution));
  }
  if (turn.stop) {
    entries.splice(turn.stop.afterEvents, 0, {
      kind: "run.cancel_requested",
      state: "cancel_requested",
      summary: "Stop was requested",
      at: turn.stop.at,
    });
  }
  return [...entries, ...buildFinalEntries(turn, response)].map(({ at, ...entry }, index) => ({
    ...entry,
    sequence: index + 1,
    event_id: `${response.id}.${index + 1}`,
    details_available: entry.detail !== undefined,
    created_at: formatTimestamp(at),
  }));
}
