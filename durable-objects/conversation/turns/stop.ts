import { sleep } from "../../../shared/utilities/time.ts";
import type { ConversationActor } from "../context.ts";
import type { ConversationMessageRow } from "../messages/schema.ts";
import { reviseMessage } from "../messages/store.ts";
import { getQueueState } from "./attempt.ts";
import { scheduleTurnQueue } from "./queue.ts";
import { buildRunEvents } from "./run-events.ts";
import type { ConversationTurnRow } from "./schema.ts";
import { getResponseMessage, updateTurn } from "./store.ts";

/** How long Stop waits for the final state before it reports `cancel_requested`. */
const STOP_TIMEOUT_MS = 500;
const POLL_INTERVAL_MS = 10;

/** Cancels a queued `turn` immediately. A started turn is marked, and ends once its sent calls are settled. */
export function requestStop(
  conversation: ConversationActor,
  turn: ConversationTurnRow,
  response: ConversationMessageRow,
): void {
  if (turn.finishedAt !== null || turn.stop) return;
  const stop = { at: conversation.now(), afterEvents: buildRunEvents(conversation, turn, response).length };
  if (turn.startedAt === null) {
    updateTurn(conversation, turn.sequence, { stop, finishedAt: stop.at });
    reviseMessage(conversation, response, { state: "cancelled", runState: "cancelled" });
    return;
  }
  const { attempt } = getQueueState(conversation);
  const activeAttempt = attempt?.row.sequence === turn.sequence ? attempt : undefined;
  updateTurn(conversation, turn.sequence, { stop });
  reviseMessage(conversation, response, { runState: "cancel_requested" });
  conversation.afterCommit(() => activeAttempt?.controller.abort());
  scheduleTurnQueue(conversation);
}

export async function waitUntilStopped(
  conversation: ConversationActor,
  sequence: number,
): Promise<ConversationMessageRow> {
  for (let elapsedMs = 0; ; elapsedMs += POLL_INTERVAL_MS) {
    const response = getResponseMessage(conversation, sequence);
    if (response.state !== "pending" || elapsedMs >= STOP_TIMEOUT_MS) return response;
    await sleep(POLL_INTERVAL_MS);
  }
}
