import { RequestError, requireFound } from "../../../shared/api/core/errors.ts";
import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import { disableAutoTransaction } from "../../actor/runtime.ts";
import type { ConversationContext } from "../context.ts";
import { type ConversationHandlers, defineConversationFeature } from "../feature.ts";
import { findMessageById, toConversationMessage } from "../messages/store.ts";
import { usageChargeJob } from "../usage.ts";
import { interactionExpiryTimer } from "./interactions/store.ts";
import { getJournalReceipts, loadToolCalls } from "./journal.ts";
import { turnWatchdogTimer } from "./queue.ts";
import { buildRunEvents } from "./run-events.ts";
import { acceptTurn, sendUserMessage } from "./send.ts";
import { requestStop, waitUntilStopped } from "./stop.ts";
import { findTurn, getRequestMessage, getTurnRequestBody } from "./store.ts";
import { toolCatalogPlugin } from "./tool-catalog.ts";

function requireResponseAndTurn(context: ConversationContext, id: string) {
  const response = requireFound(findMessageById(context, id), "That message");
  const turn = findTurn(context, response.sequence);
  if (!turn) throw new RequestError("conflict", "That message is not a response to a request.");
  return { response, turn };
}

const regenerateResponse: ConversationHandlers["discuss.message.regenerate"] = (context, { message_id }) =>
  acceptTurn(context, {
    fingerprintInput: ["regenerate", message_id],
    prepare() {
      const { turn } = requireResponseAndTurn(context, message_id);
      if (turn.finishedAt === null)
        throw new RequestError("conflict", "That response is still running. Stop it first.");
      return { body: getTurnRequestBody(context, turn), checkPins: false };
    },
    save() {
      const { turn } = requireResponseAndTurn(context, message_id);
      const allReceipts = [
        ...(turn.previousReceipts ?? []),
        ...getJournalReceipts(loadToolCalls(context, turn.rootTurnSequence)),
      ];
      const previousReceipts = allReceipts.slice(-discussLimits.repeatedReceipts);
      return {
        userMessage: getRequestMessage(context, turn),
        requestSequence: turn.requestSequence,
        previousReceipts,
      };
    },
  });

export const turnsFeature = defineConversationFeature({
  plugins: [toolCatalogPlugin],
  jobs: [turnWatchdogTimer, usageChargeJob, interactionExpiryTimer],
  handlers: {
    "discuss.turn.create": disableAutoTransaction(sendUserMessage),
    "discuss.message.create": disableAutoTransaction(sendUserMessage),
    "discuss.message.regenerate": disableAutoTransaction(regenerateResponse),

    "discuss.message.cancel"(context, { message_id }) {
      const { response, turn } = requireResponseAndTurn(context, message_id);
      requestStop(context, turn, response);
      return waitUntilStopped(context, turn.sequence).then(toConversationMessage);
    },

    "discuss.run_event.list"(context, { message_id, after, limit }) {
      const { response, turn } = requireResponseAndTurn(context, message_id);
      const allEvents = buildRunEvents(context, turn, response);
      const events = allEvents.slice(after, after + limit);
      const cursor = Math.min(after + events.length, allEvents.length);
      return {
        run_id: response.id,
        run_state: response.runState ?? "completed",
        events,
        cursor,
        has_more: cursor < allEvents.length,
      };
    },
  },
});
