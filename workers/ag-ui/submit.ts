import { z } from "zod";
import { createInvalidRequestError } from "../../shared/api/core/errors.ts";
import { filterPartsByType } from "../../shared/api/discuss/parts.ts";
import type { DiscussMessage } from "../../shared/api/discuss/schemas.ts";
import type { OperationInput } from "../../shared/api/operations.ts";
import { hashCanonicalJson } from "../../shared/server/platform/crypto.ts";
import { executeOperation } from "../../shared/server/platform/execute-operation.ts";
import type { MemberContext } from "../context.ts";

export type AgUiRunInput = OperationInput<"discuss.ag_ui.run">;

/** An interaction's revision changes only when it closes. */
const OPEN_REVISION = 1;

const textContentSchema = z.union([
  z.string(),
  z
    .array(z.object({ type: z.literal("text"), text: z.string() }))
    .transform((parts) => parts.map((part) => part.text).join("\n")),
]);

/** Cancelling rejects an approval that is still open, and leaves a question unanswered. */
async function resolveDecision(
  { env, caller }: MemberContext,
  { interruptId, status, payload }: AgUiRunInput["resume"][number],
) {
  if (status === "resolved" && payload)
    return "answer" in payload ? payload.answer : payload.approved ? "approve" : "reject";
  const { messages } = await executeOperation(env, caller, "discuss.message.list", { limit: 100 });
  const interaction = messages
    .flatMap(({ parts }) => filterPartsByType(parts, "interaction"))
    .find(({ id }) => id === interruptId);
  return interaction?.kind === "approval" && interaction.state === "open" ? "reject" : undefined;
}

/**
 * Submits the run's decisions, then its new message. Idempotency keys derive from the client's ids, so a repeated run
 * has no further effect.
 */
export async function submitAgUiRun(context: MemberContext, input: AgUiRunInput): Promise<DiscussMessage[]> {
  const { env, caller } = context;
  const lastMessage = input.messages.at(-1);
  const hasUserMessage = lastMessage?.role === "user";
  if (!hasUserMessage && input.resume.length === 0)
    throw createInvalidRequestError("messages: The last message must be the user's");
  const content = hasUserMessage ? textContentSchema.safeParse(lastMessage.content).data : undefined;
  if (hasUserMessage && content === undefined)
    throw createInvalidRequestError("messages: Only text is read. Send files as forwardedProps.discuss.attachment_ids");

  const responses: DiscussMessage[] = [];
  for (const entry of input.resume) {
    const decision = await resolveDecision(context, entry);
    if (decision === undefined) continue;
    const args = { interaction_id: entry.interruptId, expected_revision: OPEN_REVISION, decision };
    const { turn } = await executeOperation(
      env,
      caller,
      "discuss.interaction.decide",
      args,
      `ag-ui ${hashCanonicalJson(args)}`,
    );
    responses.push(turn.response);
  }
  if (hasUserMessage) {
    const args = { ...Object(input.forwardedProps).discuss, content };
    const turn = await executeOperation(
      env,
      caller,
      "discuss.turn.create",
      args,
      `ag-ui ${hashCanonicalJson([input.threadId, lastMessage.id])}`,
    );
    // A client that resumes may send the interrupted message again.
    if (!turn.replayed || input.resume.length === 0) responses.push(turn.response);
  }
  return responses;
}
