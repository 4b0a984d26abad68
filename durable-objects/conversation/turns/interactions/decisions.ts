import { discussAgent } from "../../../../shared/api/core/caller.ts";
import {
  createInvalidRequestError,
  RequestError,
  requireFound,
  requireRevision,
} from "../../../../shared/api/core/errors.ts";
import type { Interaction } from "../../../../shared/api/discuss/schemas.ts";
import type { OperationInput } from "../../../../shared/api/operations.ts";
import { formatNullableTimestamp, formatTimestamp } from "../../../../shared/utilities/time.ts";
import type { ConversationContext } from "../../context.ts";
import { defineConversationFeature } from "../../feature.ts";
import { appendMessage } from "../../messages/store.ts";
import { acceptTurn } from "../send.ts";
import { getResponseMessage, getTurnRequestBody, requireTurn } from "../store.ts";
import { rememberApproval } from "./remembered-approvals.ts";
import type { InteractionRow } from "./schema.ts";
import {
  closeInteraction,
  findInteraction,
  getInteractionKind,
  isInteractionOpen,
  toInteractionPart,
} from "./store.ts";

type DecisionInput = OperationInput<"discuss.interaction.decide">;

/**
 * A call is reviewed again immediately before it runs, so the policy and tool manifest versions need not change when
 * tools do.
 */
const POLICY_VERSION = "1";

function toInteraction(context: ConversationContext, row: InteractionRow): Interaction {
  const { id, state, revision, prompt, allow_free_text, decision } = toInteractionPart(row);
  return {
    id,
    message_id: getResponseMessage(context, row.turn).id,
    kind: getInteractionKind(row),
    state,
    revision,
    prompt,
    options: row.question.options,
    allow_free_text,
    decision,
    subject_message_revision: row.messageRevision,
    policy_version: POLICY_VERSION,
    tool_manifest_version: POLICY_VERSION,
    expires_at: formatTimestamp(row.expiresAt),
    decided_by: row.decidedAt === null ? null : context.membershipId,
    decided_at: formatNullableTimestamp(row.decidedAt),
  };
}

/**
 * Returns the interaction that `input` decides. Throws if it is closed, has another revision, or does not permit
 * `input`.
 */
function requireDecidableInteraction(context: ConversationContext, input: DecisionInput): InteractionRow {
  const row = requireFound(findInteraction(context, input.interaction_id), "That question");
  requireRevision("That question", row.revision, input.expected_revision);
  if (!isInteractionOpen(context, row)) {
    const state = row.state === "open" ? "expired" : row.state;
    throw new RequestError("interaction_closed", `That question is ${state}. Reload the conversation.`, { state });
  }
  if (input.proposal && input.proposal.id !== row.review?.proposal?.id) {
    throw new RequestError("conflict", "That proposal is not the one under review.");
  }
  if (input.remember && (!row.review?.remember || input.decision !== "approve")) {
    throw createInvalidRequestError("This decision cannot be remembered.");
  }
  return row;
}

/** Maps `decision` to an option. An approval accepts only the ids `approve` and `reject`, never free text. */
function resolveChoice({ question, review }: InteractionRow, decision: string): { id: string; label: string } {
  const option =
    question.options.find(({ id }) => id === decision) ??
    question.options.find(({ label }) => !review && label === decision);
  if (option) return option;
  if (question.allowFreeText) return { id: decision, label: decision };
  throw createInvalidRequestError(`The decision must be one of: ${question.options.map(({ id }) => id).join(", ")}.`);
}

async function decideInteraction(context: ConversationContext, input: DecisionInput) {
  const turn = await acceptTurn(context, {
    fingerprintInput: ["decision", input],
    prepare() {
      const row = requireDecidableInteraction(context, input);
      const isApproval = resolveChoice(row, input.decision).id === "approve";
      const proposal = isApproval ? (input.proposal ?? row.review?.proposal) : undefined;
      return { body: getTurnRequestBody(context, requireTurn(context, row.turn)), checkPins: false, proposal };
    },
    save(admission) {
      const row = requireDecidableInteraction(context, input);
      const choice = resolveChoice(row, input.decision);
      const originalTurn = requireTurn(context, row.turn);
      const userMessage = appendMessage(context, {
        role: "user",
        content: choice.label,
        parentId: getResponseMessage(context, row.turn).id,
        parts: [{ type: "interaction_decision", interaction_id: row.id, decision: choice.id }],
      });
      closeInteraction(context, row, {
        state: row.review && choice.id === "reject" ? "rejected" : "resolved",
        review: row.review && { ...row.review, proposal: input.proposal ?? row.review.proposal },
        decision: choice.id,
        decidedAt: context.now(),
        continuationSequence: userMessage.sequence + 1,
      });
      if (input.remember && row.review?.remember) {
        rememberApproval(context, {
          ...row.review.remember,
          tool: row.tool,
          agentId: (admission.agent ?? discussAgent).id,
        });
      }
      const { requestSequence, rootTurnSequence, previousReceipts } = originalTurn;
      return { userMessage, requestSequence, rootTurnSequence, previousReceipts, interactionId: row.id };
    },
  });
  const decidedRow = requireFound(findInteraction(context, input.interaction_id), "That question");
  return { interaction: toInteraction(context, decidedRow), turn };
}

export const decisionsFeature = defineConversationFeature({
  handlers: { "discuss.interaction.decide": decideInteraction },
});
