import { discussLimits } from "../../../shared/api/discuss/limits.ts";
import type { MessagePart } from "../../../shared/api/discuss/parts.ts";
import { sanitizeForStorage, truncateText } from "../../../shared/utilities/text.ts";
import { reviseMessage, toConversationMessage } from "../messages/store.ts";
import { enqueueUsageCharge } from "../usage.ts";
import { type TurnAttempt, type TurnResult, updateToolCall } from "./attempt.ts";
import { openInteraction, toInteractionPart } from "./interactions/store.ts";
import { buildFinalParts } from "./parts.ts";
import { getResponseMessage, updateTurn } from "./store.ts";
import { abandonToolCalls } from "./tool-calls.ts";

function openPendingInteractions(attempt: TurnAttempt, messageRevision: number): MessagePart[] {
  return attempt.journal.flatMap((call) => {
    if (!call.waiting || call.waiting.interactionId) return [];
    const interactionFields = { ...call.waiting, turn: attempt.row.sequence, messageRevision, tool: call.name };
    const interaction = openInteraction(attempt.conversation, interactionFields);
    updateToolCall(attempt, call, { waiting: { interactionId: interaction.id } });
    return [toInteractionPart(interaction)];
  });
}

/** Commits the final message, its interactions and its usage charge in one transaction. */
export function finishTurn(attempt: TurnAttempt, result: TurnResult): void {
  const { conversation, row, liveText, usage } = attempt;
  liveText.end();
  conversation.transaction(() => {
    const pendingResponse = getResponseMessage(conversation, row.sequence);
    if (result.state !== "completed") abandonToolCalls(attempt);
    const content = sanitizeForStorage(
      truncateText(result.state === "completed" ? result.text.trim() : liveText.text, discussLimits.answerChars),
    );
    const parts = buildFinalParts(
      attempt,
      result,
      content,
      openPendingInteractions(attempt, pendingResponse.revision + 1),
    );
    const hasPart = (type: string) => parts.some((part) => part.type === type);
    const response = reviseMessage(conversation, pendingResponse, {
      state: result.state === "completed" ? "final" : result.state,
      runState: result.state,
      kind: hasPart("knowledge_answer") && !hasPart("operation_receipts") ? "knowledge_answer" : "message",
      content,
      parts,
    });
    updateTurn(conversation, row.sequence, { usage, finishedAt: conversation.now() });
    if (usage) {
      const failureCode = result.state === "failed" && result.code.startsWith("model_") ? result.code : undefined;
      enqueueUsageCharge(conversation, response.id, {
        ...usage,
        source: response.author ? "agent" : "discuss",
        failure: failureCode,
      });
    }
    const message = toConversationMessage(response);
    for (const plugin of conversation.plugins) plugin.onResponse?.(conversation, message);
  });
}
